"""Recognises a name that stands for a piece of medicine: "maladie de Horton", "Crohn's disease"."""

import re

from paravent.policies.titles import CIVIL, USUAL, any_title
from paravent.policies.words import word_list

# No patient owns one of these, so any name after them is an eponym.
_IMPERSONAL = (
    "syndrome|synd|sd|sdr|signe|manoeuvre|classification|echelle|critere|triade|tetralogie|phenomene|"
    "coloration|bacille|virus|formule|equation|polygone|cul.de.sac|faisceau|anse en y|reflexe|indice|index|"
    "triangle|trigone|tubercule|arcade|fascia|aponevrose|hiatus|foramen|fossette|gaine|plexus|"
    "theoreme|glande|corpuscule|ilot|sphincter|ampoule|aqueduc|scissure|"
    "thyroidite|encephalopathie|encephalite|corset|chromosome|fievre hemorragique"
)
# "L'intervention de Martin" may be Martin's own, so these need a name that medicine is known to use.
_PERSONAL = (
    "celle|celui|trichrome|bande|spatule|forceps|ballon|osteotomie|"
    "maladie|mal|mie|score|stade|grade|type|classe|test|epreuve|loi|intervention|operation|procedure|"
    "technique|methode|procede|incision|voie|position|posture|fracture|luxation|lesion|tumeur|kyste|nodule|"
    "nodosite|lymphome|sarcome|carcinome|myelome|naevus|ulcere|hernie|diverticule|oesophage|oedeme|angor|"
    "angine|anemie|ataxie|aphasie|demence|choree|paralysie|nevralgie|nevrome|myopathie|dystrophie|arterite|"
    "gangrene|purpura|sonde|drain|catheter|canule|aiguille|broche|pince|lame|attelle|butee|prothese|valve|"
    "canal|loge|espace|aire|zone|point|ligne|angle|ligament|tendon|trompe|membrane|capsule|plaque|"
    "cellule|corps|facteur|proteine|reaction|solution|liquide|milieu|lumiere|souffle|dyspnee|respiration|"
    "bloc|onde|cycle|questionnaire|inventaire|grille|figure|mots|protocole|regime|reservoir|montage|anse|"
    "anastomose|retablissement|fundoplicature|colectomie|cure|sequence|anomalie|malformation|ganglion|"
    "contracture|tenosynovite|tendinite|granulomatose|macroglobulinemie|polyglobulie|nephropathie|"
    "neurofibromatose|noyau|trou|sinus|veine|artere|nerf|muscle|bandelette|anneau|cercle|quadrilatere|repere|"
    "neuropathie|borreliose|clairance|poche|recessus|interligne|articulation|abces|"
    "deficit|rapport|lampe|pomme|pied|talon|fievre|danse|feu|bouton|vis|clou|fixateur|ecarteur|trocart|curette"
)
_GRADE = r"(?:(?:[a-e]|[ivx]{1,4}[a-c]?|\d[a-c]?)\s)?"
_ADJECTIVE = r"(?:[a-z]{2,20}(?:ique|aire|ale?|ive?|euse|eux|ien|ienne|ee?|ante?)s?\s{1,3})?"
_OF = r"(?:de\s{1,3}(?:la\s|von\s|van\s|mac\s|mc\s)?|d'\s?|du\s|selon\s)"
_OTHER_NAMES = "claude|pierre|charles|fernand|gilles de la|guillain|charcot|marie|wolff|parkinson"
_EARLIER_NAMES = r"(?:« ?|\")?(?:[a-z]{2,20}(?: ?- ?| et )){0,3}"


def _after(heads: str, link: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{heads})[sx]?\.?\s{{1,3}}{_GRADE}{_ADJECTIVE}{link}{_EARLIER_NAMES}\Z")


_AFTER_OF = re.compile(rf"{_OF}{_EARLIER_NAMES}\Z")
_AFTER_IMPERSONAL = _after(_IMPERSONAL, _OF)
_AFTER_PERSONAL = _after(_PERSONAL, _OF)
# A known eponym may come without "de" ("sonde Foley"), or after its bearer's other names.
_AFTER_ANY_HEAD = _after(
    f"{_IMPERSONAL}|{_PERSONAL}",
    f"{_OF}?(?:(?:{_OTHER_NAMES})[ -]){{0,2}}",
)
_BEFORE_HEAD = re.compile(
    r"(?:-[a-z]{2,20}){0,3}(?:'s?)?\s(?:disease|syndrome|sign|score|scale|criteria|test|palsy|lymphoma|"
    r"sarcoma|tumou?r|procedure|classification|maneuver|manoeuvre|o?esophagus|thyroiditis|phenomenon|"
    r"fracture|catheter|reflex|ulcer|cyst|triad|index|stage|grade|risk|coma|body|bodies|virus|dementia|angina)\b"
)
_TITLE = re.compile(rf"\b{any_title(USUAL | CIVIL | {'me'})}\b\.?\s{{0,3}}\Z")
# Shorthand with no head: "son Parkinson", "post Hartmann", "Lasègue négatif", "Glasgow à 13".
_BARE_BEFORE = re.compile(r"(?:\b(?:un|son|le|du|au|selon|post|pre|pas de|type|stade)[ -]|\bpas d')\Z")
_BARE_AFTER = re.compile(
    r" (?:(?:positi|negati)(?:f|ve)|bilateral|debutant|evolue|severe|stade|[ivx]{2,4}[a-c]?\b"
    r"|(?:a |= ?)?\d{1,2}(?:/\d\d?)?(?![\d/-]|[ .]\d| ?(?:ans|h\b|bis|rue|av|bd|[a-z]{3,9} \d{4})))"
)
_COMPOUND = re.compile(
    r"claude.bernard.horner|guillain.barre|charcot.marie|creutzfeldt.jakob|wolff.parkinson|gougerot.sjogren|"
    r"budd.chiari|arnold.chiari|mallory.weiss|ehlers.danlos|rendu.osler|churg.strauss|stevens.johnson|"
    r"cheyne.stokes|adams.stokes|epstein.barr|child.pugh|ann.arbor|bence.jones|pouteau.colles|swan.ganz|"
    r"prader.willi|osgood.schlatter|zollinger.ellison|brown.sequard|dix.hallpike|cockcroft.gault|waaler.rose|"
    r"scarff.bloom|clavien.dindo|ziehl.neelsen|lewis.santy|gayet.wernicke|peutz.jeghers|lambert.eaton|"
    r"gilles de la tourette|rouge congo|morel.lavallee|tirone.david"
)
_NAMED_LAW = re.compile(
    r"\b(?:lois?|decret|bareme|nomenclature|amendement|dispositif)(?: dite?)? (?:[a-z]{2,20}-)?\Z"
)
_WORD = re.compile(r"[a-z]+")
_LINKS = {"de", "la", "von", "van", "et", "d", "s", "mac", "mc"}
_REACH = 80


def is_eponym(folded_text: str, start: int, end: int) -> bool:
    """Says whether the name at `start:end` is medicine here, even if it is also the subject's own."""
    before, name = folded_text[max(0, start - _REACH) : start], folded_text[start:end]
    if _TITLE.search(before, max(0, len(before) - 20)) or _TITLE.match(name.partition(" ")[0]):
        return False
    if " " not in name and _NAMED_LAW.search(before, max(0, len(before) - 40)):
        return True
    if not is_eponymous_name(name):
        return " " not in name and _follows(before, _AFTER_IMPERSONAL)
    if _BEFORE_HEAD.match(folded_text, end) or _AFTER_ANY_HEAD.search(before):
        return True
    compounds = _COMPOUND.finditer(folded_text, max(0, start - 24), end + 24)
    if any(compound.start() < end and start < compound.end() for compound in compounds):
        return True
    if " " in name or name in word_list("given"):
        return False
    earlier = _WORD.findall(before[-30:])[-1:]
    if name in word_list("ordinary") and not before.endswith("post "):
        return False
    scored = _BARE_AFTER.match(folded_text, end)
    return bool(_BARE_BEFORE.search(before) or (scored and not word_list("given") & set(earlier)))


def may_be_eponym(folded_text: str, start: int, end: int) -> bool:
    """Also accepts any single name after "maladie de" or before "disease". It suits a guessed name."""
    if is_eponym(folded_text, start, end):
        return True
    before, name = folded_text[max(0, start - _REACH) : start], folded_text[start:end]
    if _TITLE.search(before) or name in word_list("given"):
        return False
    if " " in name and name not in word_list("places") and name not in word_list("countries"):
        return _follows(before, _AFTER_IMPERSONAL)
    return _follows(before, _AFTER_IMPERSONAL, _AFTER_PERSONAL) or bool(_BEFORE_HEAD.match(folded_text, end))


def _follows(before: str, *heads: re.Pattern[str]) -> bool:
    """Looks for the "de" first, since most names have none and the lists of heads are slow to try."""
    return bool(_AFTER_OF.search(before)) and any(head.search(before) for head in heads)


def is_eponymous_name(folded_name: str) -> bool:
    words = set(_WORD.findall(folded_name)) - _LINKS
    return bool(words) and words <= word_list("eponyms")
