"""The one removal of what an earlier version of a source had, and the new one has not."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from paravent.cause import Note
from paravent.errors import LegalHoldError, UnknownSubjectError
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.store import Record, require_no_hold


@dataclass
class StaleParts:
    """Removes them, audits each one, and keeps the counts for the report."""

    removed: int = 0
    under_legal_hold: int = 0
    notes: list[Note] = field(default_factory=list)  # What else could not be done once all was stored.
    action: str = "ingest.replaced"  # In the audit log.

    def remove(self, context: Context, parts: Iterable[tuple[Record, str]]) -> None:
        for record, part in parts:
            try:
                if record.fingerprint(part) is not None:
                    require_no_hold(record.legal_holds())
                    with audited_first(context, self.action, record):
                        self.removed += record.delete(part) and not record.is_unassigned
            except LegalHoldError:
                self.under_legal_hold += 1
            except UnknownSubjectError:
                pass  # Erased meanwhile.
