"""Documents by id: keys that tell nothing, fetching and deleting."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from paravent.errors import InputError, SubjectError
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject

_KEY = re.compile(r"pv1:(?P<tag>[\w-]{1,64}):[0-9a-f]{32}")


def enrol(context: Context, subject: Subject) -> Record:
    """A caller who may not ingest can only reach a subject who is there."""
    if "ingest" not in context.caller.permissions:
        return context.record(subject, "search")
    context.caller.require("ingest", subject.id)
    return context.store.enrol(subject)


def keyed_id(record: Record, purpose: str, content: Any) -> str:
    """Only the subject's key confirms a guess. The tag, which Qdrant sees too, leads back to the record."""
    digest = record.digest(f"key/{purpose}", json.dumps(content, sort_keys=True))
    return f"pv1:{record.tag}:{digest[:32]}"


def fetch(context: Context, ids: Sequence[str], subject: Subject | str | None) -> list[StoredDocument]:
    documents = []
    for record, own in _locate(context, ids, subject, "search").items():
        found = [document for document in map(record.get, own) if document]
        context.log("fetch", record, documents=len(found))
        documents += found
    return documents


def delete(context: Context, ids: Sequence[str], subject: Subject | str | None) -> None:
    """Each document's key is destroyed. There is no receipt: `erase` gives one."""
    for record, own in _locate(context, ids, subject, "erase").items():
        context.log("delete", record, documents=sum(map(record.delete, own)))


def _locate(
    context: Context, ids: Sequence[str], subject: Subject | str | None, permission: str
) -> dict[Record, list[str]]:
    context.caller.require(permission)
    if isinstance(ids, str) or not all(isinstance(each, str) for each in ids):
        raise InputError("Pass the documents' ids as a list of strings.")
    if subject is not None:
        return {context.record(subject, permission): list(dict.fromkeys(ids))}

    by_tag: defaultdict[str | None, list[str]] = defaultdict(list)
    for each in dict.fromkeys(ids):
        by_tag[key["tag"] if (key := _KEY.fullmatch(each)) else None].append(each)
    # An id of the caller's own does not say whose it is, so every record is asked.
    foreign = by_tag.pop(None, [])
    records = context.store.records() if foreign else context.store.records_tagged(list(filter(None, by_tag)))
    located: dict[Record, list[str]] = {}
    for record in records:
        is_reached = record.subject and context.caller.reaches(record.subject.id)
        if is_reached and (own := [*by_tag.get(record.tag, ()), *filter(record.fingerprint, foreign)]):
            located[record] = own
    if sum(map(len, located.values())) > len({each for own in located.values() for each in own}):
        raise SubjectError("Several subjects have a document with one of these ids. Give the subject's id.")
    if len(located) > 1 and permission == "search":
        raise SubjectError("These ids belong to several subjects, whose aliases would mix. Fetch each apart.")
    return located
