"""Measures k-anonymity, l-diversity and t-closeness, counted in people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paravent.evidence.tables.table import Column

_DENSE = 8  # Up to this many possible keys per row, counting them beats sorting them.


def refine(groups: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Splits each group by its codes, and numbers the parts from 0."""
    keys = groups * (int(codes.max()) + 1) + codes
    if keys.max() > _DENSE * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    present = np.zeros(int(keys.max()) + 1, bool)
    present[keys] = True
    numbers: np.ndarray = (np.cumsum(present, dtype=np.int32) - 1)[keys].astype(np.int64)
    return numbers


def keys_of(columns: Sequence[Column], rows: int) -> np.ndarray:
    """Gives one number to each combination of values. They are renumbered only when they would overflow."""
    keys, possible = np.zeros(rows, np.int64), 1
    for column in columns:
        if possible * len(column.values) >= 2**62:
            keys, possible = np.unique(keys, return_inverse=True)[1], rows
        keys, possible = keys * len(column.values) + column.codes, possible * len(column.values)
    return keys


def classes_of(columns: Sequence[Column], rows: int) -> np.ndarray:
    return refine(np.zeros(rows, np.int64), keys_of(columns, rows))


class RowOwners:
    """Says whose each row is. A row with no person is counted as a person of its own."""

    def __init__(self, rows: int, column: Column | None = None) -> None:
        self.codes = np.arange(rows)
        if column:
            self.codes = np.where(column.filled(), column.codes, len(column.values) + self.codes)
        rows_each = np.bincount(self.codes)
        self.count = int(np.count_nonzero(rows_each))
        self._has_others = rows_each[self.codes] > 1

    def once_each(self, groups: np.ndarray) -> np.ndarray:
        """Marks one row for each person in each group."""
        first = ~self._has_others
        if len(repeated := np.flatnonzero(self._has_others)):
            keys = groups[repeated] * (int(self.codes.max()) + 1) + self.codes[repeated]
            first[repeated[np.unique(keys, return_index=True)[1]]] = True
        return first

    def sizes(self, groups: np.ndarray) -> np.ndarray:
        return np.bincount(groups if self.count == len(groups) else groups[self.once_each(groups)])

    def among(self, rows: np.ndarray) -> int:
        return int(np.count_nonzero(np.bincount(self.codes[rows])))

    def risks(self, row_risks: np.ndarray) -> np.ndarray:
        """Gives each person the risk of their most exposed row."""
        if self.count == len(row_risks):
            return row_risks
        highest = np.zeros(int(self.codes.max()) + 1)
        np.maximum.at(highest, self.codes, row_risks)
        return highest[highest > 0]

    def with_a_history_of_their_own(self, groups: np.ndarray) -> int:
        """Counts those whose set of classes nobody else has.

        Sets are compared by a sum of random 64-bit marks."""
        marks = np.random.default_rng(0).integers(2**64, size=int(groups.max()) + 1, dtype=np.uint64)
        first = self.once_each(groups)
        sums = np.zeros(int(self.codes.max()) + 1, np.uint64)
        np.add.at(sums, self.codes[first], marks[groups[first]])
        return int((np.unique(sums[sums > 0], return_counts=True)[1] == 1).sum())


@dataclass(frozen=True)
class Diversity:
    l: int  # noqa: E741 - its name in the field
    t: float
    uniform_classes: int
    people_exposed: int


def diversity(groups: np.ndarray, sensitive: Column, people: RowOwners, *, numeric: bool) -> Diversity | None:
    """Measures a sensitive column's diversity in each class.

    Empty cells are left out: they would make {cancer, empty} look diverse. Returns None if all are empty."""
    filled = sensitive.filled()
    if not filled.any():
        return None
    values = _ranks(sensitive)[sensitive.codes] if numeric else sensitive.codes
    rows = filled & people.once_each(refine(groups, values)) if people.count < len(groups) else filled
    width = int(values.max()) + 1
    pairs, counts = np.unique(groups[rows] * width + values[rows], return_counts=True)
    classes, value = np.divmod(pairs, width)
    starts = np.flatnonzero(np.diff(classes, prepend=-1))

    members = people.sizes(np.where(filled, groups, groups.max() + 1))[classes[starts]]
    # One person with three diagnoses brings no diversity.
    distinct = np.minimum(np.diff(starts, append=len(pairs)), members)
    uniform = classes[starts][np.maximum.reduceat(counts, starts) == members]
    distances = (_ordered_distances if numeric else _equal_distances)(value, counts, starts)
    exposed = people.among(filled & np.isin(groups, uniform, kind="table"))
    return Diversity(int(distinct.min()), float(distances.max()), len(uniform), exposed)


def _ranks(column: Column) -> np.ndarray:
    """Ranks the values. The empty one comes last, where it takes no rank from the others."""
    return np.argsort(np.argsort([float(value) if value else np.inf for value in column.values]))


def _equal_distances(value: np.ndarray, counts: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Returns the total variation between each class and the table: the sum of the class's excesses."""
    overall = np.bincount(value, counts) / counts.sum()
    totals = np.repeat(np.add.reduceat(counts, starts), np.diff(starts, append=len(counts)))
    return np.add.reduceat(np.maximum(counts / totals - overall[value], 0), starts)


def _ordered_distances(rank: np.ndarray, counts: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Returns the earth mover's distance over ranks.

    A class's cumulative share is flat between two of its values, so each stretch is summed at once, and the
    cost does not grow with classes times values."""
    overall = np.cumsum(np.bincount(rank, counts)) / counts.sum()
    area = np.concatenate([[0], np.cumsum(overall)])
    lengths = np.diff(starts, append=len(counts))
    running = np.cumsum(counts)
    share = (running - np.repeat((running - counts)[starts], lengths)) / np.repeat(
        np.add.reduceat(counts, starts), lengths
    )
    end = np.roll(rank, -1)
    end[starts + lengths - 1] = len(overall)
    crossing = np.clip(np.searchsorted(overall, share), rank, end)
    stretches = share * (2 * crossing - rank - end) + area[rank] + area[end] - 2 * area[crossing]
    distances: np.ndarray = (area[rank[starts]] + np.add.reduceat(stretches, starts)) / max(
        len(overall) - 1, 1
    )
    return distances
