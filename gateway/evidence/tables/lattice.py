"""Chooses one level for each column: the choice that reaches k and loses least."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paravent.evidence.tables.hierarchies import Levels
from paravent.evidence.tables.measures import RowOwners, refine
from paravent.evidence.tables.table import Column

MAX_TRIALS = 20_000


@dataclass(frozen=True, repr=False)
class Level:
    """Holds one way to write a column.

    `losses` has, for each row, the share of the column's other values that its label also covers."""

    name: str
    column: Column
    losses: np.ndarray

    @classmethod
    def all_of(cls, column: Column, levels: Levels) -> list["Level"]:
        made = []
        for name, labels in levels.items():
            merged = Column.of(labels)
            covered = (merged.counts()[merged.codes] - 1) / max(len(labels) - 1, 1)
            made.append(cls(name, column.renamed(labels), covered[column.codes]))
        return made


@dataclass(frozen=True, repr=False)
class Choice:
    """Holds one level for each column.

    `loss` is the mean over cells, from 0 to 1. Each cell of a suppressed row counts 1."""

    levels: Sequence[Level]
    kept: np.ndarray
    loss: float


class LatticeSearch:
    """Finds the best choice by branch and bound.

    Fixing one more column only splits classes, so both the rows to suppress and the loss of a partial choice
    are lower bounds for all that complete it."""

    def __init__(
        self, columns: Sequence[Sequence[Level]], people: RowOwners, k: int, may_suppress: int
    ) -> None:
        self._columns, self._people, self._k, self._may_suppress = columns, people, k, may_suppress
        self._trials = 0
        self.best: Choice | None = None
        rows = len(people.codes)
        self._extend([], np.zeros(rows, np.int64), np.zeros(rows))

    @property
    def is_exhaustive(self) -> bool:
        return self._trials < MAX_TRIALS

    def _extend(self, chosen: list[Level], groups: np.ndarray, losses: np.ndarray) -> None:
        width = len(self._columns)
        for level in self._columns[len(chosen)]:
            if self.best and not self.is_exhaustive:
                return
            total = losses + level.losses
            if self.best and total.mean() / width >= self.best.loss:
                continue
            self._trials += 1
            finer = refine(groups, level.column.codes)
            kept = (self._people.sizes(finer) >= self._k)[finer]
            if not kept.any() or len(kept) - np.count_nonzero(kept) > self._may_suppress:
                continue
            loss = float(np.where(kept, total, width).mean()) / width
            if self.best and loss >= self.best.loss:
                continue
            if len(chosen) + 1 == width:
                self.best = Choice([*chosen, level], kept, loss)
            else:
                self._extend([*chosen, level], finer, total)
