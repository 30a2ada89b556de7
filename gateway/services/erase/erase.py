"""Erasure of a subject or of a document (art. 17). It takes five steps, which run in gateway/store/erasure/:

1. Write the request in the ledger, from where no crash or restore undoes it (request.py, ledger.py).
2. Destroy the keys, the aliases and the manifest's rows, in one transaction (replay.py).
3. Purge the key store's files (receipts.py, as are the next two).
4. Delete the points from the index, and check that none is left.
5. Write the receipt into the audit log, and sign it.
"""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from uuid import uuid4

from paravent.audit.notice import Notice
from paravent.audit.receipt import Receipt
from paravent.connectors.sources.identity import TRAITS_PREFIX, is_nir
from paravent.errors import InputError, IntegrityError, NotFoundError, UnavailableError, UnknownSubjectError
from paravent.finding import Known
from paravent.services.context import Context, require_whole_store
from paravent.services.erase.mentions import Traces, traces_left_by
from paravent.services.erase.plan import Extent, Plan, outdated
from paravent.services.erase.recipients import notices
from paravent.services.ingest.admission import source_hash
from paravent.services.reasons import name_words, require_reason, without_identity
from paravent.services.reidentify import metadata_as_written, names_used
from paravent.services.subjects.enrolment import enrol
from paravent.services.subjects.merge import resume_merges
from paravent.store import HeldContent, IndexedContent, Record, ReleaseDetails, Request
from paravent.subject import Identifier, Subject, as_subject

_ATTEMPTS = 20


def erase_subject(
    context: Context,
    subject: Subject | str,
    reason: str,
    *,
    mentions: bool = False,
    preview: str | None = None,
    received_on: date | None = None,
) -> Receipt:
    """Erases a subject. Asking again is safe, and gives the receipt again. `mentions` also removes this
    person from the mappings of other subjects, and can be asked for afterwards. Given the token of a
    `preview`, it erases what that listed, or nothing."""
    subject_id = as_subject(subject).id
    context.caller.require("erase")
    context.require_reach(subject_id)
    resume_merges(context)  # A subject whose merge is half done cannot be erased.
    reason, remember = require_reason(reason), context.policy.retention.remember_erased
    asked = new_request(context, reason, received_on)
    to_send: list[Notice] = []
    try:
        if preview is not None and not _has_record(context, subject_id):
            Extent.of_candidate(context, subject_id).require(preview)
            preview = None  # The record that is made next holds nothing.
        record = _record_or_candidate(context, subject_id)
        extent = Extent.of_subject(context, record, mentions=mentions)
        extent.require(preview)
        request = request_for(context, record, reason, received_on)
        request = request if preview is None else replace(request, at_version=extent.version)
        to_send = notices(context, record, None)
        # Steps 1 and 2. Keys first: a crash after this line leaves only unreadable points.
        if not (receipt_id := begin_erasure(context, record, request, extent.traces, remember=remember)):
            raise outdated()
    except UnknownSubjectError:
        if (receipt_id := context.store.erasures.receipt_of(subject_id)) is None:
            raise
        if mentions:
            receipt_id = _erase_mentions(context, subject_id, receipt_id, asked, preview)
    return _finish(context, receipt_id, subject_id, to_send)  # Steps 3 to 5.


def begin_erasure(
    context: Context, record: Record, request: Request, traces: Traces, *, remember: bool
) -> str | None:
    """Runs steps 1 and 2 on a record and its traces in others. Returns the id of the receipt to come."""
    request = replace(traces.added_to(request, remember=remember), released=released_from(context, record))
    return context.store.erasures.subject(record, request, remember=remember)


def _finish(
    context: Context, receipt_id: str | None, subject_id: str | None, to_send: list[Notice]
) -> Receipt:
    """Runs steps 3 to 5. If they are interrupted, the next opening of the store completes them."""
    assert receipt_id
    try:
        context.store.receipts.complete()
    except UnavailableError as error:
        raise UnavailableError(
            f"The keys are destroyed, but the erasure is not yet checked and has no receipt. {error} "
            f"`paravent receipt issue {receipt_id}` then completes it."
            + " Its recipients must be told: keep the notices, or those of the preview."
            * bool(to_send)
        ) from None
    return replace(context.store.receipts.issue(receipt_id, subject_id), notices=tuple(to_send))


def erase_document(
    context: Context,
    subject: Subject | str | None,
    document: str,
    reason: str,
    *,
    preview: str | None = None,
    received_on: date | None = None,
) -> Receipt:
    """Erases a document, given its id or the source or file ingested, and the values of the aliases that
    no other document uses. No subject means the reference collection."""
    record, reason = _record(context, subject), require_reason(reason)
    for _ in range(_ATTEMPTS):
        # A document that arrives meanwhile may use one of these aliases, or be another part of this source.
        extent = _document_extent(context, record, document)
        extent.require(preview)
        ids = extent.document_ids or []
        request = replace(
            request_for(
                context, record, without_identity(reason, None, [document, Path(document).name]), received_on
            ),
            forget={record.tag: extent.aliases},
            destroyed={"aliases": _count_aliases(extent.aliases)},
            released=released_from(context, record, ids),
            at_version=extent.version,
        )
        whose, to_send = record.subject.id if record.subject else None, notices(context, record, ids)
        if receipt_id := context.store.erasures.documents(record, ids, request):  # Steps 1 and 2.
            return _finish(context, receipt_id, whose, to_send)  # Steps 3 to 5.
    raise UnavailableError("This record keeps being written to, so nothing was erased. Try again afterwards.")


def plan_erasure(context: Context, subject: Subject | str, *, mentions: bool = False) -> Plan:
    subject_id = as_subject(subject).id
    context.caller.require("erase")
    resume_merges(context)
    try:
        record = context.record(subject, "erase")
    except UnknownSubjectError:
        if mentions and (receipt_id := context.store.erasures.receipt_of(subject_id)):
            extent = Extent(context, None, _traces_left(context, receipt_id)[2])
        elif context.store.count_as_candidate(subject_id):
            extent = Extent.of_candidate(context, subject_id)
        else:
            raise
        return extent.plan({"held_documents": len(extent.unassigned)})
    return Extent.of_subject(context, record, mentions=mentions).plan(
        context.store.erasures.inventory(record)
    )


def plan_document_erasure(context: Context, subject: Subject | str | None, document: str) -> Plan:
    record = _record(context, subject)
    extent = _document_extent(context, record, document)
    destroyed = context.store.erasures.inventory(record, extent.document_ids)
    return extent.plan(destroyed | {"aliases": _count_aliases(extent.aliases)})


def erasure_notices(
    context: Context, subject: Subject | str | None, document: str | None = None
) -> list[Notice]:
    """Writes the notices of an erasure. Call it first: the erasure destroys what they are made from."""
    try:
        record = _record(context, subject)
    except UnknownSubjectError:  # Nothing of theirs has left, or it is no longer known what did.
        return []
    return notices(
        context, record, None if document is None else matching_documents(context, record, document)
    )


def _document_extent(context: Context, record: Record, document: str) -> Extent:
    version, ids = record.version(), matching_documents(context, record, document)
    aliases = _aliases_of_no_other(context, record, ids)
    return Extent(context, record, Traces(), version, document_ids=ids, aliases=aliases)


def readmit(context: Context, subject: Subject | str, reason: str) -> None:
    """Lets an erased subject start again, with an empty record. Nothing that was erased comes back."""
    subject = as_subject(subject)
    context.caller.require("erase")
    context.require_reach(subject.id)
    reason = require_reason(reason)
    if receipt_id := context.store.erasures.receipt_of(subject.id):
        context.log("readmit.request", receipt=receipt_id)
    context.store.erasures.readmit(subject.id)
    if is_nir(
        Identifier.parse(subject.id).number
    ):  # No record is keyed on it: the next document brings the number.
        context.log("readmit", receipt=receipt_id)
    else:
        context.log("readmit", enrol(context, subject), reason=reason, receipt=receipt_id)


def readable_mapping(context: Context, record: Record) -> dict[str, Known]:
    try:
        return context.mapping(record)
    except IntegrityError:  # Damage must not stand in the way of an erasure.
        return {}


def new_request(context: Context, reason: str, received_on: date | None = None) -> Request:
    """Starts a request. The reason is kept for good, and must name nobody."""
    latest = datetime.now(UTC).date() + timedelta(1)  # That is today in some time zone.
    if received_on is not None and (type(received_on) is not date or received_on > latest):
        raise InputError("The day on which the request was received must be a date, today or earlier.")
    return Request(
        context.caller.name,
        reason,
        kept=["operator_and_reason"],
        controller=context.settings.controller or None,
        received_on=received_on.isoformat() if received_on else None,
    )


def request_for(context: Context, record: Record, reason: str, received_on: date | None = None) -> Request:
    """Starts a request, with the record's known values taken out of the reason, which outlives it."""
    known = readable_mapping(context, record).values()
    values = [item.value for item in known if item.entity not in ("DATE", "AGE")]
    names = name_words(item.value for item in known if item.entity == "PERSON")
    return new_request(context, without_identity(reason, record.subject, [*values, *names]), received_on)


def released_from(context: Context, record: Record, document_ids: Sequence[str] | None = None) -> list[str]:
    """Lists the rows where its reviewed documents waited, perhaps in another record: backups hold them."""
    try:
        releases: list[ReleaseDetails] = [
            event["details"] for event in context.store.history(record, "review.release")
        ]
    except IntegrityError:  # Damage must not stand in the way of an erasure.
        return []
    going = {
        each.digest("report", id)[:32] for each in (record, *record.merged()) for id in document_ids or ()
    }
    return [one["held"] for one in releases if document_ids is None or one.get("document") in going]


def _record_or_candidate(context: Context, subject_id: str) -> Record:
    """Gives a record to someone known only as a possible subject of an unassigned document."""
    if _has_record(context, subject_id):
        return context.store.record(subject_id)
    if is_nir(Identifier.parse(subject_id).number):  # It keys no record, even for an instant.
        return enrol(context, Subject(f"{TRAITS_PREFIX}{uuid4().hex}", identifiers=[subject_id]))
    return enrol(context, Subject(subject_id))


def _has_record(context: Context, subject_id: str) -> bool:
    """Returns False for a mere candidate, and raises for anyone who is not even that."""
    try:
        context.store.record(subject_id)
    except UnknownSubjectError:
        if not context.store.count_as_candidate(subject_id):
            raise
        return False
    return True


def _traces_left(context: Context, receipt_id: str) -> tuple[str, str, Traces]:
    """Returns an erased record's tag, the id of its latest receipt, and the mentions that this one left."""
    store = context.store
    store.receipts.complete()
    tag = store.receipts.issue(receipt_id).tag or ""
    receipt_id = store.receipts.latest(tag)  # Some may have been removed at an earlier request.
    return tag, receipt_id, traces_left_by(context, receipt_id)


def _erase_mentions(
    context: Context, subject_id: str, receipt_id: str, asked: Request, preview: str | None
) -> str:
    tag, receipt_id, traces = _traces_left(context, receipt_id)
    if not traces.counts()["records"] or (preview is not None and not traces.removed):
        return receipt_id
    Extent(context, None, traces).require(preview)
    names = []
    for trace in traces.every:
        mapping = readable_mapping(context, trace.record)
        names += [mapping[alias].value for alias in trace.aliases if alias in mapping]
    reason = without_identity(asked.reason, Subject(subject_id), [*names, *name_words(names)])
    request = traces.added_to(replace(asked, reason=reason), remember=True)
    return context.store.erasures.mentions(tag, request, names)


def _record(context: Context, subject: Subject | str | None) -> Record:
    if subject is not None:
        return context.record(subject, "erase")
    require_whole_store(context.caller, "erase")
    return context.store.reference()


def matching_documents(context: Context, record: Record, document: str) -> list[str]:
    if not isinstance(document, str) or not document.strip() or "\0" in document:
        raise InputError("Name the document by its id, or by the source or file that was ingested.")
    if record.fingerprint(document) is not None:
        return [document]
    parts: list[tuple[str, IndexedContent | HeldContent]] = [
        (stored.id, stored.content) for stored in record.documents()
    ]
    parts += [(content["id"], content) for content in record.held_or_damaged().values() if content]
    sources = {
        source_hash(each, origin)
        for each in (record, *record.merged())
        for origin in (document, os.path.realpath(document))
    }
    sources.add(document)  # The key by which a listing names the file.
    if not any(content.get("source") in sources for _, content in parts):
        sources = _source_named(context, record, [content for _, content in parts], document)
    return sorted({id for id, content in parts if content.get("source") in sources})


def _source_named(
    context: Context, record: Record, contents: list[IndexedContent | HeldContent], name: str
) -> set[str]:
    """Finds a source by the file name that an export or a search shows, since the file may have moved."""
    if os.path.exists(name):  # noqa: PTH110 - It never raises.
        contents = []  # The name is that file's, and must not lead to a namesake from another folder.
    table = context.aliases(record, record.aliases())
    shown = [(content.get("source"), content.get("metadata", {})) for content in contents]
    shown += [
        (one.content.get("source"), metadata_as_written(one, table)) for one in record.documents() if contents
    ]
    sources = {source for source, metadata in shown if source and name == str(metadata.get("source"))}
    if not sources:
        raise NotFoundError("This record has no document of that id or source. `paravent export` lists them.")
    if len(sources) > 1:
        raise InputError(f"{len(sources)} files of this record bear that name. Give the path, or an id.")
    return sources


def _aliases_of_no_other(context: Context, record: Record, ids: list[str]) -> list[str]:
    # The whole mapping, not only this version's aliases: earlier and held versions left theirs too.
    table = context.aliases(record, record.aliases())
    unused = {*table.mapping(), *table.spelling_names()}
    in_use: set[str] = set()
    going = set(ids)
    try:
        documents = record.documents()
    except IntegrityError:  # Erasing is how one gets rid of a damaged document.
        documents = [stored for id in record.document_ids() if id not in going and (stored := record.get(id))]
    for stored in documents:
        (unused if stored.id in going else in_use).update(names_used(stored))
    return sorted(unused - in_use)


def _count_aliases(names: list[str]) -> int:
    return sum("/" not in name for name in names)  # The others are spellings.
