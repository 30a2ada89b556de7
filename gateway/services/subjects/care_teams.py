"""A subject's units, and emergency access. `Context.reaches` is what enforces them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from paravent.errors import InputError, SubjectError
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.reasons import require_reason
from paravent.services.subjects.enrolment import require_own_units
from paravent.store import Directory
from paravent.subject import Subject, as_subject, unit_names


@dataclass(frozen=True)
class EmergencyAccess:
    """Says whose record was opened, so that a mistyped id shows at once, and until when (ISO 8601)."""

    subject: Subject
    until: str


def change_units(
    context: Context,
    subject: Subject | str,
    reason: str,
    *,
    add: Sequence[str] = (),
    remove: Sequence[str] = (),
) -> Subject:
    record, reason = context.record(subject, "erase"), require_reason(reason)
    added, removed = {*unit_names(add)}, {*unit_names(remove)}
    if not (added or removed) or added & removed:
        raise InputError("Give units to add or to remove, and none in both lists.")
    require_own_units(context.caller, added | removed)

    def changed(_: Directory, stored: Subject) -> Subject:
        if not removed <= {*stored.units}:  # A misspelt name would leave the access open, unnoticed.
            raise InputError("The subject is not in a unit that is to be removed. Check its name.")
        return replace(stored, units=[*{*stored.units, *added} - removed])

    with context.store.directory() as directory:
        changed(directory, record.identity)  # A refusal leaves no entry.
    details = {"reason": reason, "added": sorted(added), "removed": sorted(removed)}
    with audited_first(context, "subject.units", record, **details):
        return context.store.correct(record, changed).identity


def open_emergency(context: Context, subject: Subject | str, reason: str) -> EmergencyAccess:
    """Lets the caller read one record for `emergency_minutes`. A restriction still stands."""
    context.caller.require("emergency")
    reason = require_reason(reason)
    try:
        record = context.store.record(as_subject(subject).id)
    except SubjectError:
        context.log("emergency.refused")  # Or this would be a silent way to learn who is a patient.
        raise
    since = datetime.now(UTC).replace(microsecond=0)
    until = (since + timedelta(minutes=context.settings.emergency_minutes)).isoformat()
    context.log(
        "emergency.open",
        record,
        reason=reason,
        operator=context.caller.name,
        since=since.isoformat(),
        until=until,
    )
    return EmergencyAccess(record.identity, until)
