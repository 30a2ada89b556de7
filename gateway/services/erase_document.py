"""Erasure of one document, such as a letter filed under the wrong patient."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from paravent.alias_format import ALIAS
from paravent.audit.receipt import Receipt
from paravent.errors import InputError, IntegrityError
from paravent.services.admission import source_hash
from paravent.services.context import Context
from paravent.services.erase import Plan, finish, request_for
from paravent.services.permissions import require_whole_store
from paravent.services.reasons import require_reason, without_identity
from paravent.store.record import Record
from paravent.subject import Subject


def erase_document(context: Context, subject: Subject | str | None, document: str, reason: str) -> Receipt:
    """`document` is an id, or the source or file ingested. No subject means the reference collection.

    The aliases that no other document uses lose their way back.
    """
    record, reason = _record(context, subject), require_reason(reason)
    ids = _matching(record, document)
    unused = _aliases_of_no_other(context, record, ids)
    request = request_for(context, record, without_identity(reason, None, [document]))
    request = replace(request, forget={record.tag: unused}, destroyed={"aliases": len(unused)})
    receipt_id = context.store.erasures.documents(record, ids, request)
    return finish(context, receipt_id, record.subject.id if record.subject else None)


def plan_document_erasure(context: Context, subject: Subject | str | None, document: str) -> Plan:
    record = _record(context, subject)
    ids = _matching(record, document)
    destroyed = context.store.erasures.inventory(record, ids)
    context.log("erase.dry_run", record)
    return Plan(destroyed | {"aliases": len(_aliases_of_no_other(context, record, ids))})


def _record(context: Context, subject: Subject | str | None) -> Record:
    if subject is not None:
        return context.record(subject, "erase")
    require_whole_store(context.caller, "erase")
    return context.store.reference()


def _matching(record: Record, document: str) -> list[str]:
    if not isinstance(document, str) or not document.strip() or "\0" in document:
        raise InputError("Name the document by its id, or by the source or file that was ingested.")
    if record.fingerprint(document) is not None:
        return [document]
    sources = {source_hash(record, origin) for origin in (document, str(Path(document).resolve()))}
    indexed = [stored.id for stored in record.documents() if stored.content.get("source") in sources]
    held = [content["id"] for content in record.held().values() if content.get("source") in sources]
    if not indexed and not held:
        raise InputError("This record has no document of that id or source. `paravent export` lists them.")
    return sorted({*indexed, *held})


def _aliases_of_no_other(context: Context, record: Record, ids: list[str]) -> list[str]:
    # The whole way back, not only this version's aliases: earlier and held versions left theirs too.
    unused = set(context.aliases(record, record.aliases()).way_back())
    in_use: set[str] = set()
    going = set(ids)
    for document_id, text in _texts(record, going):
        (unused if document_id in going else in_use).update(match["name"] for match in ALIAS.finditer(text))
    return sorted(unused - in_use)


def _texts(record: Record, going: set[str]) -> Iterator[tuple[str, str]]:
    for document_id in record.document_ids():
        try:
            if stored := record.get(document_id):
                yield document_id, json.dumps([stored.chunks, stored.content.get("metadata")])
        except IntegrityError:
            if document_id not in going:  # Erasing is how one gets rid of a damaged document.
                raise
