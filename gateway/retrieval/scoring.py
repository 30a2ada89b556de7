"""How well each unit answers a question: by topic, then by time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from paravent.retrieval.collection import UnitCollection, greatest
from paravent.retrieval.matching import Matches, match
from paravent.retrieval.periods import Period
from paravent.retrieval.question import ReadQuestion

_UNIT, _CHUNK, _DOCUMENT = 0.55, 0.3, 0.15  # Their shares in the match of words.
_STATIONERY, _TITLE, _FAMILY, _COPY = 0.4, 0.7, 0.8, 0.5  # What is left of such a unit's score.
_LEVELS = 10  # Of the match of words, at which documents are compared in time.
_SHORTEST_LIST = 3  # Of drugs.


@dataclass(frozen=True, repr=False)
class Scores:
    """Holds one row for each unit."""

    total: np.ndarray  # From -1 to 1: the mean of the cosine and the match of words, less for another time.
    words: np.ndarray  # From 0 to 1: the match of its own words.
    timely: np.ndarray  # From 0 to 1: how well its day suits the question.
    is_copy: np.ndarray  # Another unit says the same, at a day that suits better.


def score(
    question: ReadQuestion, vector: np.ndarray, collection: UnitCollection, dates_asked: Collection[str] = ()
) -> Scores:
    """Scores the units. `dates_asked` has the aliases of the dates that fall in a period of the question."""
    traits = collection.traits
    matches = _with_earlier_turns(question, collection)
    cosines = np.concatenate([member.vectors @ vector for member in collection.members])[collection.chunk]
    total = (cosines + _UNIT * matches.unit + _CHUNK * matches.chunk + _DOCUMENT * matches.document) / 2

    worth = np.where(traits["stationery"], _STATIONERY, np.where(traits["title"], _TITLE, 1))
    if not question.names("antécédents familiaux"):
        worth *= np.where(traits["family"], _FAMILY, 1)
    words = matches.unit * worth
    in_period = _in_periods(question.periods, collection)
    is_copy = _copies(question, collection, in_period)
    timely = _timeliness(question, collection, np.where(is_copy, 0, words), in_period)
    if question.periods:
        asked = in_period[collection.member] & ~traits["standing"]
        for units, _ in collection.occurrences([hash(alias) for alias in dates_asked]).values():
            units = units[collection.is_own[units]]
            asked[units], timely[units] = True, np.maximum(timely[units], 0.9)
        # "Que s'est-il passé ce jour-là ?" has no topic. The fewer the documents, the more the day says.
        lift = 0.3 * min(1, 2 / max(in_period.sum(), 1))
        total = np.where(asked, total + lift * (1 - total), total)
    total = np.minimum(total, total * worth * timely * np.where(is_copy, _COPY, 1))
    return Scores(total, words, timely, is_copy)


def _with_earlier_turns(question: ReadQuestion, collection: UnitCollection) -> Matches:
    own = match(question.topic, collection)
    if not question.earlier_topic:
        return own
    share, earlier = question.earlier_share, match(question.earlier_topic, collection)
    mixed = [(1 - share) * now + share * before for now, before in zip(own, earlier, strict=True)]
    return Matches(*(each / max(each.max(), 0.5) for each in mixed))


def _in_periods(periods: Sequence[Period], collection: UnitCollection) -> np.ndarray:
    """Says, for each document, whether its day is in one of the periods."""
    days = (member.day for member in collection.members)
    return np.array([day is not None and any(day in period for period in periods) for day in days])


def _copies(question: ReadQuestion, collection: UnitCollection, in_period: np.ndarray) -> np.ndarray:
    """Keeps the newest copy of each text, and also that of the period or the first if they are asked for."""
    keys, group = np.unique(collection.traits["copy"], return_inverse=True)
    by_age = np.lexsort((np.arange(len(collection)), collection.rank_of_member[collection.member]))
    age = np.empty(len(collection), np.int64)
    age[by_age] = np.arange(1, len(collection) + 1)
    group = 2 * group + collection.is_own
    preferences = [age, age * in_period[collection.member]]
    if question.intent == "first":
        preferences.append(len(collection) + 1 - age)
    is_kept = collection.traits["copy"] == 0
    for preference in preferences:
        is_kept |= (preference == greatest(preference, group, 2 * len(keys))[group]) & (preference > 0)
    return np.asarray(~is_kept)


def _timeliness(
    question: ReadQuestion, collection: UnitCollection, words: np.ndarray, in_period: np.ndarray
) -> np.ndarray:
    ranks = collection.rank_of_member
    is_dated = ranks >= 0
    timely = np.ones(len(collection))
    if not is_dated.any():
        return timely
    # What is carried from letter to letter is not news, and so does not outdate what is.
    best = collection.best_by_member(np.where(collection.traits["standing"], words / 2, words))

    def lead(among: np.ndarray, order: np.ndarray) -> np.ndarray:
        return np.asarray(0.5 ** _rivals(words, best * among, order, collection.member))

    has_days = question.periods and any(member.day for member in collection.members)
    inside = in_period if has_days else is_dated
    if question.intent == "latest":
        timely = 0.5 + 0.5 * lead(inside, ranks)
        if question.names("médicament"):
            timely[_since_last_list(collection, inside)] = 1
    elif question.intent == "first":
        timely = 0.5 + 0.5 * lead(inside, -ranks)
    elif question.intent != "series":
        timely = 0.9 + 0.1 * lead(inside, ranks)
    if has_days:
        # What held in a period may have been written last before it, or told first after it.
        gaps = np.array([_gap(question.periods, member.day) for member in collection.members])
        nearest = np.where(gaps[collection.member] < 0, lead(gaps < 0, ranks), 0.7 * lead(gaps > 0, -ranks))
        timely = np.where(inside[collection.member], 0.3 + 0.7 * timely, 0.4 + 0.25 * nearest)
    if question.periods or question.intent in ("latest", "first"):
        timely[~is_dated[collection.member]] = 0.8
    timely[~collection.is_own] = 1
    return timely


def _gap(periods: Sequence[Period], day: date | None) -> int:
    return min((period.distance(day) for period in periods), key=abs) if day else 0


def _rivals(words: np.ndarray, best: np.ndarray, order: np.ndarray, member: np.ndarray) -> np.ndarray:
    """Counts, for each unit, the later days in `order` that have a document nearly as good as it is.

    So the newest creatinine comes first even if a newer letter has a vague word of the question.
    """
    _, day = np.unique(order, return_inverse=True)
    best_of_day = greatest(best, day, day.max() + 1)
    is_as_good = best_of_day[None, :] >= 0.75 * np.arange(_LEVELS + 1)[:, None] / _LEVELS
    later = is_as_good[:, ::-1].cumsum(axis=1)[:, ::-1] - is_as_good
    return np.asarray(later[np.rint(words * _LEVELS).astype(int), day[member]])


def _since_last_list(collection: UnitCollection, among: np.ndarray) -> np.ndarray:
    """Marks the newest list of drugs and every later word about one: together they are the treatment."""
    is_medication, ranks = collection.traits["medication"], collection.rank_of_member
    drugs = np.bincount(collection.member, collection.traits["doses"] * is_medication, len(ranks))
    newest = ranks[among & (drugs >= _SHORTEST_LIST)].max(initial=0)
    return np.asarray(is_medication & (among & (ranks >= newest))[collection.member])
