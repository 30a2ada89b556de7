"""Searching and exporting the audit log."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, field, fields
from datetime import UTC, date, datetime, time

from paravent.audit.log import Entry, Selection
from paravent.deadline import checkpoint
from paravent.errors import InputError, IntegrityError
from paravent.services.context import Context, require_whole_store
from paravent.store import Record

MAX_ENTRIES = 1000


@dataclass(frozen=True, repr=False)
class AuditQuery:
    """Filters the log. A date is a whole day in UTC, and both ends are included. The action "review" also
    matches "review.show". An erased subject cannot be asked for: their entries are nobody's now."""

    since: date | None = None
    until: date | None = None
    action: str | None = None
    operator: str | None = None
    subject: str | None = None


@dataclass(frozen=True)
class AuditLine:
    """Describes an entry. Only a caller who may also find subjects gets its `subject` and its `reason`."""

    sequence: int
    time: str
    actor: str
    action: str
    tag: str | None  # The record's random tag.
    receipt: str | None
    subject: str | None = field(repr=False)
    reason: str | None = field(repr=False)


@dataclass(frozen=True)
class AuditPage:
    entries: list[AuditLine]
    next: int | None  # The `before` of the following page, if there is one.


def search_audit(context: Context, query: AuditQuery, limit: int, before: int | None = None) -> AuditPage:
    """Returns the newest entries that match, among those whose sequence is under `before`."""
    selection = _selection(context, query)
    if not 1 <= limit <= MAX_ENTRIES:
        raise InputError(f"A page holds 1 to {MAX_ENTRIES:,} entries. Export the log to get more at once.")
    return _page(context, selection, limit, before)


def export_audit(context: Context, query: AuditQuery) -> Iterator[Sequence[str]]:
    """Returns a header, then a row for each entry that matches, newest first. The export is audited."""
    selection, before = _selection(context, query), context.store.audit.head().sequence + 1
    context.log("audit.export", filters=[one.name for one in fields(query) if getattr(query, one.name)])
    return _rows(context, selection, before)


def audit_actions(context: Context) -> dict[str, int]:
    """Counts the entries of each action."""
    require_whole_store(context.caller, "audit")
    return dict(sorted(context.store.audit.counts().items()))


def _rows(context: Context, selection: Selection, before: int | None) -> Iterator[Sequence[str]]:
    yield [one.name for one in fields(AuditLine)]
    while before:
        checkpoint()
        page = _page(context, selection, MAX_ENTRIES, before)
        yield from (["" if cell is None else str(cell) for cell in astuple(line)] for line in page.entries)
        before = page.next


def _selection(context: Context, query: AuditQuery) -> Selection:
    require_whole_store(context.caller, "audit")
    since, until = _moment(query.since, time.min), _moment(query.until, time.max)
    if since and until and since > until:
        raise InputError("The period ends before it starts. Swap its two dates.")
    tags = None
    if query.subject is not None:
        record = context.record(query.subject, "audit")
        tags = [each.tag for each in (record, *record.merged())]
    return Selection(since, until, (query.action or "").strip(), (query.operator or "").strip(), tags)


def _moment(given: date | None, of_day: time) -> datetime | None:
    if given is None:
        return None
    moment = given if isinstance(given, datetime) else datetime.combine(given, of_day)
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise InputError("A date of the period is out of range. Check its year.") from None


def _page(context: Context, selection: Selection, limit: int, before: int | None) -> AuditPage:
    found = context.store.audit.latest(limit + 1, before, selection)
    entries, records = found[:limit], {}
    if {"find", "erase"} & set(context.caller.permissions):
        tags = list({entry.tag for entry in entries if entry.tag})
        records = {one.tag: (one, context.store.successor(one)) for one in context.store.records_tagged(tags)}
    lines = [_line(entry, *records.get(entry.tag or "", (None, None))) for entry in entries]
    return AuditPage(lines, entries[-1].sequence if found[limit:] else None)


def _line(entry: Entry, record: Record | None, kept: Record | None) -> AuditLine:
    """`kept` is the record that this one has been merged into, or else itself."""
    subject = reason = None
    with suppress(IntegrityError):  # `paravent audit verify` and `paravent doctor` report damage.
        subject = kept.subject.id if kept and kept.subject else None
        if record and not entry.receipt:
            reason = record.key.open_json("audit details", entry.details, entry.action).get("reason")
    return AuditLine(
        entry.sequence, entry.time, entry.actor, entry.action, entry.tag, entry.receipt, subject, reason
    )
