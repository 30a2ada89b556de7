"""The units of several documents, laid end to end so that a question is put to all at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from paravent.retrieval.document_index import DocumentIndex


@dataclass(frozen=True, repr=False)
class Member:
    """Holds one document of a collection, and its place in time."""

    index: DocumentIndex
    chunks: Sequence[str]
    vectors: np.ndarray
    day: date | None = None  # The real one.
    rank: int | None = None  # From 0, the oldest. It is known even where the day is not.
    type: str | None = None
    is_own: bool = True  # It is in the subject's record, not among the reference documents.


class UnitCollection:
    """Holds arrays with one row for each unit, unless their name says otherwise."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        indexes = [member.index for member in members]
        counts = [len(index.units) for index in indexes]
        self.traits = np.concatenate([index.traits for index in indexes])
        self.member = np.repeat(np.arange(len(members)), counts)
        self.first_unit_of_member = np.cumsum([0, *counts])
        self.first_chunk_of_member = np.cumsum([0, *(len(member.chunks) for member in members)])
        self.chunk = self.first_chunk_of_member[self.member] + self.traits["chunk"]
        self.rank_of_member = np.array([-1 if each.rank is None else each.rank for each in members])
        self.is_own = np.array([member.is_own for member in members])[self.member]
        self._terms = np.concatenate([index.terms for index in indexes])
        self._weights = np.concatenate([index.weights for index in indexes])
        self._term_ends = np.concatenate([index.term_counts for index in indexes]).cumsum()

    def __len__(self) -> int:
        return len(self.traits)

    @cached_property
    def words(self) -> list[str]:
        """Lists the distinct words, sorted."""
        return sorted({word for member in self.members for word in member.index.words.split()})

    def occurrences(self, terms: Sequence[int]) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """Returns, for each of these terms that occurs, the units that have it and with what weight."""
        places = np.flatnonzero(np.isin(self._terms, np.array(terms, np.int64)))
        places = places[np.argsort(self._terms[places], kind="stable")]
        found, starts = np.unique(self._terms[places], return_index=True)
        units = np.split(np.searchsorted(self._term_ends, places, side="right"), starts[1:])
        weights = np.split(self._weights[places], starts[1:])
        return dict(zip(found.tolist(), zip(units, weights, strict=True), strict=False))

    def terms_of(self, unit: int) -> list[int]:
        terms: list[int] = self._terms[
            self._term_ends[unit - 1] if unit else 0 : self._term_ends[unit]
        ].tolist()
        return terms

    def best_by_member(self, values: np.ndarray) -> np.ndarray:
        return greatest(values, self.member, len(self.members))


def greatest(values: np.ndarray, groups: np.ndarray, count: int, least: float = 0) -> np.ndarray:
    """Returns the greatest value of each group."""
    best = np.full(count, least, values.dtype)
    np.maximum.at(best, groups, values)
    return best
