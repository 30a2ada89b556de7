"""Opened documents, and the unsealed vectors of many records, each kept in memory within a bound."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from paravent.errors import ParaventError
from paravent.store.formats import Quantised, StoredDocument

_VECTOR_BYTES = 640 * 2**20
_DOCUMENT_BYTES = 256 * 2**20
_WATCH_SECONDS = 0.5


class RecordVectors(NamedTuple):
    tag: str
    version: str
    documents: tuple[tuple[str, int], ...]  # The row id of each, and its number of chunks.
    scales: NDArray[Any]
    rows: NDArray[Any]

    @classmethod
    def of(cls, tag: str, version: str, opened: Mapping[str, Quantised]) -> Self:
        """Joins the vectors of a record's documents, given by row id."""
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


@dataclass(frozen=True)
class Opened:
    version: str
    by_row: dict[str, StoredDocument]

    @cached_property
    def documents(self) -> list[StoredDocument]:
        return list(self.by_row.values())

    @cached_property
    def size(self) -> int:
        return 1000 + sum(1000 + d.vectors.nbytes + 4 * sum(map(len, d.chunks)) for d in self.documents)


_Kept = TypeVar("_Kept", RecordVectors, Opened)


class _ByTag(Generic[_Kept]):
    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[str, _Kept] = OrderedDict()
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, tag: str) -> bool:
        return tag in self._entries

    def drop(self, tag: str) -> None:
        with self._lock:
            if removed := self._entries.pop(tag, None):
                self.size -= removed.size

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0


class VectorCache(_ByTag[RecordVectors]):
    """Keeps vectors until full. If the newest pushed out the oldest, a repeated scan would never hit."""

    def split(self, versions: Mapping[str, str]) -> tuple[list[RecordVectors], list[str]]:
        """Returns those that are here in this version, and the tags of the others."""
        cached, missing = [], []
        for tag, version in versions.items():
            record = self._entries.get(tag)
            if record and record.version == version:
                cached.append(record)
            else:
                missing.append(tag)
        return cached, missing

    def keep(self, records: Iterable[RecordVectors]) -> None:
        with self._lock:
            for record in records:
                self.drop(record.tag)
                if self.size + record.size <= self.limit:
                    self._entries[record.tag] = record
                    self.size += record.size

    def keep_only(self, current: Callable[[Sequence[str]], Iterable[Mapping[str, str]]]) -> None:
        """Drops all but the versions that `current` gives for the kept tags. If it fails, nothing is kept."""
        with self._lock:
            tags = list(self._entries)
        stale = set(tags)
        try:
            for versions in current(tags):
                stale.difference_update(record.tag for record in self.split(versions)[0])
        finally:
            for tag in stale:
                self.drop(tag)


class Cache(_ByTag[Opened]):
    """Keeps opened documents. It is never a reason to answer: readers check the key store each time.

    It also watches the ledger, so that an idle process lets go of what another has erased.
    """

    def __init__(self, ledger_size: Callable[[], int], limit: int = _DOCUMENT_BYTES) -> None:
        super().__init__(limit)
        self._ledger_size = ledger_size
        self.vectors = VectorCache(_VECTOR_BYTES)
        # Unsealing a cohort again takes long, so the scan puts a finer filter here.
        self.on_erasure: Callable[[], None] = self.vectors.clear
        self.turns: OrderedDict[bytes, Any] = OrderedDict()  # Conversations' findings, under keyed hashes.
        self._watching = False
        self._closed = threading.Event()

    def get(self, tag: str) -> Opened | None:
        with self._lock:
            if tag in self._entries:
                self._entries.move_to_end(tag)
            return self._entries.get(tag)

    def watch(self) -> None:
        with self._lock:
            if not self._watching:
                threading.Thread(target=self._watch, args=(self._ledger_size(),), daemon=True).start()
                self._watching = True

    def keep(self, tag: str, opened: Opened) -> None:
        self.watch()
        with self._lock:
            super().drop(tag)
            self._entries[tag] = opened
            self.size += opened.size
            while self.size > self.limit and len(self._entries) > 1:
                super().drop(next(iter(self._entries)))

    def drop(self, tag: str) -> None:
        self.vectors.drop(tag)
        super().drop(tag)

    def clear(self) -> None:
        self.turns.clear()
        super().clear()

    def close(self) -> None:
        self._closed.set()
        self.vectors.clear()
        self.clear()

    def _watch(self, seen: int) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            try:
                size = self._ledger_size()
            except ParaventError:
                size = -1
            if size != seen or size < 0:
                self.clear()
                with suppress(ParaventError):
                    self.on_erasure()
            seen = size
