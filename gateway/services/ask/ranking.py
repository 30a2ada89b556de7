"""The best passages of a record, by meaning and by words, or of a cohort, by meaning alone."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from langchain_core.documents import Document

from paravent.alias_format import DEFAULT_MASK
from paravent.errors import ErasedSubjectError, UnknownSubjectError
from paravent.services.ask.lexical import matches
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject

Where = Callable[[StoredDocument], bool]
Cohort = bool | Sequence[Subject | str] | None


@dataclass(frozen=True, repr=False)
class Query:
    vector: np.ndarray
    words: str | None = None  # None ranks by meaning alone.
    aliases: Collection[str] = ()  # Those worth looking for in the first record.
    frequent: Collection[str] = ()  # Those of the words that count for less.
    mask: str = DEFAULT_MASK


@dataclass(frozen=True, repr=False)
class Hit:
    record: Record
    document: StoredDocument
    chunk: int
    score: float  # From -1 to 1: the mean of the cosine and the match of words. In a cohort, the cosine.

    @property
    def text(self) -> str:
        chunks = self.document.chunks
        return chunks[self.chunk].strip() if len(chunks) > 1 else chunks[0]

    @property
    def vector(self) -> np.ndarray:
        return np.asarray(self.document.vectors[self.chunk])

    def as_document(self) -> Document:
        metadata = deepcopy(self.document.content["metadata"])  # The stored one is cached.
        return Document(id=self.document.id, page_content=self.text, metadata=metadata)


def best_hits(records: Sequence[Record], query: Query, k: int, where: Where | None = None) -> list[Hit]:
    """Ranks the records as one collection, so that their scores can be compared."""
    opened = [[each for each in record.documents() if where is None or where(each)] for record in records]
    places = [(record, each) for record, own in zip(records, opened, strict=True) for each in own]
    if not places:
        return []
    scores = np.concatenate([document.vectors @ query.vector for _, document in places])
    if query.words is not None:
        others = [document for _, document in places[len(opened[0]) :]]
        by_words = matches(query.words, query.aliases, opened[0], others, query.frequent, query.mask)
        scores = (scores + by_words) / 2
    firsts = np.cumsum([0, *(len(document.chunks) for _, document in places)])
    hits = []
    for row in np.argsort(-scores, kind="stable")[:k]:
        place = int(np.searchsorted(firsts, row, side="right")) - 1
        hits.append(Hit(*places[place], int(row - firsts[place]), float(scores[row])))
    return hits


def cohort_hits(
    context: Context, cohort: Cohort, query: Query, k: int, where: Where | None, reference: bool
) -> list[Hit]:
    """Ranks by meaning alone, since matching words would unseal every text."""
    members: Iterator[Record] | None = None  # Every subject.
    if isinstance(cohort, Iterable):
        members = (context.record(subject, "cohort") for subject in cohort)
    elif context.caller.subjects is not None:
        members = _enrolled(context, context.caller.subjects)
    if where is None:
        tags = None if members is None else sorted({record.tag for record in members})
        hits = _scanned(context, tags, query, k)
    else:
        hits = _filtered(context.store.records() if members is None else members, query, k, where)
    if reference:
        hits += best_hits([context.store.reference()], query, k, where)
    return _best(hits, k)


def _enrolled(context: Context, subject_ids: Iterable[str]) -> Iterator[Record]:
    for subject_id in subject_ids:
        with suppress(UnknownSubjectError, ErasedSubjectError):
            yield context.store.record(subject_id)


def _scanned(context: Context, tags: Sequence[str] | None, query: Query, k: int) -> list[Hit]:
    """Unseals the text of the winners alone. If one has gone since the scan, it scans again."""
    while True:
        best = context.store.scan.best(query.vector, k, tags)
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


def _filtered(records: Iterable[Record], query: Query, k: int, where: Where) -> list[Hit]:
    """Opens each record whole, in turn, since the metadata that a filter reads is sealed with the text."""
    hits: list[Hit] = []
    seen = set()
    for record in records:
        if record.tag not in seen:
            seen.add(record.tag)
            with suppress(UnknownSubjectError):  # Erased during the scan.
                hits = _best([*hits, *best_hits([record], query, k, where)], k)
    return hits


def _best(hits: list[Hit], k: int) -> list[Hit]:
    return heapq.nlargest(k, hits, key=lambda hit: hit.score)
