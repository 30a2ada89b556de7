"""Fetching and deleting documents by id."""

import re
import warnings
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy

from langchain_core.documents import Document

from paravent.errors import InputError, IntegrityError, SubjectError
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.ingest.admission import source_hash
from paravent.store import Record, StoredDocument, require_no_hold
from paravent.subject import Subject

_KEY = re.compile(r"pv1:(?P<tag>[\w-]{1,64}):[0-9a-f]{32}")


def as_whole_document(stored: StoredDocument) -> Document:
    # A copy, for the stored one is cached.
    metadata = deepcopy(stored.content["metadata"])
    return Document(id=stored.id, page_content="".join(stored.chunks), metadata=metadata)


def fetch_documents(context: Context, ids: Sequence[str], subject: Subject | str | None) -> list[Document]:
    documents: list[Document] = []
    for record, own in _locate(context, ids, subject, "search").items():
        found = [document for document in map(record.get, own) if document]
        context.log("fetch", record, documents=len(found))
        documents += map(as_whole_document, found)
    return documents


def source_documents(context: Context, subject: Subject | str, origin: str) -> list[Document]:
    """Fetches the parts that came from one file or source."""
    record = context.record(subject, "search")
    sources = {source_hash(each, origin) for each in (record, *record.merged())}
    found = [document for document in record.documents() if document.content["source"] in sources]
    context.log("fetch", record, documents=len(found))
    return [as_whole_document(document) for document in found]


def delete_documents(context: Context, ids: Sequence[str], subject: Subject | str | None) -> None:
    """Destroys each document's key. There is no receipt: `erase` gives one."""
    for record, own in _locate(context, ids, subject, "erase").items():
        if present := [each for each in own if record.fingerprint(each) is not None]:
            require_no_hold(record.legal_holds())
        with audited_first(context, "delete", record, documents=len(present)):
            for each in present:
                record.delete(each)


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
    for former in context.store.records_tagged(list(filter(None, by_tag))):
        if former.merged_into:
            by_tag[former.merged_into] += by_tag.pop(former.tag)
    store = context.store
    records = (
        store.records(restricted_too=True) if foreign else store.records_tagged(list(filter(None, by_tag)))
    )
    located: dict[Record, list[str]] = {}
    for record in records:
        if not context.reaches(record, permission):
            continue
        if (own := [*by_tag.get(record.tag, ()), *_among(record, foreign)]) and record.subject:
            if permission == "search":
                record.require_unrestricted()
            located[record] = own
    if sum(map(len, located.values())) > len({each for own in located.values() for each in own}):
        raise SubjectError("Several subjects have a document with one of these ids. Give the subject's id.")
    if len(located) > 1 and permission == "search":
        raise SubjectError("These ids belong to several subjects, whose aliases would mix. Fetch each apart.")
    return located


def _among(record: Record, ids: Sequence[str]) -> list[str]:
    try:
        return [each for each in ids if record.fingerprint(each) is not None]
    except IntegrityError:  # Its key does not open, so nothing says which documents it has.
        message = "A damaged record was not looked into. `paravent doctor` names it."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
        return []
