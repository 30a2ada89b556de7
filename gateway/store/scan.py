"""Searching many records at once, by unsealing their vectors alone and streaming through them."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from paravent.store.cache import Cache
from paravent.store.cipher import Key
from paravent.store.document import open_rows, vectors_point
from paravent.store.keystore import KeyStore
from paravent.store.manifest import Listing
from paravent.store.schema import DOCUMENTS, RECORDS, SUBJECT
from paravent.store.vector_cache import RecordVectors

_PAGE = 500
_OPENED_AT_ONCE = 50
_BLOCK_ROWS = 200  # In float32 they stay in the processor's cache.
_VERSIONS = select(RECORDS.c.tag, RECORDS.c.version).where(RECORDS.c.kind == SUBJECT).order_by(RECORDS.c.tag)


class Match(NamedTuple):
    score: float
    tag: str
    row_id: str
    chunk: int


class Scan:
    """The key store says on every search which records exist, and in which version. The cache only saves
    unsealing them again."""

    def __init__(self, keystore: KeyStore, cache: Cache) -> None:
        self._keystore = keystore
        self._cache = cache
        cache.on_erasure = self.forget_stale

    def best(self, vector: np.ndarray, k: int, tags: Sequence[str] | None = None) -> list[Match]:
        """By cosine, among these records or else all subjects. A match may be gone by the time it is read."""
        self._cache.watch()
        ledger_size = self._keystore.ledger.size()
        best: list[Match] = []
        try:
            for versions in self._versions(tags):
                for records in self._vectors(versions):
                    best = heapq.nlargest(k, [*best, *_best_of(records, vector, k)])
        finally:
            if self._keystore.ledger.size() != ledger_size:  # What was erased meanwhile may have been kept.
                self.forget_stale()
        return best

    def forget_stale(self) -> None:
        self._cache.vectors.keep_only(self._versions)

    def _versions(self, tags: Sequence[str] | None) -> Iterator[dict[str, str]]:
        if tags is not None:
            for start in range(0, len(tags), _PAGE):
                with self._keystore.read() as session:
                    query = _VERSIONS.where(RECORDS.c.tag.in_(tags[start : start + _PAGE]))
                    page = dict(iter(session.connection.execute(query)))
                yield page
            return
        after = ""
        while True:
            with self._keystore.read() as session:
                query = _VERSIONS.where(RECORDS.c.tag > after).limit(4 * _PAGE)
                rows = session.connection.execute(query).all()
            if not rows:
                return
            yield dict(iter(rows))
            after = rows[-1][0]

    def _vectors(self, versions: dict[str, str]) -> Iterator[list[RecordVectors]]:
        cached, missing = self._cache.vectors.split(versions)
        yield cached
        for start in range(0, len(missing), _OPENED_AT_ONCE):
            opened = self._open(missing[start : start + _OPENED_AT_ONCE])
            self._cache.vectors.keep(opened)
            yield opened

    def _open(self, tags: Sequence[str]) -> list[RecordVectors]:
        """A document may be replaced between the two reads. Its points are lost only if it was not."""
        before = None
        while True:
            versions, listings = self._manifests(tags)
            wanted = {one.row_id: vectors_point(one.row_id) for each in listings.values() for one in each}
            points = self._keystore.parts.index.fetch(list(wanted.values()))
            if len(points) == len(wanted) or versions == before:
                return [
                    self._unseal(tag, version, listings[tag], wanted, points)
                    for tag, version in versions.items()
                ]
            before = versions

    def _manifests(self, tags: Sequence[str]) -> tuple[dict[str, str], dict[str, list[Listing]]]:
        with self._keystore.read() as session:
            records = session.connection.execute(select(RECORDS).where(RECORDS.c.tag.in_(tags))).all()
            keys = {record.tag: session.row_key(record) for record in records}
            listings = defaultdict(list)
            for row in session.documents(DOCUMENTS.c.tag.in_(tags)):
                if not row.held:
                    listings[row.tag].append(Listing.open(keys[row.tag], row))
        return {record.tag: record.version for record in records}, listings

    def _unseal(
        self, tag: str, version: str, listings: list[Listing], ids: dict[str, str], points: dict[str, bytes]
    ) -> RecordVectors:
        store_id = self._keystore.keys.store_id
        opened = {
            one.row_id: open_rows(Key(one.secret, store_id, tag), ids[one.row_id], points) for one in listings
        }
        return RecordVectors.of(tag, version, opened)


def _best_of(records: list[RecordVectors], vector: np.ndarray, k: int) -> Iterator[Match]:
    records = [record for record in records if record.documents]
    if not records:
        return
    scores = np.concatenate([block.astype(np.float32).dot(vector) for block in _blocks(records)])
    scores *= np.concatenate([record.scales for record in records])
    ends = np.cumsum([len(record.scales) for record in records])
    for row in np.argpartition(scores, -min(k, len(scores)))[-k:]:
        place = np.searchsorted(ends, row, side="right")
        record = records[place]
        yield Match(
            float(scores[row]), record.tag, *record.locate(int(row - ends[place]) + len(record.scales))
        )


def _blocks(records: list[RecordVectors]) -> Iterator[np.ndarray]:
    for record in records:
        for start in range(0, len(record.rows), _BLOCK_ROWS):
            yield record.rows[start : start + _BLOCK_ROWS]
