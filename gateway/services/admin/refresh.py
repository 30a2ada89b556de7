"""Applying today's policy and detectors to what is stored, without the sources."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from paravent.deadline import checkpoint
from paravent.errors import BlockedError, InputError, IntegrityError, UnknownSubjectError
from paravent.services.admin.doctor import is_behind
from paravent.services.audited import audited_first
from paravent.services.context import Context, require_whole_store
from paravent.services.ingest.pipeline import scope_of, with_aliases
from paravent.services.ingest.stored_text import Redone, Rewriting
from paravent.store import Record, StaleAliasesError, StoredDocument, SupersededError
from paravent.transform.aliases import AliasTable
from paravent.transform.chunks import cut_and_embed

_BATCH = 64
_STEP_REWRITTEN, _STEP_SEEN = 100, 5000
_Result = Literal["refreshed", "current", "blocked", "overtaken", "damaged_records"]


@dataclass
class Refresh:
    """Counts the documents of a refresh."""

    refreshed: int = 0
    current: int = 0
    blocked: int = 0  # Today's policy refuses them. They are still stored as they were.
    overtaken: int = 0  # Replaced or erased meanwhile, and left alone.
    damaged_records: int = 0


def refresh(context: Context, on_document: Callable[[], object] | None = None) -> Refresh:
    """Rewrites each document that is behind. Running it again goes on where it stopped.

    Retention clocks do not start again. Held documents are left: a release reads them afresh.
    """
    counts = Refresh()
    for _ in _walk(context, counts, "", on_document):
        pass
    return counts


def refresh_step(context: Context, after: str = "") -> tuple[Refresh, str | None]:
    """Refreshes as many records as one request can wait for. Returns where to go on, or None at the end."""
    counts = Refresh()
    for tag in _walk(context, counts, after, None):
        if counts.refreshed >= _STEP_REWRITTEN or sum(vars(counts).values()) >= _STEP_SEEN:
            return counts, tag
    return counts, None


def _walk(
    context: Context, counts: Refresh, after: str, on_document: Callable[[], object] | None
) -> Iterator[str]:
    """Yields each record's tag once its documents are done and counted."""
    require_whole_store(context.caller, "ingest")
    context.log("store.refresh")
    for record in context.store.records_after(after):
        for result in _record(context, record):
            checkpoint()
            setattr(counts, result, getattr(counts, result) + 1)
            if on_document:
                on_document()
        yield record.tag


def _record(context: Context, record: Record) -> Iterator[_Result]:
    method = context.models.pseudonymiser.detector.method
    try:
        behind = []
        for document in record.documents():
            if is_behind(document.content, context.policy, method.split(" + ")):
                behind.append(document.id)
            else:
                yield "current"
        releases = context.store.history(record, "review.release") if behind else []
        reviewed = {event["details"].get("document") for event in releases}
        for start in range(0, len(behind), _BATCH):
            yield from _batch(context, record, behind[start : start + _BATCH], reviewed)
    except UnknownSubjectError:  # Erased meanwhile.
        return
    except IntegrityError:
        yield "damaged_records"


class _RefusedError(Exception):
    """The table may hold values of a document that stays as it was, and must not be saved."""


def _batch(context: Context, record: Record, ids: Sequence[str], reviewed: set[str]) -> Iterator[_Result]:
    # The fingerprint first: a version that comes after it is then never overwritten.
    fingerprints = {each: record.fingerprint(each, indexed=True) for each in ids}
    documents = [document for each in ids if fingerprints[each] and (document := record.get(each))]
    for _ in range(len(ids) - len(documents)):
        yield "overtaken"
    refused: set[StoredDocument] = set()
    while True:
        wanted = [document for document in documents if document not in refused]
        try:
            redone, era = with_aliases(
                context, record, partial(_redo, context, record, wanted, reviewed, refused)
            )
            break
        except _RefusedError:
            continue
    for document in refused:
        context.log("refresh.blocked", record, document=document.id)
        yield "blocked"

    changed = [new.text for old, new in zip(wanted, redone, strict=True) if new.text != "".join(old.chunks)]
    embedded = cut_and_embed(changed, context.models.embedder) if changed else iter(())
    for old, new in zip(wanted, redone, strict=True):
        chunks, vectors = (old.chunks, old.vectors) if new.text == "".join(old.chunks) else next(embedded)
        document, before = StoredDocument(old.id, chunks, vectors, new.content), fingerprints[old.id]
        # Another one, so that its source is read again whichever policy it next comes under.
        fingerprint = record.digest("refreshed", before or "")
        try:
            # A reviewer's amendment keeps the fingerprint, so the text is compared too.
            if (current := record.get(old.id)) is None or current.content != old.content:
                yield "overtaken"
                continue
            with audited_first(context, "refresh", record, report=new.content["report"]):
                record.put(document, fingerprint, new.mentions, inherit=True, era=era, replaces=before)
        except (SupersededError, StaleAliasesError):
            yield "overtaken"
        else:
            yield "refreshed"


def _redo(
    context: Context,
    record: Record,
    documents: Sequence[StoredDocument],
    reviewed: set[str],
    refused: set[StoredDocument],
    table: AliasTable,
) -> list[Redone]:
    rewriting, redone = Rewriting(context.models.pseudonymiser, scope_of(record, table)), []
    for document in documents:
        try:
            was_reviewed = document.content["report"].get("document") in reviewed
            redone.append(rewriting.redo(document, was_reviewed=was_reviewed))
        except (BlockedError, InputError):
            refused.add(document)
    if len(redone) < len(documents):
        raise _RefusedError
    return redone
