"""Measures linkage, by matching records to the people of a table that the recipient could hold.

A record and a person score the rarity of each fact that they share. They are linked when each is the other's
only best match. A fact that a record does not state counts neither for nor against."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

import numpy as np

from paravent.alias_format import ALIAS
from paravent.evidence.cohort.phrases import Phrases
from paravent.evidence.cohort.traits import Profile, Trait, age_band, stem
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.roles import role_of
from paravent.evidence.tables.spelling import Settled, sex_of

_SHORTEST_PHRASE = 4  # "oui" or "12" would be found in any record.
_MOST_DATES = 200
_NEVER = -1e9


@dataclass(frozen=True)
class Linkage:
    """Holds who was linked.

    `facts` has the kinds that both sides hold: with none, the test has shown nothing."""

    linked: list[int]
    facts: list[str]


class Outside:
    def __init__(self, columns: Sequence[Settled], people: RowOwners) -> None:
        self.people = people.count
        facts: defaultdict[int, set[Trait]] = defaultdict(set)
        days: defaultdict[int, set[int]] = defaultdict(set)
        phrases: list[tuple[str, str]] = []
        for settled in columns:
            values = settled.column.values
            cells = zip(people.codes.tolist(), settled.column.codes.tolist(), strict=True)
            read = [_fact(settled, value) if value else None for value in values]
            phrases += [
                (v, fact.value) for v, fact in zip(values, read, strict=True) if fact and fact.kind == "value"
            ]
            for person, code in cells:
                if (fact := read[code]) and fact.kind == "day":
                    days[person].add(int(fact.value))
                elif fact:
                    facts[person].add(fact)
        for person, own in days.items():
            facts[person].update(_intervals(own))
        self._facts = list(facts.values())
        self._all = {fact for own in self._facts for fact in own}
        self._phrases = Phrases(phrases)

    def facts_in(self, texts: Sequence[str], profile: Profile) -> frozenset[Trait]:
        """Returns what a record states of the table's facts, with its age and sex."""
        text = "\n".join(texts)
        facts = {
            trait if trait.kind in ("age", "sex") else Trait("value", trait.value) for trait in profile.traits
        }
        facts |= {Trait("value", name) for *_, name in self._phrases.find(ALIAS.sub(" ", text))}
        series: defaultdict[str, set[int]] = defaultdict(set)
        for alias in ALIAS.finditer(text):
            if alias["interval"]:
                series[alias["interval"][1]].add(int(alias["interval"][2:]))
        facts.update(interval for days in series.values() for interval in _intervals(days))
        return frozenset(fact for fact in facts if fact in self._all or fact.kind in ("age", "sex"))

    def link(self, records: Sequence[frozenset[Trait]]) -> Linkage:
        scorer = _Scorer(records)
        best, ties = np.zeros(len(records)), np.zeros(len(records), np.int64)
        proposed: dict[int, float] = {}
        # People who look alike to the index are scored once.
        for facts, count in Counter(scorer.usable(own) for own in self._facts).items():
            scores = scorer.scores(facts)
            ties = np.where(scores > best, count, ties + count * (scores == best))
            best = np.maximum(best, scores)
            top = int(scores.argmax())
            if scores[top] > 0 and np.count_nonzero(scores == scores[top]) == 1:
                proposed[top] = max(proposed.get(top, 0), scores[top])
        linked = sorted(
            place for place, score in proposed.items() if score == best[place] and ties[place] == 1
        )
        shared = {fact.kind for record in records for fact in record} & {fact.kind for fact in self._all}
        return Linkage(linked, sorted(shared))


class _Scorer:
    def __init__(self, records: Sequence[frozenset[Trait]]) -> None:
        self._records = len(records)
        self._ages, self._sexes = np.full(len(records), np.nan), np.full(len(records), "")
        holders: defaultdict[Trait, list[int]] = defaultdict(list)
        for place, facts in enumerate(records):
            for fact in facts:
                holders[fact].append(place)
                if fact.kind == "age":
                    self._ages[place] = int(fact.value)
                elif fact.kind == "sex":
                    self._sexes[place] = fact.value
        self._holders = {fact: np.array(places) for fact, places in holders.items()}

    def usable(self, facts: set[Trait]) -> frozenset[Trait]:
        return frozenset(fact for fact in facts if fact in self._holders or fact.kind in ("age", "sex"))

    def scores(self, facts: frozenset[Trait]) -> np.ndarray:
        scores = np.zeros(self._records)
        for fact in facts & self._holders.keys():
            # In whole thousandths, so that equal evidence ties whatever the order of the sum.
            scores[self._holders[fact]] += round(1000 * np.log1p(self._records / len(self._holders[fact])))
        if ages := [int(fact.value) for fact in facts if fact.kind == "age"]:
            scores[(self._ages < min(ages) - 1) | (self._ages > max(ages) + 1)] = _NEVER
        if sexes := [fact.value for fact in facts if fact.kind == "sex"]:
            scores[~np.isin(self._sexes, ["", *sexes])] = _NEVER
        return scores


def _fact(settled: Settled, value: str) -> Trait | None:
    if value not in settled.unread:
        if settled.kind == "sex":
            return Trait("sex", sex_of(value))
        if settled.kind == "age":
            return Trait("age", str(age_band(float(value))))
        if settled.kind == "date":
            day = date.fromisoformat(value[:10])
            if role_of(settled.title) == "birth":
                return Trait("age", str(age_band((date.today() - day).days / 365.25)))
            return Trait("day", str(day.toordinal()))
    if settled.kind == "number" and role_of(settled.title) == "sex" and value in ("1", "2"):
        return Trait("sex", "M" if value == "1" else "F")  # INSEE's codes.
    return Trait("value", stem(value)) if len(value) >= _SHORTEST_PHRASE else None


def _intervals(days: Collection[int]) -> Iterator[Trait]:
    """Returns the intervals between the days, since a length of stay survives in the aliases of dates."""
    for first, second in combinations(sorted(days)[-_MOST_DATES:], 2):
        yield Trait("interval", str(second - first))
