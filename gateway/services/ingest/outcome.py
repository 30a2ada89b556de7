"""What became of each document or file of an ingest."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, get_args

from paravent.cause import Cause, Note
from paravent.errors import BlockedError, ParaventError
from paravent.services.ingest.stale import StaleParts

Status = Literal["indexed", "unchanged", "quarantined", "rejected"]


@dataclass(frozen=True)
class Outcome:
    position: int  # Among the documents given, from 0.
    status: Status
    id: str | None = field(default=None, repr=False)
    reason: Cause | None = None
    report: dict[str, Any] | None = field(default=None, repr=False)
    blocked: bool = False  # Rejected by the policy, not for being unusable.

    @property
    def code(self) -> str | None:
        """Gives the stable code of the reason."""
        return self.reason.code if self.reason else None

    @classmethod
    def rejection(cls, position: int, error: ParaventError, id: str | None = None) -> "Outcome":
        return cls(position, "rejected", id, Cause.of(error), blocked=isinstance(error, BlockedError))


@dataclass(frozen=True, repr=False)
class IngestReport:
    """Holds one outcome for each document and each of its subjects, in the order given."""

    outcomes: list[Outcome]
    removed: int = 0  # Parts that an earlier version of a source had, and this one has not.
    kept_under_legal_hold: int = 0  # Such parts, where they may not be removed.

    @property
    def indexed(self) -> int:
        return self._count("indexed")

    @property
    def unchanged(self) -> int:
        return self._count("unchanged")

    @property
    def quarantined(self) -> int:
        return self._count("quarantined")

    @property
    def rejected(self) -> int:
        return self._count("rejected")

    def __repr__(self) -> str:
        stale = filter(partial(getattr, self), ("removed", "kept_under_legal_hold"))
        counts = (f"{name}={getattr(self, name)}" for name in (*get_args(Status), *stale))
        return f"IngestReport({', '.join(counts)})"

    def _count(self, status: Status) -> int:
        return len({outcome.position for outcome in self.outcomes if outcome.status == status})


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
    notes: list[Note] = field(default_factory=list)
    removed: int = 0
    earlier_rows_kept: int = 0
    read_parts: int = 0
    total_parts: int | None = None  # Its pages or rows, once they have been counted.

    @property
    def code(self) -> str | None:
        return self.reason.code if self.reason else None

    def count(self, outcome: Outcome, place: str = "") -> None:
        status = outcome.status
        self.parts[status] += 1
        if status == "unchanged" and outcome.reason and outcome.reason not in self.notes:
            self.notes.append(Note(outcome.reason.code, outcome.reason))
        if _WORST_FIRST.index(status) < _WORST_FIRST.index(self.status):
            self.status, self.blocked = status, outcome.blocked
            self.reason = outcome.reason.at(place) if outcome.reason and place else outcome.reason

    def replaced(self, stale: StaleParts, kept: int) -> None:
        self.removed, self.earlier_rows_kept = stale.removed, kept
        counts = {
            Note("earlier_parts_removed", "Parts of its earlier version removed"): stale.removed,
            Note(
                "earlier_parts_on_hold", "Parts of its earlier version kept under a legal hold"
            ): stale.under_legal_hold,
            Note(
                "earlier_rows_kept",
                "Rows kept from an earlier export of this name, which this one does not have",
            ): kept,
        }
        self.notes += (fate.counting(count) for fate, count in counts.items() if count)
        self.notes += stale.notes
        if stale.removed and self.status == "unchanged":
            self.status = "indexed"

    def belongs_to(self, subject_id: str) -> None:
        if len(self.subjects) < _SUBJECTS_LISTED and subject_id not in self.subjects:
            self.subjects.append(subject_id)
