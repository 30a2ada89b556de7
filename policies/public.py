"""Recognises dates and numbers that belong to everyone: laws, case law, clauses and recurring days.

They carry meaning, and a public date hidden with its `J+n` would give away every other date of the record.
"""

import re
from datetime import date

from paravent.dates import MONTHS
from paravent.policies.titles import USUAL, any_title
from paravent.policies.words import word_list
from paravent.spans import Range

# What a part of a reference may be taken for.
CITED_TYPES = frozenset(
    {"DATE", "BIRTH_DATE", "OTHER_ID", "PHONE", "POSTCODE", "IP_ADDRESS", "AGE", "LOCATION"}
)

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_DAY = rf"(?:1 ?er|premier|[0-3]?\d)\s{_MONTH}"
_SPELT_DATE = rf"{_DAY}\s(?:1[789]|20)\d\d"
_DATE = rf"(?:{_SPELT_DATE}|[0-3]?\d[/.-][01]?\d[/.-](?:19|20)\d\d)"
_NO = r"(?:(?:n ?°|no\.?|numero)\s?)?"
_NUMBER = rf"{_NO}(?:\d\d|(?:19|20)\d\d)-\d{{1,4}}\b"
_EUROPEAN_NUMBER = rf"{_NO}\d{{1,4}}/\d{{1,4}}(?:/(?:cee?|ue))?\b"
_EUROPEAN = r"\(?(?:ue|cee?)\)?"
# The words of a text's name. Any of these would tie the date to something else, such as a letter.
_NOT_IN_NAME = (
    "du|par|dans|a|au|aux|lors|en|depuis|avec|pour|que|qui|est|s[ao]n?|ses|votre|notre|m[ao]n?|leur|courrier|"
    "lettre|mail|courriel|demande|declaration|contrat|bail|certificat|avenant|naturalisation|nomination|"
    "anticipees?|medicales?|visite|consultation|reunion"
)
_WORD = rf"\s(?!(?:{_NOT_IN_NAME})\b|n ?°)[^\s\d,;:.]{{1,30}}+"
_DATED = rf",?\s(?:du|en date du)\s{_DATE}"
_OF_YEAR = r"\sde\s(?:1[89]|20)\d\d"
_CHAMBER = (
    r"(?:[\s,.]{1,3}(?:soc|civ|com|crim|ch|ass|plen|mixte|sect|chambre|sociale|civile|commerciale|criminelle|"
    r"assemblee|pleniere|grande|premiere|deuxieme|troisieme|[123] ?(?:re|ere|e|eme)?)\b){0,4}"
)
_DOCKET = r"(?:[\s,(]{1,3}(?:pourvoi|req\.|aff\.)?\s?(?:n ?°\s?|c-)\d[\d./-]{2,12}\d)?"
_INDIVIDUAL = (
    r"(?!\sau\s|[^.\n]{0,40}(?:admission|soins|hospitalis|nomin|nommant|suspen|titularis|expuls|quitter|"
    r"placement|permis|maire|prefet|peril|vous|votre))"
)
_AGENCY = "(?:cnil|has|hcsp|ansm|anssi|cepd)"
_NO_YEAR = r"(?![\s,]{1,2}(?:19|20)\d\d)"

_CITATIONS = (
    rf"(?:lois?|decrets?|circulaire|directive)(?:{_WORD}){{0,4}}?"
    rf"(?:\s(?:{_NUMBER}|{_EUROPEAN_NUMBER})(?:{_DATED})?|{_DATED}|{_OF_YEAR}|\s\({_SPELT_DATE}\))",
    rf"(?:circulaire|instruction(?=\s\S{{2,12}}/))\s{_NO}[a-z][a-z0-9/-]{{3,40}}{_DATED}",
    # A prescription is an "ordonnance" too, and a payment a "règlement".
    rf"ordonnance(?:{_WORD})?\s{_NO}(?:19|20)?(?P<year>\d\d)-[1-9]\d{{0,3}}\sdu\s{_DAY}\s(?:19|20)(?P=year)",
    rf"(?:reglement|decision)(?:{_WORD}){{0,2}}?\s{_EUROPEAN}\s{_EUROPEAN_NUMBER}(?:{_WORD}){{0,7}}?"
    rf"(?:\sdu parlement europeen et du conseil|\sdu conseil)?(?:{_DATED})?",
    rf"decision\s{_NO}(?P<decided>(?:19|20)\d\d)(?:/\d{{3,4}}|-\d{{2,4}}\s(?:dc|qpc))"
    rf"\sdu\s{_DAY}\s(?P=decided)",
    rf"(?:journal officiel|jorf|(?<=au )jo)(?:\s{_NO}\d{{1,4}})?{_DATED}",
    rf"reglement(?:{_WORD}){{1,2}}\s{_NO}\d{{3,4}}/(?:19|20)\d\d(?:{_DATED})?",
    rf"reglement\s(?:europeen|general|delegue|bruxelles|rome|dublin)(?:{_WORD}){{0,6}}{_DATED}",
    rf"(?:rgpd|decision d'(?:execution|adequation)(?:\s{_EUROPEAN_NUMBER})?){_DATED}",
    rf"(?:deliberation|recommandations?|avis)\s(?:de la\s|du\s|de l')?{_AGENCY}(?:\s{_NUMBER})?{_DATED}",
    rf"(?:rgpd|loi|decret),?\s(?:est\s)?(?:entree? en vigueur|applicable depuis|promulguee?)"
    rf"\sle\s{_DATE}",
    rf"(?:convention collective|ccn|(?<=l')ani|accord (?:national|de branche|interprofessionnel)|"
    rf"convention de (?:vienne|geneve|la haye|rome|berne|montreal))(?:{_WORD}|,){{0,10}}?"
    rf"(?:\s\(?idcc \d{{1,4}}\)?)?{_DATED}",
    r"idcc\s\d{1,4}",
    rf"arrete\s(?:inter)?ministeriel{_DATED}",
    rf"(?:(?<=l')|(?<![a-z0-9] )|(?<=\bcet )|(?<=\bpar )|(?<=\bet ))arrete\sdu\s{_SPELT_DATE}{_INDIVIDUAL}",
    rf"(?:cass\b|cour de cassation|conseil d'etat|cjue|cjce|cedh|cons\. const|conseil constitutionnel|"
    rf"(?:civ|soc|com|crim)(?=\.)|(?<![a-z] )ce(?=,)){_CHAMBER}[\s,.]{{1,3}}(?:du\s|le\s)?{_DATE}{_DOCKET}",
    rf"(?:(?<=l')|(?<=cf\. )|(?<=voir ))arret\s(?!d[eu]\b|d')"
    rf"(?P<case>[a-z'-]{{3,25}})(?:\s[ivx]{{1,3}})?\sdu\s{_SPELT_DATE}",
    rf"confinement\s(?:du|le|a partir du)\s{_DAY}\s202[01]",
)
_CLAUSE = (
    r"(?:articles?|art\.|clauses?|paragraphe|alinea|chapitre)\s?(?:[lrd]\.?\s?)?\d{1,4}(?:[.-]\d{1,3}){0,3}"
    rf"(?![\d/]|[.-]\d|\s\d\d\b|\s{_MONTH})"
)
_RECURRING = (
    rf"(?:chaque|tous les)\s(?:(?:annee|ans),?\s(?:au|le|avant le|du)\s)?{_DAY}(?:\sau\s{_DAY})?{_NO_YEAR}",
    rf"(?:chaque annee|tous les ans),?\s(?:en|au mois de|fin|debut)\s{_MONTH}{_NO_YEAR}",
    rf"annuel(?:le)?(?:ment)?(?:\s?:)?(?:\sfixee?)?\s(?:au|le)\s{_DAY}{_NO_YEAR}",
    rf"(?:{_DAY}\s(?:au|et(?: le)?)\s)?(?:{_DAY}|[0-3]\d/[01]\d|{_MONTH})\s"
    r"(?:de\s)?(?:chaque (?:annee|exercice)|l'annee (?:suivante|n\b))",
    rf"(?:exercice (?:social|comptable|fiscal)|annee civile|periode de reference|treve hivernale)"
    rf"(?:\s[a-z']{{1,12}}){{1,6}}?\s{_DAY}(?:\s[a-z']{{1,12}}){{1,6}}?\s{_DAY}{_NO_YEAR}",
    r"[0-3]?\d(?:er)?\s(?:de chaque mois|du mois suivant)",
)
_REFERENCE = re.compile(rf"(?<![a-z0-9])(?:{'|'.join((*_CITATIONS, _CLAUSE, *_RECURRING))})(?!\d)")
# One of these is in every reference, and they are quick to look for.
_ANCHOR = re.compile(
    r"lois?\b|decret|circulaire|directive|ordonnance\s\S|reglement|decision|rgpd|cnil|recommandation|conventi|"
    r"ccn|accord [dni]|idcc|arret|cass\b|cassation|conseil|cj[uc]e|cedh|cons\.|civ\.|soc\.|com\.|crim\.|"
    r"\bce,|confinement|art[i.]|clause|paragraphe|alinea|chapitre|chaque|tous les|annuel|annee [snc]|"
    r"mois suiv|instruction|officiel|jorf|au jo\b|avis d|l'ani\b|exercice [scf]|de reference|treve"
)
_BEFORE_ANCHOR, _LONGEST = 50, 300
_BIRTHDAY = re.compile(r"(?<!date )(?:anniversaire|\bnee?s?\b|naissance)[^.\n]{0,30}\Z")

# Anyone can look up the day of these.
_EVENT = (
    r"\b(?:noel|reveillon|paques|pentecote|toussaint|ascension|nouvel an|jour de l'an|saint.sylvestre|"
    r"saint.valentin|fete (?:nationale|de la musique|des meres|des peres|du travail)|halloween|"
    r"(?:de)?confinement|attentats?|seisme|tremblement de terre|tempete(?! ryth| cyto| thyr)|"
    r"ouragan|cyclone|canicule|catastrophe naturelle|presidentielles?|legislatives|"
    r"elections (?:municipales|europeennes)|coupe du monde|jeux olympiques|tour de france)\b"
)
# Days that most people in France can name, however the text speaks of them.
WELL_KNOWN_DAYS = frozenset(
    map(
        date.fromisoformat,
        (
            *("2001-09-11", "2015-01-07", "2015-11-13", "2016-07-14"),  # Attacks.
            *("2020-03-16", "2020-03-17", "2020-05-11", "2020-10-30"),  # Lockdowns.
            *("1999-12-26", "2001-09-21", "2004-12-26", "2010-02-28", "2019-04-15"),  # Disasters.
            *("1998-07-12", "2018-07-15", "2022-02-24", "2024-07-26"),  # Finals, a war, the Games.
        ),
    )
)
_AUTHORITY = (
    r"\b(?:cassation|cour d'appel|chambre (?:sociale|civile|commerciale|criminelle)|conseil d'etat|"
    r"conseil constitutionnel|cjue|cedh|journal officiel|jorf|convention collective|rgpd)\b"
)
_PUBLIC_TEXT = (
    r"\b(?:lois?|decrets?|circulaire|directive(?!s? anticipee)|deliberation|(?<=l')arrete|"
    r"(?:decision|reglement|ordonnance)\s(?:n ?°\s?)?\d{2,4}[/-]\d{1,4}|(?<=la )has|cnil|hcsp|ansm)\b"
)
_MAY_BE_PUBLIC_BEFORE = re.compile(
    rf"(?:{_EVENT}[^.\n\d]{{0,30}}|(?:{_PUBLIC_TEXT}|{_AUTHORITY})[^.\n]{{0,50}}(?:\s(?:du|le)\s|\()|"
    r"\bca [a-z-]{3,20},\s)\Z"
)
_MAY_BE_PUBLIC_AFTER = re.compile(rf"[^.\n\d]{{0,30}}(?:{_EVENT}|{_AUTHORITY})|\srelati(?:f|ve) (?:a|aux?)\b")

_SERVICE_NUMBER = re.compile(r"0 ?8(?:[ .-]?\d){8}|0 ?9[ .]?69(?:[ .]?\d\d){3}|3\d ?\d\d|11[68] ?\d{3}")
_LANDLINE = re.compile(r"0[1-59](?:[ .-]?\d\d){4}")
_SERVICE = re.compile(
    r"\b(?:standard|accueil|anti.?poison|[a-z]{4,12}vigilance|numero (?:vert|national|unique|d'urgence)|"
    r"info.service|samu|hotline|service clients?|permanence|ligne d'ecoute)\b"
)
_SOMEONE = re.compile(rf"\b{any_title(USUAL)}\b|ligne directe|domicile")


def public_references(folded_text: str) -> list[Range]:
    """Returns where the text cites a law, a judgment of a supreme court, a clause or a recurring day."""
    found: list[Range] = []
    for start, stop in _around_anchors(folded_text):
        found += (each.span() for each in _REFERENCE.finditer(folded_text, start, stop) if _is_public(each))
    return found


def _around_anchors(text: str) -> list[Range]:
    stretches: list[Range] = []
    for anchor in _ANCHOR.finditer(text):
        start = max(0, anchor.start() - _BEFORE_ANCHOR)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, anchor.end() + _LONGEST))
    return stretches


def _is_public(match: re.Match[str]) -> bool:
    if case := match["case"]:  # Not "l'arrêt Kardégic du 3 mars 2024".
        return not any(case in word_list(name) for name in ("common", "drugs", "ordinary"))
    return not _BIRTHDAY.search(match.string, max(0, match.start() - 45), match.start())


def may_be_public_day(folded_text: str, start: int, end: int) -> bool:
    """Says whether a reader could name the day of this hidden date, which must then carry no `J+n`."""
    before = _MAY_BE_PUBLIC_BEFORE.search(folded_text, max(0, start - 80), start)
    return bool(before or _MAY_BE_PUBLIC_AFTER.match(folded_text, end))


def is_public_phone(folded_text: str, start: int, end: int) -> bool:
    """Accepts a service number, and a landline that its line gives to a public service and to no person."""
    if _SERVICE_NUMBER.fullmatch(folded_text, start, end):
        return True
    line = folded_text[max(0, start - 70) : start].rpartition("\n")[2]
    line = re.split(r"\d\d[ .]\d\d[ .]\d\d", line)[-1]  # What follows the previous number.
    return bool(
        _LANDLINE.fullmatch(folded_text, start, end) and _SERVICE.search(line) and not _SOMEONE.search(line)
    )
