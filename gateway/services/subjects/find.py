"""Finding subjects by name, birth date or any identifier."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from paravent.connectors.sources.identity import birth_date
from paravent.errors import InputError, SubjectError, UnknownSubjectError
from paravent.limits import require_text
from paravent.names import full_name
from paravent.normalise import folded_words
from paravent.services.context import Context
from paravent.store import Record
from paravent.subject import Identifier, Subject

PAGE = 20
MAX_PAGE = 200
_MAX_QUERY_CHARACTERS = 256
_DATE = re.compile(
    r"""\b(?: \d{4}-\d\d-\d\d
            | \d\d?[/.\ -]\d\d?[/.\ -](?:\d{4}|\d\d)
            | \d\d?(?:er)?\ [^\W\d]+\.?\ \d{4} )\b""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class SubjectPage:
    """Holds one page of subjects. `next` is the offset of the following page, if there is one."""

    subjects: list[Subject] = field(repr=False)
    total: int
    next: int | None


def find_subjects(context: Context, query: str, *, offset: int = 0, limit: int = PAGE) -> SubjectPage:
    """Finds subjects, closest first. It shows identities, so each one shown is audited under that subject."""
    context.caller.require(finding_permission(context))
    require_text(query, _MAX_QUERY_CHARACTERS, "query")
    if not (query := query.strip()):
        raise InputError("The query is empty. Give an identifier, a name or a birth date.")
    if not (isinstance(offset, int) and isinstance(limit, int) and offset >= 0 and 1 <= limit <= MAX_PAGE):
        raise InputError(f"A page starts at an offset of 0 or more, and holds 1 to {MAX_PAGE} subjects.")
    numbered, (words, born) = _numbered(context, query), _traits(query)
    named = context.store.records_named(words)
    if born and words:
        named = [record for record in named if record.subject and record.subject.birth_date == born]
    elif born:
        with context.store.directory() as directory:
            named = directory.born_on(born)

    def distance(record: Record) -> tuple[bool, int, str]:
        names = folded_words(f"{full_name(record.identity)} {record.identity.birth_name or ''}")
        return record not in numbered, -len({*words} & {*names}), record.identity.id

    found = sorted(filter(context.reaches, {*numbered, *named}), key=distance)
    shown = []
    for record in found[offset : offset + limit]:
        with suppress(UnknownSubjectError):  # Erased meanwhile.
            context.log("subject.find", record)
            shown.append(record.identity)
    return SubjectPage(shown, len(found), offset + limit if offset + limit < len(found) else None)


def finding_permission(context: Context) -> str:
    return "erase" if {"erase", "find"} & {*context.caller.permissions} == {"erase"} else "find"


def _numbered(context: Context, query: str) -> list[Record]:
    """Lists every holder of a bare number, so that an ambiguous one can be told apart."""
    with context.store.directory() as directory:
        if not Identifier.parse(query).authority:
            return directory.holders(query)
        with suppress(SubjectError):
            return list(filter(None, [directory.find(query)]))
    return []


def _traits(query: str) -> tuple[list[str], date | None]:
    if written := _DATE.search(query):
        with suppress(InputError):  # It only looks like a date, as an identifier may.
            return folded_words(query.replace(written[0], " ")), birth_date(written[0])
    return folded_words(query), None
