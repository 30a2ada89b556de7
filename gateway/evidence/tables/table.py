"""A table in columns. Each distinct cell is held once, so the slow steps run once per value."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from operator import itemgetter

import numpy as np

from paravent.errors import InputError
from paravent.normalise import folded_words

MAX_ROWS = 20_000_000
_BATCH = 512  # Rows that stay in the processor's cache, and die before the collector looks at them.


@dataclass(frozen=True, repr=False)
class Column:
    """Row `i` holds `values[codes[i]]`. Every value is in some row."""

    codes: np.ndarray
    values: Sequence[str]

    @classmethod
    def of(cls, cells: Iterable[str]) -> "Column":
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        return cls(np.fromiter(map(numbers.__getitem__, cells), np.int64), list(numbers))

    def renamed(self, values: Sequence[str]) -> "Column":
        """One new value for each old one. Those that become equal are merged."""
        merged = Column.of(values)
        return Column(merged.codes[self.codes], merged.values)

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.values))

    def filled(self) -> np.ndarray:
        if "" not in self.values:
            return np.ones(len(self.codes), bool)
        return self.codes != self.values.index("")

    def cells(self) -> list[str]:
        return np.array(self.values, dtype=object)[self.codes].tolist()


def read_columns(rows: Iterable[Sequence[str]], places: Iterable[int]) -> dict[int, Column]:
    numbers: dict[int, defaultdict[str, int]] = {place: defaultdict(count().__next__) for place in places}
    codes = {place: array("q") for place in numbers}
    stream, total = iter(rows), 0
    while batch := list(islice(stream, _BATCH)):
        if (total := total + len(batch)) > MAX_ROWS:
            raise InputError(f"The table has more than {MAX_ROWS:,} rows. Split it by year or by site.")
        for place, number in numbers.items():
            codes[place].fromlist(list(map(number.__getitem__, map(itemgetter(place), batch))))
    if not total:
        raise InputError("The table has a header and no row, so nothing can be measured. Check the file.")
    return {place: Column(np.frombuffer(codes[place], np.int64), list(numbers[place])) for place in numbers}


def place_of(name: str, header: Sequence[str]) -> int:
    """The exact name, or else the only one that differs by case, accents or punctuation."""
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
