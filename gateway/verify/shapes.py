"""Checksums and the shapes of identifiers, written apart from the detector's patterns on purpose."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from stdnum import iban, luhn
from stdnum.fr import nir, siret, tva

from paravent.dates import MONTHS
from paravent.policies.readings import is_series
from paravent.verify.verdict import Residue


class _Shape(NamedTuple):
    entity: str
    pattern: re.Pattern[str]
    proof: Callable[[str], bool]
    needs_proof: bool


def _shape(
    entity: str, pattern: str, proof: Callable[[str], bool] = lambda _: False, needs_proof: bool = False
) -> _Shape:
    whole = re.compile(rf"(?<![a-z0-9])(?<!\d[.,])(?:{pattern})(?![a-z0-9])")
    return _Shape(entity, whole, proof, needs_proof)


def _bare(check: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda written: check(re.sub(r"\W", "", written).upper())


def _is_ip(written: str) -> bool:
    return all(int(part) < 256 for part in written.split("."))


_GAP = r"[ .\-\n]?"
_MONTH = "|".join(MONTHS)
FULL_DATE = (
    r"(?:[0-2]?\d|3[01])(?P<gap>[/.-])(?:0?[1-9]|1[0-2])(?P=gap)(?:19|20)\d\d"
    r"|(?:19|20)\d\d-(?:0[1-9]|1[0-2])-[0-3]\d"
    rf"|(?:[0-3]?\d|1er)\s(?:{_MONTH})\.?\s(?:19|20)\d\d"
)
_SHAPES = (
    _shape(
        "FR_NIR",
        rf"[12]{_GAP}\d\d{_GAP}(?:0[1-9]|1[0-2]){_GAP}(?:\d\d|2[ab]){_GAP}\d{{3}}{_GAP}\d{{3}}(?:{_GAP}\d\d)?",
        _bare(nir.is_valid),
    ),
    _shape("IBAN", r"fr\d\d(?:[ -]?\d{4}){2}(?:[ -]?[a-z0-9]{4}){3}[ -]?[a-z0-9]{3}", _bare(iban.is_valid)),
    _shape("IBAN", r"[a-z]{2}\d\d(?: ?[a-z]{4})?(?: ?\d){10,26}", _bare(iban.is_valid), needs_proof=True),
    _shape("FR_TVA", r"fr ?\d\d(?: ?\d{3}){3}", _bare(tva.is_valid)),
    _shape("FR_SIRET", r"\d{3} \d{3} \d{3} \d{5}", _bare(siret.is_valid)),
    _shape("CARD", r"[3-6]\d{15}", _bare(luhn.is_valid)),
    # Four laboratory values in a row pass Luhn one time in ten: in groups, it is a doubt and no proof.
    _shape("CARD", r"(?<!\d )[45]\d{3}(?:[ -]\d{4}){3}(?! \d)"),
    _shape("EMAIL", r"[a-z0-9][\w.+-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,5}\.[a-z]{2,24}", bool),
    _shape("PHONE", r"(?:\+|00)33[ .]?(?:\(0\) ?)?[1-9](?:[ .-]?\d\d){4}|\+[1-9]\d{0,2}(?:[ .-]?\d){8,12}"),
    _shape("PHONE", r"(?<!\d\d )0[1-9](?P<gap>[ .-]?)\d\d(?:(?P=gap)\d\d){3}(?! \d\d\b)"),
    _shape("PLATE", r"[a-hj-np-tv-z]{2}-\d{3}-[a-hj-np-tv-z]{2}"),
    _shape("IP_ADDRESS", r"[1-9]\d\d(?:\.\d{1,3}){3}(?!\.\d)|10(?:\.\d{1,3}){3}(?!\.\d)"),
    _shape("GPS", r"-?\d\d?\.\d{4,8}[,;] ?-?\d{1,3}\.\d{4,8}"),
    # Shorter runs are counts and doses, and round ones are amounts.
    _shape("OTHER_ID", r"(?<![_:.])\d{9,40}(?<!0000)"),
    _shape(
        "ADDRESS",
        r"\d{1,4}(?: ?(?:bis|ter))?,? (?:rue|avenue|boulevard|impasse|allee|quai) [a-z][\w'-]{1,30}",
    ),
    _shape("DATE", FULL_DATE),
    _shape("AGE", r"(?<=age de )(?:9\d|1[01]\d) ans|(?<=agee de )(?:9\d|1[01]\d) ans"),
)
_TITLED_NAME = re.compile(
    r"\b(?:Mme|Mlle|Madame|Monsieur|Docteur|Dr|Pr)\.? (?P<name>[A-ZÀ-Ý][^\W\d_]{2,40})\b(?! ?:)"
)
_NOT_NAMES = frozenset(
    ["monsieur", "madame", "docteur", "professeur", "cher", "chere", "les", "mme", "junior", "senior"]
)
_MEASURES = re.compile(r"(?:mol/l|g/d?l|mmhg|glycemies?|dextros?)\W{0,4}\Z")


def _is_readings(folded: str, start: int, end: int) -> bool:
    return is_series(folded, start, end) or bool(_MEASURES.search(folded, max(start - 16, 0), start))


def shaped_residues(text: str, folded: str) -> Iterator[Residue]:
    for shape in _SHAPES:
        for match in shape.pattern.finditer(folded):
            if shape.entity == "IP_ADDRESS" and not _is_ip(match[0]):
                continue
            if shape.entity == "PHONE" and _is_readings(folded, *match.span()):
                continue
            certain = shape.proof(match[0])
            if certain or not shape.needs_proof:
                yield Residue(*match.span(), shape.entity, certain)
    for match in _TITLED_NAME.finditer(text):
        if folded[match.start("name") : match.end("name")] not in _NOT_NAMES:
            yield Residue(*match.span("name"), "PERSON", certain=False)
