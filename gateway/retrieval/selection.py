"""Filling a budget with the units that a question needs, or with the whole record if that fits."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from paravent.retrieval.collection import UnitCollection
from paravent.retrieval.matching import kinship
from paravent.retrieval.question import ReadQuestion
from paravent.retrieval.scoring import Scores
from paravent.retrieval.units import Span

GAP = "\n[…]\n"  # Between two passages of one document.

_SYNTHESES = ("synthèse", "compte rendu d'hospitalisation", "rcp")
_MOST_MISFITS = 60  # Once so many units have not fitted, the budget is spent.


@dataclass(repr=False)
class Excerpt:
    """Holds what is read of one document."""

    member: int
    text: str  # All of it.
    score: float
    spans: list[Span] = field(default_factory=list)  # Sorted, with more than white space between them.

    def add(self, spans: Sequence[Span], room: int) -> int | None:
        """Adds the spans and returns what they cost, or None if that is more than `room`."""
        first = max(bisect_left(self.spans, min(spans)) - 1, 0)
        last = bisect_right(self.spans, (max(end for _, end in spans), len(self.text))) + 1
        before = self.spans[first:last]
        after = self._merged(sorted([*before, *spans]))
        cost = _length(after) - _length(before)
        if cost > room:
            return None
        self.spans[first:last] = after
        return cost

    def _merged(self, spans: Iterable[Span]) -> list[Span]:
        merged: list[Span] = []
        for start, end in spans:
            if merged and start - merged[-1][1] < 40 and not self.text[merged[-1][1] : start].strip():
                merged[-1] = merged[-1][0], max(merged[-1][1], end)
            else:
                merged.append((start, end))
        return merged


@dataclass(frozen=True, repr=False)
class Excerpts:
    excerpts: list[Excerpt]  # Best first.
    is_whole: bool  # Nothing is missing but stationery and copies.


def select(
    question: ReadQuestion,
    collection: UnitCollection,
    scores: Scores,
    header_lengths: Sequence[int],
    budget: int,
) -> Excerpts:
    """Takes the best units of the subject's own documents. A document that gives one pays for its header."""
    traits, priority = collection.traits, _priority(question, collection, scores)
    # The same words on another day are another event, when events are being listed.
    is_repeat = (question.intent == "series") & (scores.words > 0.7) & ~traits["standing"]
    is_new = collection.is_own & (~scores.is_copy | is_repeat)
    is_needed = is_new & ~traits["stationery"]
    is_asked = is_new & traits["stationery"] & (scores.words > 0.2)
    if traits["length"][is_needed].sum() <= budget:
        filling = _Filling(collection, header_lengths, budget)
        if all(filling.take(unit, priority[unit]) for unit in _ranked(priority, is_needed)):
            # Room that nothing else wants goes to who wrote and where, each said once.
            filling.take_while_room(_ranked(priority, is_new & ~is_needed), priority)
            return Excerpts(filling.excerpts(), is_whole=True)
    filling = _Filling(collection, header_lengths, budget)
    is_bare_title = traits["title"] & (scores.words < 0.2)
    filling.take_while_room(_ranked(priority, (is_needed & ~is_bare_title) | is_asked), priority)
    return Excerpts(filling.excerpts(), is_whole=False)


def _ranked(priority: np.ndarray, among: np.ndarray) -> list[int]:
    units = np.flatnonzero(among)
    ranked: list[int] = units[np.argsort(-priority[units], kind="stable")].tolist()
    return ranked


def _priority(question: ReadQuestion, collection: UnitCollection, scores: Scores) -> np.ndarray:
    """Adds to a unit's score what makes it worth reading beside the others."""
    traits, words = collection.traits, scores.words
    if question.intent == "summary":
        return _for_summary(collection, scores)
    # The answer often stands in the sentence after the one that names its topic.
    beside, follows = np.zeros(len(words)), collection.member[1:] == collection.member[:-1]
    is_prose = ~traits["row"][1:] & ~traits["row"][:-1]
    beside[1:] = words[:-1] * follows * is_prose
    beside[:-1] = np.maximum(beside[:-1], 0.7 * words[1:] * follows * is_prose)
    # One line from each document that speaks of the topic is worth more than a second from one of them.
    is_best = words == collection.best_by_member(words)[collection.member]
    spread = (0.25 if question.intent == "series" else 0.1) * is_best
    matched = words * (0.15 + spread + 0.05 * traits["figure"])
    akin = (1 - words) * (0.08 * beside + 0.18 * kinship(question.topic, words, collection))
    # To an embedder, any table looks like the answer to a question about a value.
    is_idle_row = traits["row"] & (words < 0.1)
    return np.asarray(
        scores.total * np.where(is_idle_row, 0.5, 1)
        + (matched + akin + 0.08 * traits["salience"]) * scores.timely
    )


def _for_summary(collection: UnitCollection, scores: Scores) -> np.ndarray:
    """Puts first the gist of each document, the standing facts, and all of the newest letters."""
    traits, ranks = collection.traits, collection.rank_of_member
    types = [member.type for member in collection.members]
    is_report = np.array([each not in ("biologie", "transmissions") for each in types])
    is_synthesis = np.array([each in _SYNTHESES for each in types])
    weight = 0.4 * is_report + 0.1 * is_synthesis + 0.15 * (ranks + 1) / (ranks.max() + 2)
    for among in (is_report, is_synthesis):
        weight += 0.45 * (among & (ranks == ranks[among].max(initial=0)))
    standing = 0.4 * (traits["standing"] & ~traits["family"])
    gist = weight[collection.member] + traits["salience"] + standing
    return np.asarray(gist * np.where(scores.timely < 0.7, scores.timely, 1) / 3)


class _Filling:
    def __init__(self, collection: UnitCollection, header_lengths: Sequence[int], budget: int) -> None:
        self._collection, self._header_lengths, self._room = collection, header_lengths, budget
        self._excerpts: dict[int, Excerpt] = {}

    def take(self, row: int, score: float) -> bool:
        """Adds a unit with what makes it readable, if all of that fits."""
        place = int(self._collection.member[row])
        member = self._collection.members[place]
        unit = member.index.units[row - self._collection.first_unit_of_member[place]]
        excerpt = self._excerpts.get(place) or Excerpt(place, "".join(member.chunks), float(score))
        header = 0 if excerpt.spans else self._header_lengths[place]
        cost = excerpt.add([*unit.titles, *unit.neighbours, unit.span], self._room - header)
        if cost is not None:
            self._excerpts[place] = excerpt
            self._room -= header + cost
        return cost is not None

    def take_while_room(self, rows: Iterable[int], priority: np.ndarray) -> None:
        misfits = 0
        for row in rows:
            misfits += not self.take(row, priority[row])
            if misfits > _MOST_MISFITS:
                return

    def excerpts(self) -> list[Excerpt]:
        return list(self._excerpts.values())


def _length(spans: Sequence[Span]) -> int:
    return sum(end - start for start, end in spans) + len(GAP) * max(len(spans) - 1, 0)
