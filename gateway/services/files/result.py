"""What became of one file."""

from collections import Counter
from dataclasses import dataclass, field

from paravent.cause import Cause
from paravent.services.ingest.outcome import Outcome, Status
from paravent.services.ingest.stale import StaleParts

_WORST_FIRST: tuple[Status, ...] = ("rejected", "quarantined", "indexed", "unchanged")
_SUBJECTS_LISTED = 20


@dataclass
class FileResult:
    """Takes the status of its worst part. `reason` and `notes` name no one, not even the file."""

    name: str = field(repr=False)
    status: Status = "unchanged"
    reason: Cause | None = None
    subjects: list[str] = field(default_factory=list, repr=False)  # The first few, for a table.
    blocked: bool = False
    parts: Counter[Status] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    removed: int = 0
    earlier_rows_kept: int = 0

    @property
    def code(self) -> str | None:
        return self.reason.code if self.reason else None

    def count(self, outcome: Outcome, place: str = "") -> None:
        status = outcome.status
        self.parts[status] += 1
        if _WORST_FIRST.index(status) < _WORST_FIRST.index(self.status):
            self.status, self.blocked = status, outcome.blocked
            self.reason = outcome.reason.at(place) if outcome.reason and place else outcome.reason

    def replaced(self, stale: StaleParts, kept: int) -> None:
        self.removed, self.earlier_rows_kept = stale.removed, kept
        counts = {
            "Parts of its earlier version removed": stale.removed,
            "Parts of its earlier version kept under a legal hold": stale.under_legal_hold,
            "Rows kept from an earlier export of this name, which this one does not have": kept,
        }
        self.notes += (f"{fate}: {count}." for fate, count in counts.items() if count)
        if stale.removed and self.status == "unchanged":
            self.status = "indexed"

    def belongs_to(self, subject_id: str) -> None:
        if len(self.subjects) < _SUBJECTS_LISTED and subject_id not in self.subjects:
            self.subjects.append(subject_id)
