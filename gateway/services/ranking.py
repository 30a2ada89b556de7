"""Ordering the passages of a few records for a question, by meaning and by words."""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from langchain_core.documents import Document

from paravent.services.lexical import matches
from paravent.store.document import StoredDocument
from paravent.store.record import Record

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
