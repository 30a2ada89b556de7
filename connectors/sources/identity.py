"""Reads a subject's fields, as a header, a table, a manifest or a flag writes them."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import date

from stdnum.fr import nir

from paravent.cause import Cause
from paravent.dates import parse_date
from paravent.errors import InputError
from paravent.normalise import folded_words
from paravent.subject import INS, Identifier, Subject

TRAITS_PREFIX = "sans-ipp-"
KEYED_ON_NIR = Cause("keyed_on_nir", "A NIR is never a subject's id. Give the patient number.")
_PLACEHOLDERS = ("", "na", "nan", "null", "none", "inconnu", "total", "totaux", "moyenne")
_NATIONAL_ROOT = re.compile(r"1\.2\.250\.1\.213\.1\.4\.\d+|\bINS\b|\bNI[RA]\b|\bN?SSN?\b|\bNH\b|us-ssn", re.I)


def birth_date(written: str | None) -> date | None:
    if not written or not written.strip():
        return None
    day = parse_date(written)
    if day and day > date.today() and str(day.year) not in written:
        day = day.replace(year=day.year - 100)
    if not day:
        raise InputError(
            "The birth date is not a whole date. Write it as 1951-04-02 or 02/04/1951.", code="bad_birth_date"
        )
    return day


def subject_id(cell: str) -> str:
    """Returns the id without its number format, which would make two subjects of one.

    A placeholder gives an empty id."""
    written = unicodedata.normalize("NFKC", cell).strip()
    if re.fullmatch(r"\d[.,]\d+E\+\d+", written, re.IGNORECASE):
        raise InputError(
            "The spreadsheet has rounded a subject's id. Format the column as text.", code="rounded_id"
        )
    if number := re.fullmatch(r"([1-9]\d{0,2}(?:[ .,]\d{3})+|\d+)(?:[.,]00?)?", written):
        return re.sub(r"\D", "", number[1])
    return "" if "".join(folded_words(written)) in _PLACEHOLDERS else written


def is_nir(value: str, scheme: str = "") -> bool:
    """Tells whether an identifier is a national one.

    `scheme` is the identifier's authority and type, as the header gives them."""
    return bool(_NATIONAL_ROOT.search(scheme)) or nir.is_valid(value)


def written_date(stamp: str | None) -> str:
    """Writes an HL7 or ISO 8601 time stamp as 14/03/2024, to the precision that it has."""
    parts = re.match(r"(\d{4})(?:[-/]?(\d\d)(?:[-/]?(\d\d))?)?", (stamp or "").strip())
    return "/".join(filter(None, reversed(parts.groups()))) if parts else stamp or ""


@dataclass(repr=False)
class Patient:
    """Holds what a header says of its patient."""

    # The likeliest patient number first, and the INS last.
    identifiers: list[Identifier] = field(default_factory=list)
    given_name: str = ""
    family_name: str = ""  # The birth name, where the header tells the two apart.
    born: str = ""
    usual_name: str = ""

    @property
    def number(self) -> str | None:
        return next((each.number for each in self.identifiers if each.authority != INS), None)

    def subject(self) -> Subject | None:
        """Returns the patient as a subject.

        With no local number, the id is made of the name and birth date: it is never the NIR."""
        day = parse_date(self.born)
        words = [*folded_words(self.family_name), *folded_words(self.given_name)[:1]]
        traits = day and self.family_name and f"{TRAITS_PREFIX}{'-'.join(words)}-{day:%Y%m%d}"
        if not (number := self.number or traits):
            return None
        has_two = self.usual_name and folded_words(self.usual_name) != folded_words(self.family_name)
        family, birth_name = (self.usual_name, self.family_name) if has_two else (self.family_name, None)
        others = [each.written for each in self.identifiers]
        return Subject(number, self.given_name, family, day, birth_name, others)
