"""Aliases for values that a conversation brings and the record does not hold."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cache

from paravent.alias_format import alias_name
from paravent.dates import parse_date
from paravent.names import Name, full_name
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable, Digest, comparable
from paravent.transform.cues import Cues, Sex
from paravent.transform.people import Person

_FIRST, _COUNT = 1_000_000, 9_000_000  # A record counts from 1, and never gets this far.


def keyed_alias(digest: Digest, label: str, key: str, taken: Container[str]) -> str:
    """Numbers an alias by a keyed hash, so that it is the same at each turn and no ingest takes it."""
    number = int(digest("conversation", f"{label} {key}")[:16], 16)
    while (alias := alias_name(label, _FIRST + number % _COUNT)) in taken:
        number += 1
    return alias


def is_keyed(alias: str) -> bool:
    return int(alias.rpartition("_")[2]) >= _FIRST


def is_name_of(name: Name, subject: Subject) -> bool:
    """Tells whether a name may be the subject's, usual or at birth, whole or in part."""
    birth_name = [replace(subject, family_name=subject.birth_name)] if subject.birth_name else []
    respelt = name
    for spelling in (subject, *birth_name):
        respelt = respelt.respelt_as(spelling)
    said = set(respelt.words)
    given, family, born = (
        Name.parse(part or "").words for part in (subject.given_name, subject.family_name, subject.birth_name)
    )
    own = [*given, *family, *born]
    if name.initials and given and name.initials[0] not in {word[0] for word in own}:
        return False
    if any(surname and said.issuperset([*given, *surname]) for surname in (family, born)):
        return True
    return bool(said) and said.issubset(own)


class ConversationAliases(AliasTable):
    """Works on a copy of a record's aliases, which is never saved."""

    def __init__(self, digest: Digest, stored: bytes | None = None, *, reversible: bool = True) -> None:
        super().__init__(cache(digest), stored, reversible=reversible, origin_spread=365)
        self._taken: set[str] = set()
        self._newcomer = ""
        self._resolved: dict[object, list[str]] = {}  # A conversation names the same few people at each turn.

    def subject_sex(self) -> Sex | None:
        """Returns the sex that the titles before the subject's name, even a part of it, have shown."""
        return next((person.sex for person in self._people.all if person.is_subject), None)

    def adopt(self, subject: Subject, alias: str) -> None:
        """Makes a cohort question that names this subject use the alias of their passages."""
        person = self._people.add(self._mentioned(full_name(subject), Cues(), None))
        person.alias = alias
        self._note(person)
        self._taken.add(alias)

    def alias_for(self, entity: str, label: str, written: str, public: bool | None = None) -> str:
        day = parse_date(written) if entity.endswith("DATE") else None
        self._newcomer = str(day or comparable(entity, written))
        return super().alias_for(entity, label, written, public)

    def _mentioned(self, written: str, cues: Cues, subject: Subject | None) -> Person:
        """Reads "Mme Tran" as Mme Tran-Moreau, as routing does, unless the record knows another Mme Tran."""
        person = super()._mentioned(written, cues, subject)
        if not subject or not subject.family_name or person.someone_else:
            return person
        name = Name.parse(written)
        usual, born = (Name.parse(part or "").words for part in (subject.family_name, subject.birth_name))
        said = {*name.words}
        is_other_surname = said & {*usual, *born} and not said.issuperset(usual)
        if not is_other_surname or not is_name_of(name, subject):
            return person
        if any(other.someone_else and other.could_be(person) for other in self._people.all):
            return person
        whole = super()._mentioned(
            subject.family_name if said <= {*usual, *born} else full_name(subject), cues, subject
        )
        return whole if any(own.is_subject and own.could_be(whole) for own in self._people.all) else person

    def aliases_for_people(
        self, mentions: Sequence[tuple[str, Cues]], label: str, subject: Subject | None, sex: Sex | None
    ) -> list[str]:
        key = (*mentions, label, subject, sex, len(self._people.all))
        if key not in self._resolved:
            if subject and full_name(subject):
                self._introduce(subject, label, sex)  # First, for `_mentioned` compares with them.
            self._resolved[key] = super().aliases_for_people(mentions, label, subject, sex)
        return self._resolved[key]

    def _alias_of(self, person: Person, label: str) -> str:
        name = [*sorted(person.words), *person.initials, person.sex or ""]
        self._newcomer = "subject" if person.is_subject else " ".join(name)
        return super()._alias_of(person, label)

    def _next(self, label: str) -> str:
        alias = keyed_alias(self._digest, label, self._newcomer, self._taken)
        self._taken.add(alias)
        return alias
