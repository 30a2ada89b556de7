"""Erasure of one document, such as a letter filed under the wrong patient."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from paravent.alias_format import ALIAS
from paravent.audit.receipt import Receipt
from paravent.errors import InputError, IntegrityError, NotFoundError, UnavailableError
from paravent.services.admission import source_hash
from paravent.services.context import Context
from paravent.services.erase import Plan, finish, released_from, request_for
from paravent.services.permissions import require_whole_store
from paravent.services.reasons import require_reason, without_identity
from paravent.store.document import StoredDocument
from paravent.store.record import Record
from paravent.subject import Subject
from paravent.transform.restore import restore

_ATTEMPTS = 20


def erase_document(context: Context, subject: Subject | str | None, document: str, reason: str) -> Receipt:
    """`document` is an id, or the source or file ingested. No subject means the reference collection.

    The aliases that no other document uses lose their way back.
    """
    record, reason = _record(context, subject), require_reason(reason)
    for _ in range(_ATTEMPTS):
        # A document that arrives meanwhile may use one of these aliases, or be another part of this source.
        version, ids = record.version(), _matching(context, record, document)
        unused = _aliases_of_no_other(context, record, ids)
        request = replace(
            request_for(context, record, without_identity(reason, None, [document, Path(document).name])),
            forget={record.tag: unused},
            destroyed={"aliases": len(unused)},
            released=released_from(context, record, ids),
            at_version=version,
        )
        if receipt_id := context.store.erasures.documents(record, ids, request):
            return finish(context, receipt_id, record.subject.id if record.subject else None)
    raise UnavailableError("This record keeps being written to, so nothing was erased. Try again afterwards.")


def plan_document_erasure(context: Context, subject: Subject | str | None, document: str) -> Plan:
    record = _record(context, subject)
    ids = _matching(context, record, document)
    destroyed = context.store.erasures.inventory(record, ids)
    context.log("erase.dry_run", record)
    return Plan(destroyed | {"aliases": len(_aliases_of_no_other(context, record, ids))})


def _record(context: Context, subject: Subject | str | None) -> Record:
    if subject is not None:
        return context.record(subject, "erase")
    require_whole_store(context.caller, "erase")
    return context.store.reference()


def _matching(context: Context, record: Record, document: str) -> list[str]:
    if not isinstance(document, str) or not document.strip() or "\0" in document:
        raise InputError("Name the document by its id, or by the source or file that was ingested.")
    if record.fingerprint(document) is not None:
        return [document]
    parts = [(stored.id, stored.content) for stored in record.documents()]
    parts += [(content["id"], content) for content in record.held().values()]
    sources = {source_hash(record, origin) for origin in (document, os.path.realpath(document))}
    if not any(content.get("source") in sources for _, content in parts):
        sources = _source_named(context, record, [content for _, content in parts], document)
    return sorted({id for id, content in parts if content.get("source") in sources})


def _source_named(context: Context, record: Record, contents: list[dict[str, Any]], name: str) -> set[str]:
    """By the file name that an export or a search shows, since the file may have moved."""
    if os.path.exists(name):  # noqa: PTH110 - It never raises.
        contents = []  # The name is that file's, and must not lead to a namesake from another folder.
    way_back = context.way_back(record)
    shown = {(content.get("source"), str(content.get("metadata", {}).get("source"))) for content in contents}
    sources = {source for source, label in shown if source and name in (label, restore(label, way_back))}
    if not sources:
        raise NotFoundError("This record has no document of that id or source. `paravent export` lists them.")
    if len(sources) > 1:
        raise InputError(f"{len(sources)} files of this record bear that name. Give the path, or an id.")
    return sources


def _aliases_of_no_other(context: Context, record: Record, ids: list[str]) -> list[str]:
    # The whole way back, not only this version's aliases: earlier and held versions left theirs too.
    unused = set(context.way_back(record))
    in_use: set[str] = set()
    going = set(ids)
    for stored in _documents(record, going):
        text = json.dumps([stored.chunks, stored.content.get("metadata")])
        (unused if stored.id in going else in_use).update(match["name"] for match in ALIAS.finditer(text))
    return sorted(unused - in_use)


def _documents(record: Record, going: set[str]) -> list[StoredDocument]:
    try:
        return record.documents()
    except IntegrityError:  # Erasing is how one gets rid of a damaged document.
        others = (record.get(id) for id in record.document_ids() if id not in going)
        return [stored for stored in others if stored]
