"""The best passages among many subjects, by meaning alone: matching words would unseal every text."""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from langchain_core.documents import Document

from paravent.errors import ErasedSubjectError, UnknownSubjectError
from paravent.services.ask.lexical import matches
from paravent.services.context import Context
from paravent.store import Record, StoredDocument
from paravent.subject import Subject

Where = Callable[[StoredDocument], bool]


@dataclass(frozen=True, repr=False)
class Query:
    vector: np.ndarray
    words: str | None = None  # None ranks by meaning alone.
    aliases: Collection[str] = ()  # Those worth looking for in the first record.
    frequent: Collection[str] = ()  # Those of the words that count for less.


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
        return self.document.vectors[self.chunk]

    def as_document(self) -> Document:
        # A copy, for the stored one is cached.
        metadata = deepcopy(self.document.content["metadata"])
        return Document(id=self.document.id, page_content=self.text, metadata=metadata)


def best_hits(records: Sequence[Record], query: Query, k: int, where: Where | None = None) -> list[Hit]:
    """The records are ranked as one collection, so that their scores can be compared."""
    opened = [[each for each in record.documents() if where is None or where(each)] for record in records]
    places = [(record, each) for record, own in zip(records, opened, strict=True) for each in own]
    if not places:
        return []
    scores = np.concatenate([document.vectors @ query.vector for _, document in places])
    if query.words is not None:
        others = [document for _, document in places[len(opened[0]) :]]
        scores = (scores + matches(query.words, query.aliases, opened[0], others, query.frequent)) / 2
    firsts = np.cumsum([0, *(len(document.chunks) for _, document in places)])
    hits = []
    for row in np.argsort(-scores, kind="stable")[:k]:
        place = int(np.searchsorted(firsts, row, side="right")) - 1
        hits.append(Hit(*places[place], int(row - firsts[place]), float(scores[row])))
    return hits


Cohort = bool | Sequence[Subject | str] | None


def cohort_hits(
    context: Context, cohort: Cohort, query: Query, k: int, where: Where | None, reference: bool
) -> list[Hit]:
    members = _members(context, cohort)
    if where is None:
        tags = None if members is None else sorted({record.tag for record in members})
        hits = _scanned(context, tags, query, k)
    else:
        hits = _filtered(context.store.records() if members is None else members, query, k, where)
    if reference:
        hits += best_hits([context.store.reference()], query, k, where)
    return _best(hits, k)


def _members(context: Context, cohort: Cohort) -> Iterator[Record] | None:
    """None for every subject."""
    if isinstance(cohort, Iterable):
        return (context.record(subject, "cohort") for subject in cohort)
    return None if context.caller.subjects is None else _enrolled(context, context.caller.subjects)


def _enrolled(context: Context, subject_ids: Iterable[str]) -> Iterator[Record]:
    for subject_id in subject_ids:
        with suppress(UnknownSubjectError, ErasedSubjectError):
            yield context.store.record(subject_id)


def _scanned(context: Context, tags: Sequence[str] | None, query: Query, k: int) -> list[Hit]:
    """Text is unsealed for the winners alone. If one has gone since the scan, the scan is run again."""
    while True:
        matches = context.store.scan.best(query.vector, k, tags)
        records = {each.tag: each for each in context.store.records_tagged([match.tag for match in matches])}
        rows = {match.row_id: records.get(match.tag) for match in matches}
        with suppress(UnknownSubjectError):
            documents = {
                row: found for row, owner in rows.items() if owner and (found := owner.version_in(row))
            }
            if len(documents) == len(rows):
                return [Hit(records[m.tag], documents[m.row_id], m.chunk, m.score) for m in matches]
        for match in matches:
            context.store.cache.drop(match.tag)


def _filtered(records: Iterable[Record], query: Query, k: int, where: Where) -> list[Hit]:
    """A filter reads metadata, which is sealed with the text: each record is opened whole, in turn."""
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
