"""Retention: the mapping and the records each end a set time after their last document."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from paravent.audit.notice import Notice
from paravent.audit.receipt import Receipt
from paravent.errors import InputError, IntegrityError, LegalHoldError, SubjectError, UnknownSubjectError
from paravent.services.context import Context, require_whole_store
from paravent.services.erase.erase import (
    begin_erasure,
    new_request,
    readable_mapping,
    released_from,
    request_for,
)
from paravent.services.erase.mentions import find_traces
from paravent.services.erase.recipients import notices
from paravent.services.reasons import require_reason
from paravent.store import Hold, Record, Request, require_no_hold
from paravent.subject import Subject

_DAY = 86_400


@dataclass
class Expiry:
    records: int = 0
    ways_back: int = 0
    unassigned_documents: int = 0
    under_legal_hold: int = 0
    damaged: int = 0  # Records that are due, and whose key, identity or holds do not open.
    receipts: list[Receipt] = field(default_factory=list)


def expire(
    context: Context, *, dry_run: bool = False, save_notices: Callable[[list[Notice]], object] | None = None
) -> Expiry:
    """Erases what is due. An expired subject may come again: no hash of their id is kept.

    `save_notices` gets each record's as soon as it is erased, since a later failure would lose them."""
    require_whole_store(context.caller, "erase")
    store, result = context.store, Expiry()
    seen: set[str] = set()
    begun: list[str] = []
    for counter, count, record, begin in _due(context):
        if record.tag in seen:
            continue
        seen.add(record.tag)
        try:
            require_no_hold(record.legal_holds())
            if not dry_run:
                to_send = notices(context, record, None) if counter == "records" else []
                if (receipt_id := begin()) is None:  # Written to just now.
                    continue
                begun.append(receipt_id)
                if save_notices:
                    save_notices(to_send)
            setattr(result, counter, getattr(result, counter) + count)
        except LegalHoldError:
            result.under_legal_hold += 1
        except IntegrityError:
            result.damaged += 1
        except UnknownSubjectError:
            continue
    store.receipts.complete()  # One purge for many.
    if not dry_run:
        store.receipts.sweep()
    # Tied to no id: there is no requester to keep the salt, and beside the receipt it would give the id away.
    result.receipts = [store.receipts.issue(receipt_id) for receipt_id in begun]
    return result


def _due(context: Context) -> Iterator[tuple[str, int, Record, Callable[[], str | None]]]:
    """Yields what is due: the field of Expiry that counts it, by how much, its record, and how to begin."""
    store, retention, now = context.store, context.policy.retention, time.time()

    def request(days: int) -> Request:
        reason = f'retention of {days} days, policy "{context.policy.name}"'
        return replace(new_request(context, reason), unless_written_after=now - days * _DAY)

    if days := retention.records_days:
        for record in store.idle_subjects(now - days * _DAY):
            yield "records", 1, record, partial(_end_record, context, record, request(days))
    if days := retention.way_back_days:
        for record in store.idle_mappings(now - days * _DAY):
            yield "ways_back", 1, record, partial(_end_mapping, context, record, request(days))
    days = min(filter(None, (retention.records_days, retention.way_back_days)), default=0)
    if days and (digests := store.idle_unassigned(now - days * _DAY)):
        record, dated_apart = store.unassigned(), replace(request(days), unless_written_after=None)
        begin = partial(store.erasures.documents_by_digest, record, digests, dated_apart)
        yield "unassigned_documents", len(digests), record, begin


def _end_record(context: Context, record: Record, request: Request) -> str | None:
    return begin_erasure(context, record, request, find_traces(context, record, remove=False), remember=False)


def _end_mapping(context: Context, record: Record, request: Request) -> str | None:
    request = replace(
        request,
        forget={record.tag: None},
        destroyed={"aliases": len(readable_mapping(context, record))},
        released=released_from(context, record),
    )
    return context.store.erasures.mapping(record, request)


def place_legal_hold(context: Context, subject: Subject | str, reason: str) -> Hold:
    record, reason = context.record(subject, "erase"), require_reason(reason)
    hold = Hold(context.caller.name, request_for(context, record, reason).reason)
    context.log("hold.place", record, reason=reason, hold=hold.id)
    context.store.erasures.place_hold(record, hold)
    return hold


def release_legal_hold(
    context: Context, subject: Subject | str, reason: str, hold_id: str | None = None
) -> int:
    """Releases a hold, whose id may be left out if there is only one. Returns how many remain."""
    record, reason = context.record(subject, "erase"), require_reason(reason)
    holds = record.legal_holds()
    if not holds:
        raise SubjectError("This subject is under no legal hold. Check the id.")
    chosen = [hold.id for hold in holds if hold_id is None or hold.id == hold_id.strip().lower()]
    if len(chosen) != 1:
        raise InputError(
            f"Give the id of the hold to release, one of: {', '.join(hold.id for hold in holds)}. "
            "`paravent hold list` shows their reasons."
        )
    context.log("hold.release", record, reason=reason, hold=chosen[0])
    return context.store.erasures.release_hold(record, chosen[0])


def legal_holds(context: Context, subject: Subject | str | None = None) -> list[tuple[str, Hold]]:
    """Lists the holds in force, oldest first, each with the id of its subject."""
    context.caller.require("erase")
    records = context.store.records_on_legal_hold() if subject is None else [context.record(subject, "erase")]
    reached = (record for record in records if context.reaches(record) and record.subject)
    holds = [(record.identity.id, hold) for record in reached for hold in record.legal_holds()]
    return sorted(holds, key=lambda pair: pair[1].time)
