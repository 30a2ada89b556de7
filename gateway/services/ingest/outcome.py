"""What became of each document of an ingest."""

from dataclasses import dataclass, field
from typing import Any, Literal

Status = Literal["indexed", "unchanged", "quarantined", "rejected"]


@dataclass(frozen=True)
class Outcome:
    position: int  # Among the documents given, from 0.
    status: Status
    id: str | None = field(default=None, repr=False)
    reason: str | None = None
    report: dict[str, Any] | None = field(default=None, repr=False)
    blocked: bool = False  # Rejected by the policy, not for being unusable.


@dataclass(frozen=True, repr=False)
class IngestReport:
    """One outcome for each document and each of its subjects, in the order given."""

    outcomes: list[Outcome]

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
        return (
            f"IngestReport(indexed={self.indexed}, unchanged={self.unchanged}, "
            f"quarantined={self.quarantined}, rejected={self.rejected})"
        )

    def _count(self, status: Status) -> int:
        return len({outcome.position for outcome in self.outcomes if outcome.status == status})
