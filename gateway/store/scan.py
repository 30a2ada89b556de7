"""Searching many records at once, by unsealing their vectors alone and streaming through them."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from paravent.deadline import checkpoint
from paravent.errors import IntegrityError
from paravent.store.cache import Cache, RecordVectors
from paravent.store.formats import Listing, vectors_point
from paravent.store.keystore import KeyStore
from paravent.store.schema import DOCUMENTS, RECORDS, SUBJECT
from paravent.store.session import batches

_PAGE = 500
_OPENED_AT_ONCE = 50
_BLOCK = 200  # Rows. In float32 they stay in the processor's cache.
_VERSIONS = select(RECORDS.c.tag, RECORDS.c.version).where(
    RECORDS.c.kind == SUBJECT, RECORDS.c.restriction.is_(None)
)


class Match(NamedTuple):
    score: float
    tag: str
    row_id: str
    chunk: int


class Scan:
    """Searches many records. The key store says each time which exist, and in which version. The cache only
    saves unsealing them again."""

    def __init__(self, keystore: KeyStore, cache: Cache) -> None:
        self._keystore = keystore
        self._cache = cache
        cache.on_erasure = self.forget_stale

    def best(
        self, vector: NDArray[Any], k: int, tags: Sequence[str] | None = None, damaged: set[str] | None = None
    ) -> list[Match]:
        """Ranks by cosine, in these records or else all subjects. A match may be gone when it is read.

        A record that does not open raises or, given `damaged`, joins those tags, which are left out."""
        self._cache.watch()
        ledger_size = self._keystore.ledger.size()
        best: list[Match] = []
        try:
            for versions in self._versions(tags):
                for records in self._vectors(versions, damaged):
                    checkpoint()
                    best = heapq.nlargest(k, [*best, *_best_of(records, vector, k)])
        finally:
            if self._keystore.ledger.size() != ledger_size:  # What was erased meanwhile may have been kept.
                self.forget_stale()
        return best

    def forget_stale(self) -> None:
        self._cache.vectors.keep_only(self._versions)

    def _versions(self, tags: Sequence[str] | None) -> Iterator[dict[str, str]]:
        queries = [_VERSIONS]
        if tags is not None:
            queries = [_VERSIONS.where(RECORDS.c.tag.in_(page)) for page in batches(tags, _PAGE)]
        for query in queries:
            yield from (
                {row.tag: row.version for row in rows} for _, rows in self._keystore.pages(query, 4 * _PAGE)
            )

    def _vectors(self, versions: dict[str, str], damaged: set[str] | None) -> Iterator[list[RecordVectors]]:
        for tag in damaged or ():
            versions.pop(tag, None)
        cached, missing = self._cache.vectors.split(versions)
        yield cached
        for tags in batches(missing, _OPENED_AT_ONCE):
            opened = self._open(tags) if damaged is None else self._open_intact(tags, damaged)
            self._cache.vectors.keep(opened)
            yield opened

    def _open_intact(self, tags: Sequence[str], damaged: set[str]) -> list[RecordVectors]:
        try:
            return self._open(tags)
        except IntegrityError:
            if len(tags) > 1:
                return [record for tag in tags for record in self._open_intact([tag], damaged)]
            damaged.update(tags)
            return []

    def _open(self, tags: Sequence[str]) -> list[RecordVectors]:
        listed, points = self._keystore.fetch_listed(lambda: self._manifests(tags))
        return [
            RecordVectors.of(tag, version, {one.row_id: one.open_vectors(points) for one in listings})
            for tag, version, listings in listed
        ]

    def _manifests(self, tags: Sequence[str]) -> tuple[list[tuple[str, str, list[Listing]]], list[str]]:
        with self._keystore.read() as session:
            records = session.records(tags)
            keys = {record.tag: session.row_key(record) for record in records}
            rows = [row for row in session.documents(DOCUMENTS.c.tag.in_(tags)) if not row.held]
        listings = defaultdict(list)
        for row in rows:
            listings[row.tag].append(Listing.open(keys[row.tag], row))
        listed = [(record.tag, record.version, listings[record.tag]) for record in records]
        return listed, [vectors_point(row.id) for row in rows]


def _best_of(records: list[RecordVectors], vector: NDArray[Any], k: int) -> Iterator[Match]:
    records = [record for record in records if record.documents]
    if not records:
        return
    blocks = (one.rows[at : at + _BLOCK] for one in records for at in range(0, len(one.rows), _BLOCK))
    scores = np.concatenate([block.astype(np.float32).dot(vector) for block in blocks])
    scores *= np.concatenate([record.scales for record in records])
    ends = np.cumsum([len(record.scales) for record in records])
    for row in np.argpartition(scores, -min(k, len(scores)))[-k:]:
        place = np.searchsorted(ends, row, side="right")
        record = records[place]
        yield Match(
            float(scores[row]), record.tag, *record.locate(int(row - ends[place]) + len(record.scales))
        )
