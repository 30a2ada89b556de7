"""What became of one file."""

from collections import Counter
from dataclasses import dataclass, field

from paravent.services.ingest.outcome import Outcome, Status

_WORST_FIRST: tuple[Status, ...] = ("rejected", "quarantined", "indexed", "unchanged")
_SUBJECTS_LISTED = 20
EARLIER_ROWS_KEPT = "Rows kept from an earlier export of this name, which this one does not have"


@dataclass
class FileResult:
    """Its status is that of its worst part. `reason` and `notes` name no one, not even the file."""

    name: str = field(repr=False)
    status: Status = "unchanged"
    reason: str | None = None
    subjects: list[str] = field(default_factory=list, repr=False)  # The first few, for a table.
    blocked: bool = False
    parts: Counter[Status] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def count(self, outcome: Outcome, place: str = "") -> None:
        status = outcome.status
        self.parts[status] += 1
        if _WORST_FIRST.index(status) < _WORST_FIRST.index(self.status):
            self.status, self.blocked = status, outcome.blocked
            self.reason = outcome.reason and place + outcome.reason

    def replaced(self, removed: int, on_hold: int, kept: int) -> None:
        counts = {
            "Parts of its earlier version removed": removed,
            "Parts of its earlier version kept under a legal hold": on_hold,
            EARLIER_ROWS_KEPT: kept,
        }
        self.notes += (f"{fate}: {count}." for fate, count in counts.items() if count)
        if removed and self.status == "unchanged":
            self.status = "indexed"

    def belongs_to(self, subject_id: str) -> None:
        if len(self.subjects) < _SUBJECTS_LISTED and subject_id not in self.subjects:
            self.subjects.append(subject_id)
