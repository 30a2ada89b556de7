"""Finding the subject of an erasure request, by id or by name."""

from contextlib import suppress

from paravent.errors import InputError, UnknownSubjectError
from paravent.limits import require_text
from paravent.names import full_name
from paravent.normalise import folded_words
from paravent.services.context import Context
from paravent.store import Record
from paravent.subject import Subject

MAX_RESULTS = 20
_MAX_QUERY_CHARACTERS = 256


def find_subjects(context: Context, query: str) -> list[Subject]:
    """Finds subjects, closest first. It shows identities, so each one shown is audited under that subject."""
    context.caller.require("erase")
    require_text(query, _MAX_QUERY_CHARACTERS, "query")
    if not (query := query.strip()):
        raise InputError("The query is empty. Give an id or a name.")
    words = folded_words(query)
    records: list[Record] = context.store.records_named(words)
    with suppress(UnknownSubjectError):
        records.append(context.store.record(query))
    found = {r.subject: r for r in records if r.subject and context.caller.reaches(r.subject.id)}

    def distance(subject: Subject) -> tuple[bool, int, str]:
        return subject.id != query, -len({*words} & {*folded_words(full_name(subject))}), subject.id

    shown = []
    for subject in sorted(found, key=distance)[:MAX_RESULTS]:
        with suppress(UnknownSubjectError):  # Erased meanwhile.
            context.log("subject.find", found[subject])
            shown.append(subject)
    return shown
