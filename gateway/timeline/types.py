"""A document's type, from its title, its letterhead and its turns of phrase."""

import re
from collections import Counter
from typing import NamedTuple

from paravent.normalise import folded_words
from paravent.timeline.outline import Outline

CONSULTATION, LETTER, STAY = "consultation", "courrier", "compte rendu d'hospitalisation"
OPERATION, EMERGENCY, LABORATORY = "compte rendu opératoire", "urgences", "biologie"
IMAGING, PATHOLOGY, FUNCTION_TEST = "imagerie", "anatomopathologie", "exploration"
PRESCRIPTION, NURSING, BOARD = "ordonnance", "transmissions", "rcp"
MAIL, CERTIFICATE, SUMMARY = "courriel", "certificat", "synthèse"

IMAGES = (
    r"scanner|tdm|tomodensito\w+|irm|(?:angio|uro|arthro|entero|colo|coro)-? ?(?:scanner|irm|tdm)"
    r"|echo(?:cardio)?graphies?|echo-? ?doppler|doppler|radio(?:graphie)?s?|mammographie|scintigraphie"
    r"|tep|pet-? ?scan|osteodensitometrie|arteriographie|panoramique dentaire|ett|eto"
)
TESTS = (
    r"(?!m[ai]cro)\w+(?:o|ie)scopie|coronarographie|catheterisme|electro\w+gra(?:mme|phie)|ecg|eeg|e?n?mg|efr|holter|mapa"
    r"|explorations?|epreuves? (?:d'effort|fonctionnelles?)|spirometrie|poly(?:somno)?graphie|audio\w+"
    r"|bilan urodynamique|champ visuel"
)


class _Signs(NamedTuple):
    title: str  # It opens a line of the head.
    letterhead: str = ""  # It is anywhere in the head.
    phrases: str = ""  # Each is anywhere in the document.


# Of two types that score alike, the first wins.
_SIGNS = {
    MAIL: _Signs(r"(?:courriel|e-?mail|mail|message)(?! ?:)"),
    BOARD: _Signs(
        r"rcp|reunion (?:de concertation|pluri\w+)|concertation pluri\w+|staff|tumou?r board",
        r"\brcp\b|concertation pluri",
        r"quorum|(?:avis|proposition|decision) de la (?:rcp|reunion)",
    ),
    PATHOLOGY: _Signs(
        r"(?:examen )?(?:anatomo-? ?(?:cyto)?-?patho|histo(?:patho)?log|cyto(?:patho)?log)\w+"
        r"|anatomie (?:et cytologie )?pathologiques?|anapath|pathology",
        r"anatomo-? ?(?:cyto)?-?patho|anatomie (?:et cytologie )?patho|pathologiste"
        r"|(?:centre|cabinet|laboratoire|service|institut) de pathologie",
        r"macroscopi|microscopi|immuno-?histo|paraffine|adicap",
    ),
    OPERATION: _Signs(
        r"(?:protocole )?operatoire|cro|intervention|operation|operative",
        r"\boperateur|bloc operatoire|date (?:de l'|d')intervention",
        r"incision|decubitus|hemostase|fermeture|compte des compresses",
    ),
    STAY: _Signs(
        r"hospitalisation|crh|sejour|(?:lettre|courrier|resume) de (?:sortie|liaison)"
        r"|(?:synthese|resume) (?:d'hospitalisation|de sejour)|sortie(?! ?:| le)"
        r"|hopital de (?:jour|semaine)|accouchement|discharge",
        r"\b(?:sortie?\b[ :]*(?:le |\d)|(?:hospitalisee?|sejour) du)",
        r"(?:traitement|mode|ordonnance) de sortie|a (?:ete hospitalise|sejourne)|motif d'hospitalisation"
        r"|evolution dans le service|hospitalisee? (?:\w+ ){0,4}du \d",
    ),
    EMERGENCY: _Signs(
        r"(?:passage|admission|consultation|observation|dossier)(?: medicale?)? (?:aux|des|d') ?urgences?"
        r"|resume de passage|urgences?(?! ?:)|sau|smur|emergency",
        r"(?:service|accueil|structure) (?:des |d')urgences|\bsau\b|\btri \d|\bioa\b|\biao\b| - urgences\b",
        r"motif de recours|\bccmu\b|urgentiste|mode d'arrivee",
    ),
    NURSING: _Signs(
        r"transmissions?|(?:notes?|observations?|dossier|suivi|releve|soins|liaison) "
        r"(?:de soins|infirmier\w*|ide|d'evolution)|cahier de \w+|nursing",
        r"\b(?:ssiad|idel?|infirmier\w*)\b",
        r"\bcible ?:|\bdonnees ?:|\bactions? ?:|(?:^|\n)(?:matin|nuit|apres-midi)\b",
    ),
    LABORATORY: _Signs(
        r"biologie|(?:bilan|examens?|analyses?|resultats?) (?:de |d')?(?:biolog|sanguin|labo|analyse)\w*"
        r"|analyses?|biochimie|hemogramme|bacteriologie|ecbu|lab|labo|laboratory|prise de sang",
        r"\blaboratoire|\blbm\b|biologie medicale|\bprelev(?:e|ement)\b",
        r"biologiste|valeurs? (?:de reference|usuelles|normales)|anteriorite|\bprelevee?s? le|a jeun"
        r"|validation biologique|accreditation|cofrac",
    ),
    IMAGING: _Signs(
        rf"{IMAGES}|imagerie(?! medicale)|imaging|radiology",
        r"imagerie|radiologie|medecine nucleaire",
        r"radiologue|\btechnique ?:|\bpdl\b|\bdlp\b|produit de contraste",
    ),
    FUNCTION_TEST: _Signs(TESTS, r"endoscopie|explorations fonctionnelles"),
    PRESCRIPTION: _Signs(
        r"ordonnances?|prescriptions?",
        phrases=r"\bqsp\b|a renouveler|renouvelable|non substituable|affection exonerante"
        r"|pendant \d+ (?:j|mois)",
    ),
    CERTIFICATE: _Signs(
        r"certificat|attestation|arret de travail", phrases=r"soussigne|certifie|faire valoir"
    ),
    SUMMARY: _Signs(r"synthese|volet de synthese|vsm|resume (?:du dossier|medical)|patient summary"),
    CONSULTATION: _Signs(
        r"(?:tele)?consultations?|consult|cs|visite|entretien|observation|suivi|avis"
        r"|bilan (?:de |d')?(?:kine|ortho|neuropsy|psycho|dietet|ergo|geronto|geriat)\w*",
        r"\b(?:tele)?consultation|\b(?:rdv|rendez-vous) du",
        r"en consultation|\bje (?:re)?(?:vois|cois)|\bj'ai (?:re)?(?:vu|cu|examine)"
        r"|(?:re)?vue? ce jour|\bje l\w reverrai",
    ),
    LETTER: _Signs(
        r"courrier|lettre|letter", phrases=r"\bchere?s? (?:confrere|consoeur|collegue|ami|docteur)"
    ),
}
TYPES = tuple(_SIGNS)

_REPORT_OF = (
    r"(?:(?:compte[- ]?rendu|c\.?r\.?|fiche|feuille|note|rapport|lettre"
    r"|courrier) (?:de la |de l'|des? |d')?)?"
)
_TITLES = {
    name: re.compile(rf"\W*(?:(?:objet|examen|document) ?: ?)?{_REPORT_OF}(?:{signs.title})\b(?P<rest>.*)")
    for name, signs in _SIGNS.items()
}
_LETTERHEADS = {name: re.compile(signs.letterhead) for name, signs in _SIGNS.items() if signs.letterhead}
_PHRASES = {name: re.compile(signs.phrases) for name, signs in _SIGNS.items() if signs.phrases}
_AFTER_A_UNIT = re.compile(r" - (?=compte[- ]rendu|lettre|resume|transmissions|ordonnance|certificat|note)")
_SENTENCES = re.compile(r"\w{4}\. .*\.$")
# "Ordonnance du 3 mai" may be a field of a laboratory's report, and "Radio : normale" a finding.
_FIELD = re.compile(r" ?:| (?:du|le) \d| n[°o]|\.$")
_EXAMINED = re.compile(r"\b(?:[tp]a|poids|oms)\W{1,3}\d|a l'examen|examen clinique|auscultation|palpation")
_MAIL_FIELDS = tuple(
    re.compile(rf"^(?:{names}) ?:", re.MULTILINE) for names in ("de|from|expediteur", "objet|subject|sujet")
)
_TITLE, _LETTERHEAD, _PHRASE, _ENOUGH = 7, 3, 2, 2
_BY_WORDS = {tuple(folded_words(name)): name for name in TYPES}


def named_type(name: str) -> str | None:
    """Gives the type that a label such as "CR opératoire" or "lab" stands for."""
    if exact := _BY_WORDS.get(tuple(folded_words(name[:200]))):
        return exact
    label = " ".join(Outline(name[:200].replace("_", " ")).lines)
    return next((each for each, title in _TITLES.items() if title.match(label)), None)


def find_type(outline: Outline) -> str | None:
    head, text = "\n".join(outline.lines[: outline.head]), "\n".join(outline.lines)
    if all(field.search(head) for field in _MAIL_FIELDS):
        return MAIL
    scores = Counter(dict.fromkeys(TYPES, 0))
    weight = _TITLE
    for line in _AFTER_A_UNIT.sub("\n", head).split("\n"):
        for name, title in _TITLES.items():
            if (found := title.match(line)) and not _SENTENCES.search(line):
                is_field = bool(_FIELD.search(found["rest"])) or name == LETTER
                scores[name] = max(scores[name], _LETTERHEAD if is_field else weight)
                # The first title is the document's. Later ones may be those of its parts.
                weight = weight if is_field else _PHRASE
                break
    for name, pattern in _LETTERHEADS.items():
        scores[name] += _LETTERHEAD * bool(pattern.search(head))
    for name, pattern in _PHRASES.items():
        scores[name] += _PHRASE * min(len(set(pattern.findall(text))), 3)
    best, score = scores.most_common(1)[0]
    if best == LETTER and _EXAMINED.search(text):
        return CONSULTATION
    return best if score >= _ENOUGH else None
