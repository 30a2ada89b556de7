"""The best passages of many records."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from paravent.errors import UnknownSubjectError
from paravent.services.ask.filters import Where
from paravent.services.ask.ranking import Cohort, Hit
from paravent.services.context import Context
from paravent.store import Record


def cohort_hits(
    context: Context, cohort: Cohort, vector: np.ndarray, k: int, where: Where | None, reference: bool
) -> list[Hit]:
    """Ranks by meaning alone, since matching words would unseal every text."""
    members: Iterator[Record] | None = None  # Every subject.
    if isinstance(cohort, Iterable):
        members = (context.record(subject, "cohort") for subject in cohort)
    elif context.caller.subjects is not None:
        members = context.searchable_records()
    if where is None:
        tags = None if members is None else sorted({record.tag for record in members})
        hits = _scanned(context, tags, vector, k)
    else:
        hits = _filtered(context.store.records() if members is None else members, vector, k, where)
    if reference:
        hits += _nearest(context.store.reference(), vector, k, where)
    return _best(hits, k)


def _scanned(context: Context, tags: Sequence[str] | None, vector: np.ndarray, k: int) -> list[Hit]:
    """Unseals the text of the winners alone. If one has gone since the scan, it scans again."""
    while True:
        best = context.store.scan.best(vector, k, tags)
        records = {each.tag: each for each in context.store.records_tagged([match.tag for match in best])}
        rows = {match.row_id: records.get(match.tag) for match in best}
        with suppress(UnknownSubjectError):
            documents = {
                row: found for row, owner in rows.items() if owner and (found := owner.version_in(row))
            }
            if len(documents) == len(rows):
                return [Hit(records[m.tag], documents[m.row_id], m.chunk, m.score) for m in best]
        for match in best:
            context.store.drop_cached(match.tag)


def _filtered(records: Iterable[Record], vector: np.ndarray, k: int, where: Where) -> list[Hit]:
    """Opens each record whole, in turn, since the metadata that a filter reads is sealed with the text."""
    hits: list[Hit] = []
    seen = set()
    for record in records:
        if record.tag not in seen:
            seen.add(record.tag)
            with suppress(UnknownSubjectError):  # Erased during the scan.
                hits = _best([*hits, *_nearest(record, vector, k, where)], k)
    return hits


def _nearest(record: Record, vector: np.ndarray, k: int, where: Where | None) -> list[Hit]:
    documents = record.documents()
    scored = (
        (float(cosine), place, chunk)
        for place in (where(record, documents) if where else range(len(documents)))
        for chunk, cosine in enumerate(documents[place].vectors @ vector)
    )
    best = heapq.nlargest(k, scored, key=lambda each: each[0])
    return [Hit(record, documents[place], chunk, cosine) for cosine, place, chunk in best]


def _best(hits: list[Hit], k: int) -> list[Hit]:
    return heapq.nlargest(k, hits, key=lambda hit: hit.score)
