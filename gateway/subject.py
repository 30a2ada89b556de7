"""The person whom a record is about."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from paravent.errors import InputError

INS = "INS"  # The authority of a national health number, whichever register gave it.

_MAX_LENGTH = 256
_MAX_IDENTIFIERS = 200
_MAX_UNITS = 1000
_SEPARATOR = "^^^"  # As in HL7.
_NIR_SHAPE = re.compile(r"[1-8]\d{5}[\dAB]\d{8}")


@dataclass(frozen=True, repr=False)
class Identifier:
    """Holds a number and the authority that assigned it, which is empty if unknown."""

    number: str
    authority: str = ""

    def __post_init__(self) -> None:
        compact = re.sub(r"[\s.]", "", self.number).upper()
        object.__setattr__(self, "number", compact if _NIR_SHAPE.fullmatch(compact) else self.number.strip())
        object.__setattr__(self, "authority", self.authority.strip().upper())

    @classmethod
    def parse(cls, written: str) -> "Identifier":
        number, _, authority = written.partition(_SEPARATOR)
        return cls(number, authority)

    @property
    def written(self) -> str:
        return f"{self.number}{_SEPARATOR}{self.authority}" if self.authority else self.number


@dataclass(frozen=True, repr=False)
class Subject:
    """Only the id is required. Whatever else is given is hidden wherever it occurs, even misspelt.

    `identifiers` are their other numbers, each with its authority: "900077^^^LABO", "2510475…^^^INS".
    `units` care for them: a caller who is limited to one of these reaches the record.
    """

    id: str
    given_name: str | None = None
    family_name: str | None = None
    birth_date: date | None = None
    birth_name: str | None = None
    identifiers: Sequence[str] = ()
    units: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip():
            raise InputError("A subject needs an id: pass a non-empty string, such as the patient number.")
        for field in ("id", "given_name", "family_name", "birth_name"):
            value = getattr(self, field)
            if value is not None and (not isinstance(value, str) or len(value) > _MAX_LENGTH):
                raise InputError(f"A subject's {field} must be text of {_MAX_LENGTH} characters at most.")
            object.__setattr__(self, field, (value or "").strip() or None)
        if isinstance(self.birth_date, datetime):
            object.__setattr__(self, "birth_date", self.birth_date.date())
        elif self.birth_date is not None and not isinstance(self.birth_date, date):
            raise InputError("A subject's birth_date must be a datetime.date.")
        object.__setattr__(self, "identifiers", self._checked_identifiers())
        object.__setattr__(self, "units", unit_names(self.units))

    def _checked_identifiers(self) -> tuple[str, ...]:
        given = self.identifiers
        if not isinstance(given, list | tuple) or not all(
            isinstance(one, str) and len(one) <= _MAX_LENGTH and Identifier.parse(one).number for one in given
        ):
            raise InputError('A subject\'s identifiers are a list of numbers, such as ["900077^^^LABO"].')
        written = dict.fromkeys(Identifier.parse(one).written for one in given)
        written.pop(Identifier.parse(self.id).written, None)
        if len(written) > _MAX_IDENTIFIERS:
            raise InputError(f"A subject has {_MAX_IDENTIFIERS} identifiers at most. Check the source.")
        return tuple(written)

    def __repr__(self) -> str:
        # A repr ends up in logs and tracebacks.
        return "Subject(...)"


def unit_names(units: Collection[str]) -> tuple[str, ...]:
    """Checks the names of units, and writes them in one way: case and spacing tell none apart."""
    if not isinstance(units, list | tuple | set | frozenset) or not all(
        isinstance(one, str)
        and one.split()
        and len(one) <= _MAX_LENGTH
        and "".join(one.split()).isprintable()
        for one in units
    ):
        raise InputError('Units are a list of names, such as ["CARDIO"].')
    if len(units) > _MAX_UNITS:
        raise InputError(f"A subject or a caller has {_MAX_UNITS:,} units at most. Check the source.")
    return tuple(sorted({" ".join(unicodedata.normalize("NFKC", one).upper().split()) for one in units}))


def in_units(subjects: Sequence[Subject], units: Sequence[str]) -> tuple[Subject, ...]:
    return tuple(replace(subject, units=[*subject.units, *units]) for subject in subjects)


def as_subject(subject: "Subject | str") -> Subject:
    return subject if isinstance(subject, Subject) else Subject(id=subject)


def identifiers_of(subject: Subject) -> list[Identifier]:
    """Lists every identifier, the id first. A bare number gives way to the same one with its authority."""
    every = [Identifier.parse(written) for written in (subject.id, *subject.identifiers)]
    qualified = {one.number for one in every if one.authority}
    kept = (one for one in every if one.authority or one.number not in qualified)
    return sorted(kept, key=lambda one: one.number != every[0].number)


def every_id(subject: Subject) -> list[str]:
    """Lists all the ways to write this subject's identifiers exactly, the id first."""
    return list(dict.fromkeys([subject.id, *(one.written for one in identifiers_of(subject))]))
