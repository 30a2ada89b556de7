"""What became of each document of an ingest."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, get_args

from paravent.cause import Cause
from paravent.errors import BlockedError, ParaventError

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
