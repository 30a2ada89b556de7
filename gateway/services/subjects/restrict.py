"""Restriction and objection (art. 18, 21). `Record.require_unrestricted` is what enforces them."""

from paravent.errors import SubjectError
from paravent.services.context import Context
from paravent.services.erase.erase import request_for
from paravent.services.reasons import require_reason
from paravent.services.subjects.merge import resume_merges
from paravent.store import Hold
from paravent.subject import Subject


def restrict_subject(context: Context, subject: Subject | str, reason: str, *, lift: bool = False) -> None:
    """Stops a record from being searched or sent or, with `lift`, allows that again."""
    resume_merges(context)  # Or the duplicate would go on being searched.
    record, reason = context.record(subject, "erase"), require_reason(reason)
    if not lift:
        context.log("subject.restrict", record, reason=reason)
        restriction = Hold(context.caller.name, request_for(context, record, reason).reason)
        context.store.erasures.restrict(record, restriction)
    elif record.is_restricted():
        context.log("subject.unrestrict", record, reason=reason)
        context.store.erasures.lift_restrictions(record)
    else:
        raise SubjectError("This subject's record is not restricted. Check the id.", code="not_restricted")
