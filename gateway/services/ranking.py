"""Ordering one record's passages for a question."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from langchain_core.documents import Document

from paravent.store.document import StoredDocument
from paravent.store.record import Record

Where = Callable[[StoredDocument], bool]


@dataclass(frozen=True, repr=False)
class Hit:
    record: Record
    document: StoredDocument
    chunk: int
    score: float  # Cosine similarity to the question.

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


def best_hits(record: Record, vector: np.ndarray, k: int, where: Where | None = None) -> Iterator[Hit]:
    documents = [document for document in record.documents() if where is None or where(document)]
    if not documents:
        return
    scores = np.concatenate([document.vectors @ vector for document in documents])
    firsts = np.cumsum([0, *(len(document.chunks) for document in documents)])
    for row in np.argsort(-scores, kind="stable")[:k]:
        place = int(np.searchsorted(firsts, row, side="right")) - 1
        yield Hit(record, documents[place], int(row - firsts[place]), float(scores[row]))
