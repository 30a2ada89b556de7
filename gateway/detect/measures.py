"""Recognises numbers that are medicine or money: doses, lab values, scores and codes."""

import re

from paravent.detect.page import Page
from paravent.detect.rule import Extent

_UNIT = re.compile(
    r" ?(?:%|€|\$|°c|/ ?(?:mm|[mμud]?l\b|j\b|jour|min|h\b|kg|24 ?h|sem)|x ?10|"
    r"(?:[mμunpk]?g|[mμudcf]l|[mμunp]?mol|meq|mosm|m?ui|iu|"
    r"mu|[mck]m|mm ?hg|mm3|m2|m3|cc|ms|k?cal|c?gy|mgy|mbq|"
    r"hz|bpm|cps?|gr|mcg|gamma|ppm|eur|euros?|usd|dollars?|francs?|fcfa|dirhams?|unites?|units?|grammes?|"
    r"litres?|metres?|gouttes?|gttes?|comprimes?|gelules?|sachets?|ampoules?|bouffees?|copies|cellules|"
    r"elements?|gb|pnn|leucocytes|globules|plaquettes|points|"
    r"fois|cas|patients|habitants|ufc)\b(?![@'-])|[lu]\b(?![.'-]))"
)
# In its own case, since "Pa" is a unit and "PA" may be initials. Micro has two code points.
_SI_UNIT = re.compile(
    r"[fpn\u00b5\u03bcumcdhk]?(?:[mgslLAVWJNT]|Hz|Pa|Gy|Sv|Bq|Ci|eV|mol|Eq|Osm|kat|UI?|bar|B)"
    r"|[MG](?:Hz|Pa|Bq|eV)"
)
_MEASURED = re.compile(
    r"\b(?:ta|pa|pas|pam|tension|pression|arterielle|eva|"
    r"evs|en(?= ?[:=a]| \d\d?/10)|douleurs?|score|glasgow|gcs|"
    r"apgar|mms|mmse|moca|adl|iadl|gir|nihss|acuite|visuelle|av|od|og|force|testing|motricite|cotee?s?|"
    r"evaluee?|echelle|souffle|systolique|grade|stade|gleason|titre|dilution|ratio|rapport(?= a)|posologie|"
    r"dose|schema|insuline|novorapid|humalog|poids|taille|diurese|plaquettes|plq|gb|leucocytes|pnn|"
    r"[a-z]{2,12}emies?|[a-z]{0,12}cytose|dextros?|hgt|glyc|[mμ]mol/l|m?g/d?l|"
    r"lymphocytes|cd4|cpk|ldh|bnp|probnp|ferritine|lipase|dimeres|troponine|asat|alat|hcg|virale|bp|pain)\b"
    r"[\s:=(]{0,4}(?:(?:etait|est|estimee?|cotee?|mesuree?|passee?|a|de|of|was|is)\s){0,3}\Z"
)
_CODE_LABEL = re.compile(
    r"\b(?:cim|cim.?1[01]|icd|icd.?10|ccam|loinc|snomed|ct|"
    r"sctid|orpha|orphanet|omim|mim|cip|cip.?13|cip.?7|cis|"
    r"ucd|atc|ghm|ghs|lpp|lppr|nabm|adicap|pmid|doi|isbn|issn|"
    r"eudract|rs|n[mpgcr]|ens[gtp]|chr\d{0,2}|hla|iso|nf|lot|cofrac)"
    r"[\s:=#°\"-]{0,4}\Z|\b[cgpm]\.\Z|\b10\.\d{4,5}/\S{0,20}\Z|\b(?:decret|loi|directive|reglement|article)"
    r"[\s(ue)]{1,6}(?:n ?°|no|[lrd]\.?)? ?\Z"
)
_CODING = re.compile(r"""(?:sct|snomed|loinc)[^{}\n]{0,30}[\s",]code["=: ]{1,5}\Z""")
_TOO_LONG = re.compile(r"\d{9}")
_CODE = re.compile(
    r"(?:rs|nct|n[mpgcr].|ens[gtp]|orpha.?|omim.?|cd|chr)\d|34009\d{8}|\d{1,9}(?:del|dup|ins|[acgt]>)"
    r"|(?:[acgt]\d{2,6}[acgt]|[a-z]\d\d\.\d{1,2}|[a-z]{4}\d{3})\b"
)
_NUMBERS_BEFORE = re.compile(r"(?:\d[\d.,:]{0,8}[ \t|;]{1,6}){0,6}\Z")
_NUMBERS_AFTER = re.compile(r"(?:[ \t|;]{1,6}\d[\d.,:]{0,8}){0,6}")
_LINE_BEFORE = re.compile(r"(?<![\d .,])[\d .,]{0,80}+\Z")
_LINE_AFTER = re.compile(r"[\d .,]{0,80}")
_BOUND = r"(0|[1-9]\d{0,2}|[1-9]\d{2,4}0)"  # No zero in front, and a large one is round.
_RANGE = re.compile(rf"{_BOUND} ?- ?{_BOUND}(?![\w/-])")
# A result, its unit, then the label of its normal values.
_TO_NORMAL_RANGE = re.compile(
    r"(?P<result>\d{1,6})(?:[.,]\d{1,3})? ?(?P<unit>%|[a-zμ]{0,5}/[a-zμ]{1,4}3?|fl|pg)[ \t\x1f|(\[,;*-]{1,12}"
    r"(?:val(?:eurs?|\.)? (?:de )?)?ref(?:erences?)?[.: ]{1,4}\Z"
)


def has_unit(page: Page, end: int) -> bool:
    return bool(_UNIT.match(page.raw, end))


def is_unit(page: Page, start: int, end: int) -> bool:
    """Says whether this word is the unit of the number before it ("5 MHz"), or can only be one ("µm")."""
    if page.text[start] in "\u00b5\u03bc" and _SI_UNIT.fullmatch(page.text, start, end):
        return True
    if not page.before(start, 2).strip()[-1:].isdigit():
        return False
    is_plain = page.cased[start:end].islower() and has_unit(page, start)
    return is_plain or bool(_SI_UNIT.fullmatch(page.text, start, end))


def without_unit(page: Page, start: int, end: int) -> Extent | None:
    """Refuses a number that a unit follows. It serves as a rule's `read`."""
    return None if has_unit(page, end) else (start, end)


def is_measure(page: Page, start: int, end: int) -> bool:
    if _TOO_LONG.search(page.folded, start, end):
        return False
    return has_unit(page, end) or bool(_MEASURED.search(page.before(start, 48)))


def is_normal_range(page: Page, start: int, end: int) -> bool:
    """Tells "187 G/L, réf. 150-400" from the reference of a file."""
    bounds = _RANGE.match(page.folded, start)
    if not bounds or end > bounds.end() or not (said := _TO_NORMAL_RANGE.search(page.before(start, 56))):
        return False
    low, high, result = int(bounds[1]), int(bounds[2]), int(said["result"])
    return low < high and low / 10 <= result <= high * 10 and (said["unit"] != "%" or high <= 150)


def is_code(page: Page, start: int) -> bool:
    """Says whether a code of a public nomenclature starts here: a disease, act, gene, drug or law."""
    return bool(
        _CODE.match(page.raw, start)
        or _CODING.search(page.before(start, 80))
        or _CODE_LABEL.search(page.before(start, 32))
    )


def is_in_row_of_numbers(page: Page, start: int, end: int) -> bool:
    """Recognises part of a line of readings: its groups are uneven, or there are more on both sides."""
    sizes = [len(group) for group in re.findall(r"\d+", page.folded[start:end])]
    if len(sizes) < 3 or re.search(r"[^\d\s]", page.folded[start:end]):
        return False
    sides = _NUMBERS_BEFORE.search(page.before(start)), _NUMBERS_AFTER.match(page.folded, end)
    beside = [len(side[0].split()) if side else 0 for side in sides]
    return sum(beside) >= 3 and (
        len(set(sizes)) > 1 or (sizes[0] > 1 and min(beside) > 0 and sum(beside) % 5 > 0)
    )


def is_in_table(page: Page, start: int, end: int) -> bool:
    """Recognises a long line of uneven numbers, or a repeated number, around a guess of any length."""
    sides = _LINE_BEFORE.search(page.before(start, 80)), _LINE_AFTER.match(page.folded, end)
    before, after = (side[0] if side else "" for side in sides)
    written = page.folded[start:end]
    sizes = [len(group) for group in (before + written + after).split()]
    if re.search(r"[^\d\s.,]", written) or len(sizes) < 7:
        return False
    if len(set(written.split())) < 3 < len(written.split()):
        return True
    even = max(sizes.count(1), sizes.count(2)) >= 0.7 * len(sizes)
    return len(sizes) > 9 and not even and max(sizes) < 7
