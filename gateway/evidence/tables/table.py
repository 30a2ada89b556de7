"""Holds a table in columns. Each distinct cell is held once, so the slow steps run once per value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle, islice
from operator import getitem, itemgetter

import numpy as np

from paravent.errors import InputError
from paravent.normalise import folded_words

MAX_ROWS = 20_000_000


@dataclass(frozen=True, repr=False)
class Column:
    """Holds a column whose row `i` is `values[codes[i]]`. Every value is in some row."""

    codes: np.ndarray
    values: Sequence[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(numbers.__getitem__, cells), np.int64), list(numbers))

    def renamed(self, values: Sequence[str]) -> "Column":
        """Gives each value a new one. Those that become equal are merged."""
        merged = Column.of(values)
        return Column(merged.codes[self.codes], merged.values)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    def filled(self) -> np.ndarray:
        if "" not in self.values:
            return np.ones(len(self.codes), bool)
        filled: np.ndarray = self.codes != self.values.index("")
        return filled

    def cells(self) -> list[str]:
        cells: list[str] = np.array(self.values, dtype=object)[self.codes].tolist()
        return cells


def read_columns(rows: Iterable[Sequence[str]], places: Iterable[int]) -> dict[int, Column]:
    """Reads the columns in one pass that runs no Python for a cell, and holds no row."""
    numbers: dict[int, defaultdict[str, int]] = {place: defaultdict(count().__next__) for place in places}
    if not numbers:
        return {}
    picked = map(itemgetter(*numbers), islice(rows, MAX_ROWS + 1))
    cells = chain.from_iterable(picked) if len(numbers) > 1 else picked
    codes = np.fromiter(map(getitem, cycle(numbers.values()), cells), np.int32).reshape(-1, len(numbers))
    if len(codes) > MAX_ROWS:
        raise InputError(f"The table has more than {MAX_ROWS:,} rows. Split it by year or by site.")
    if not len(codes):
        raise InputError("The table has a header and no row, so nothing can be measured. Check the file.")
    return {
        place: Column(own.astype(np.int64), list(number))
        for own, (place, number) in zip(codes.T, numbers.items(), strict=True)
    }


def place_of(name: str, header: Sequence[str]) -> int:
    """Finds the column of this exact name, or else the only one that differs by case, accents or
    punctuation."""
    exact = [place for place, title in enumerate(header) if title.strip() == name.strip()]
    alike = exact or [
        place for place, title in enumerate(header) if folded_words(title) == folded_words(name)
    ]
    if len(alike) > 1:
        raise InputError(f'{len(alike)} columns are named "{name}". Rename one of them.')
    if not alike:
        # The titles are not listed: in a file without a header they would be someone's data.
        raise InputError(
            f'None of the table\'s {len(header)} columns is named "{name}". Check it against the header row.'
        )
    return alike[0]
