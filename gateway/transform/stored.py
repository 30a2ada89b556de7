"""The stored shape of an alias table. Its keys are the format: no class of the code decides them."""

import json
from typing import NotRequired, TypedDict

from paravent.errors import IntegrityError
from paravent.transform.cues import Sex
from paravent.transform.people import Person

FORMAT = 1


class StoredPerson(TypedDict):
    words: dict[str, str]
    compounds: list[list[str]]
    initials: list[str]
    sex: Sex | None
    is_subject: bool
    someone_else: bool
    alias: str | None
    written: str | None


class StoredAliases(TypedDict):
    format: int
    counters: NotRequired[dict[str, int]]  # The last number given, by label.
    aliases: NotRequired[dict[str, str]]  # By the keyed hash of the value.
    values: NotRequired[dict[str, list[str]]]  # [entity, value], by alias.
    people: NotRequired[list[StoredPerson]]
    origin: NotRequired[int | None]  # The ordinal of day J.
    series: NotRequired[int]
    spellings: NotRequired[dict[str, str]]  # By a name such as "PERSONNE_001/17": see `AliasTable.spell`.
    spelt: NotRequired[int]  # The last number given to a spelling.
    cleared: NotRequired[list[str]]  # Keyed hashes. Absent until a reviewer clears something.


def read_aliases(stored: bytes | None) -> StoredAliases:
    state: StoredAliases = json.loads(stored) if stored else {"format": FORMAT}
    if state["format"] != FORMAT:
        raise IntegrityError("These aliases were written by a later Paravent. Upgrade it.")
    return state


def read_person(stored: StoredPerson) -> Person:
    return Person(**stored)  # The type checker holds the two sets of names together.


def stored_person(person: Person) -> StoredPerson:
    return {
        "words": person.words,
        "compounds": person.compounds,
        "initials": person.initials,
        "sex": person.sex,
        "is_subject": person.is_subject,
        "someone_else": person.someone_else,
        "alias": person.alias,
        "written": person.written,
    }
