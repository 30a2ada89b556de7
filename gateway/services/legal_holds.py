"""Legal holds, which forbid a subject's erasure and expiry."""

from collections.abc import Iterator

from paravent.errors import InputError, SubjectError
from paravent.services.context import Context
from paravent.services.erase import request_for
from paravent.services.reasons import require_reason
from paravent.store.holds import Hold
from paravent.store.schema import RECORDS
from paravent.subject import Subject


def place_legal_hold(context: Context, subject: Subject | str, reason: str) -> Hold:
    record, reason = context.record(subject, "erase"), require_reason(reason)
    hold = Hold(context.caller.name, request_for(context, record, reason).reason)
    context.log("hold.place", record, reason=reason, hold=hold.id)
    context.store.erasures.place_hold(record, hold)
    return hold


def release_legal_hold(
    context: Context, subject: Subject | str, reason: str, hold_id: str | None = None
) -> int:
    """`hold_id` may be left out if there is only one. Returns how many remain."""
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


def legal_holds(context: Context, subject: Subject | str | None = None) -> Iterator[tuple[str, Hold]]:
    """With the id of each one's subject."""
    context.caller.require("erase")
    if subject is None:
        records = context.store.records_where(RECORDS.c.legal_hold.is_not(None))
    else:
        records = iter([context.record(subject, "erase")])
    for record in records:
        if record.subject and context.reaches(record):
            yield from ((record.subject.id, hold) for hold in record.legal_holds())
