"""Opened documents, kept in memory within a bound."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from paravent.errors import ParaventError
from paravent.store.document import StoredDocument
from paravent.store.vector_cache import VectorCache

_LIMIT_BYTES = 256 * 2**20
_WATCH_SECONDS = 0.5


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


class Cache:
    """Never a reason to answer: readers check the key store each time.

    It also watches the ledger, so that an idle process lets go of what another has erased.
    """

    def __init__(self, ledger_size: Callable[[], int], limit: int = _LIMIT_BYTES) -> None:
        self._ledger_size = ledger_size
        self._limit = limit
        self.vectors = VectorCache()
        # Unsealing a cohort again takes long, so the scan puts a finer sieve here.
        self.on_erasure: Callable[[], None] = self.vectors.clear
        self._entries: OrderedDict[str, Opened] = OrderedDict()
        self._size = 0
        self._watching = False
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def __len__(self) -> int:
        return len(self._entries)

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
            self._remove(tag)
            self._entries[tag] = opened
            self._size += opened.size
            while self._size > self._limit and len(self._entries) > 1:
                self._remove(next(iter(self._entries)))

    def drop(self, tag: str) -> None:
        self.vectors.drop(tag)
        with self._lock:
            self._remove(tag)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size = 0

    def close(self) -> None:
        self._closed.set()
        self.vectors.clear()
        self.clear()

    def _remove(self, tag: str) -> None:
        if removed := self._entries.pop(tag, None):
            self._size -= removed.size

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
