"""The unsealed vectors of many records, kept in int8 within a bound."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

_LIMIT_BYTES = 640 * 2**20


class RecordVectors(NamedTuple):
    tag: str
    version: str
    documents: tuple[tuple[str, int], ...]  # The row id of each, and its number of chunks.
    scales: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, tag: str, version: str, opened: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> Self:
        """`opened` has the scales and the rows of each document."""
        filled = {row_id: pair for row_id, pair in opened.items() if len(pair[0])}
        if not filled:
            return cls(tag, version, (), np.empty(0), np.empty(0))
        scales, rows = zip(*filled.values(), strict=True)
        documents = tuple(zip(filled, map(len, scales), strict=True))
        return cls(tag, version, documents, np.concatenate(scales), np.concatenate(rows))

    @property
    def size(self) -> int:
        return 600 + 150 * len(self.documents) + self.scales.nbytes + self.rows.nbytes

    def locate(self, row: int) -> tuple[str, int]:
        for row_id, chunks in self.documents:
            if row < chunks:
                return row_id, row
            row -= chunks
        raise IndexError(row)


class VectorCache:
    """Once full it takes no more: if the newest pushed out the oldest, a repeated scan would never hit."""

    def __init__(self, limit: int = _LIMIT_BYTES) -> None:
        self.limit = limit
        self.size = 0
        self._records: dict[str, RecordVectors] = {}
        self._lock = threading.Lock()

    def __contains__(self, tag: str) -> bool:
        return tag in self._records

    def split(self, versions: Mapping[str, str]) -> tuple[list[RecordVectors], list[str]]:
        """Those that are here in this version, and the tags of the others."""
        cached, missing = [], []
        for tag, version in versions.items():
            record = self._records.get(tag)
            if record and record.version == version:
                cached.append(record)
            else:
                missing.append(tag)
        return cached, missing

    def keep(self, records: Iterable[RecordVectors]) -> None:
        with self._lock:
            for record in records:
                self._remove(record.tag)
                if self.size + record.size <= self.limit:
                    self._records[record.tag] = record
                    self.size += record.size

    def keep_only(self, current: Callable[[Sequence[str]], Iterable[Mapping[str, str]]]) -> None:
        """`current` gives the versions of those tags that still exist. If it fails, nothing is kept."""
        with self._lock:
            tags = list(self._records)
        stale = set(tags)
        try:
            for versions in current(tags):
                stale.difference_update(record.tag for record in self.split(versions)[0])
        finally:
            for tag in stale:
                self.drop(tag)

    def drop(self, tag: str) -> None:
        with self._lock:
            self._remove(tag)

    def clear(self) -> None:
        with self._lock:
            self._records.clear()
            self.size = 0

    def _remove(self, tag: str) -> None:
        if removed := self._records.pop(tag, None):
            self.size -= removed.size
