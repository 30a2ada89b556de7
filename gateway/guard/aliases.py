"""Aliases for values that a conversation brings and the record does not hold."""

from collections.abc import Container

from paravent.alias_format import alias_name
from paravent.dates import parse_date
from paravent.names import full_name
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable, Digest, comparable
from paravent.transform.cues import Cues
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


class ConversationAliases(AliasTable):
    """Works on a copy of a record's aliases, which is never saved."""

    def __init__(self, digest: Digest, stored: bytes | None = None, *, reversible: bool = True) -> None:
        super().__init__(digest, stored, reversible=reversible, origin_spread=365)
        self._taken: set[str] = set()
        self._newcomer = ""

    def adopt(self, subject: Subject, alias: str) -> None:
        """Makes a cohort question that names this subject use the alias of their passages."""
        person = self._people.add(self._mentioned(full_name(subject), Cues(), None))
        person.alias = alias
        self._note(person)
        self._taken.add(alias)

    def alias_for(self, entity: str, label: str, written: str) -> str:
        day = parse_date(written) if entity.endswith("DATE") else None
        self._newcomer = str(day or comparable(entity, written))
        return super().alias_for(entity, label, written)

    def _alias_of(self, person: Person, label: str) -> str:
        name = [*sorted(person.words), *person.initials, person.sex or ""]
        self._newcomer = "subject" if person.is_subject else " ".join(name)
        return super()._alias_of(person, label)

    def _next(self, label: str) -> str:
        alias = keyed_alias(self._digest, label, self._newcomer, self._taken)
        self._taken.add(alias)
        return alias
