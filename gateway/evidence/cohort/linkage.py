"""Measures linkage, by matching records to the people of a table that the recipient could hold.

A record and a person score the rarity of each fact that they share. They are linked when each is the other's
only best match. A fact that a record does not state counts neither for nor against."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import combinations

import numpy as np

from paravent.evidence.cohort import wordings
from paravent.evidence.cohort.ages import OLDEST, Age, band
from paravent.evidence.cohort.gaps import PERIOD_DAYS, STAY, by_series, find_days
from paravent.evidence.cohort.phrases import Phrases
from paravent.evidence.cohort.traits import Profile, Trait, TraitMention
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.roles import role_of
from paravent.evidence.tables.spelling import Settled, sex_of
from paravent.normalise import folded_words

_MOST_DATES = 200
_AGE_DRIFT = 5  # Years. A table seldom gives the age on the day of the document.
_BANDS = (5, 10, 20)
_NEVER = -1e9
_COMPUTED = ("age", "sex", "date", "birth", STAY)
_LENGTH_OF_STAY = re.compile(r"\b(?:duree|dms|los|jours|nuits|length)\b")
_BRACKETED = re.compile(
    r"\[(?:[A-Z][A-Z_]+(?:_\d+)?(?: [\w +-]{1,16})?|[\w -]{1,12} (?:ans|jours)(?: et plus)?)\]"
)


@dataclass(frozen=True)
class Linkage:
    """Holds who was linked.

    `facts` has the kinds that both sides hold, and `covered` how many subjects could be in the table at most.
    With no kind, or few subjects, the test has shown nothing. `unquoted` numbers the columns of values that
    no record quotes: it has shown nothing of those."""

    linked: list[int]
    facts: list[str]
    covered: int
    people: int
    unquoted: list[int]


class Outside:
    """Holds what a table says of each person. `digest` is the same however its rows are saved or sorted."""

    def __init__(self, columns: Mapping[int, Settled], people: RowOwners) -> None:
        """Takes each column under its number in the file."""
        self.people, self.rows = people.count, len(people.codes)
        self.columns = dict(sorted(Counter(map(_column_kind, columns.values())).items()))
        self.titles = {number: " ".join(folded_words(each.title)) for number, each in columns.items()}
        stated: defaultdict[int, set[Trait]] = defaultdict(set)
        phrases: list[tuple[str, str]] = []
        self._values: dict[int, set[Trait]] = {}
        for number, settled in columns.items():
            kind = _column_kind(settled)
            read = [list(_stated(kind, settled, value, phrases)) for value in settled.column.values]
            if kind not in _COMPUTED:
                self._values[number] = {fact for own in read for fact in own}
            for person, code in zip(people.codes.tolist(), settled.column.codes.tolist(), strict=True):
                stated[person].update(read[code])
        each = sorted(hashlib.sha256(repr(sorted(own)).encode()).digest() for own in stated.values())
        self.digest = hashlib.sha256(b"".join(each)).hexdigest()
        self._facts = [set(_worked_out(own)) for own in stated.values()]
        self._all = {fact for own in self._facts for fact in own}
        self._phrases = Phrases(phrases)

    def quoted_in(self, text: str) -> list[TraitMention]:
        """Finds the table's values in a text, outside what Paravent itself wrote there."""
        plain = _BRACKETED.sub(lambda match: " " * len(match[0]), text)
        return [
            TraitMention(start, end, Trait("value", name))
            for start, end, name in self._phrases.find(plain)
            if wordings.is_quotation(plain[start:end])
        ]

    def facts_in(self, texts: Sequence[str], profile: Profile) -> frozenset[Trait]:
        """Returns what a record states of the table's facts, with its age and sex."""
        facts = {*profile.quoted, *(Trait("value", trait.value) for trait in profile.removable_traits())}
        for series, numbers in by_series(day for text in texts for day in find_days(text)).items():
            if series == STAY:
                facts.update(Trait("interval", str(days)) for days in numbers)
            elif series in PERIOD_DAYS:
                facts.update(Trait("interval", f"{series} {rank}") for rank in numbers[1:])
            else:
                facts.update(_intervals(numbers))
        for trait in profile.traits:
            if trait.kind == "age" and (age := Age.read(trait.value)).low == age.high:
                facts.update(_ages(age.low, _BANDS[:1]))
        return frozenset(facts & self._all) | (profile.traits - profile.removable_traits())

    def link(self, records: Sequence[frozenset[Trait]]) -> Linkage:
        scorer = _Scorer(records)
        best, ties = np.zeros(len(records)), np.zeros(len(records), np.int64)
        could_be_there, could_be_subjects = np.zeros(len(records), bool), 0
        proposed: dict[int, float] = {}
        # People who look alike to the index are scored once.
        for facts, count in Counter(scorer.usable(own) for own in self._facts).items():
            scores, resembling = scorer.scores(facts)
            could_be_there |= resembling
            could_be_subjects += min(count, int(resembling.sum()))
            ties = np.where(scores > best, count, ties + count * (scores == best))
            best = np.maximum(best, scores)
            top = int(scores.argmax())
            if scores[top] > 0 and np.count_nonzero(scores == scores[top]) == 1:
                proposed[top] = max(proposed.get(top, 0), scores[top])
        linked = sorted(
            place for place, score in proposed.items() if score == best[place] and ties[place] == 1
        )
        shown = {fact for record in records for fact in record}
        shared = {fact.kind for fact in shown} & {fact.kind for fact in self._all}
        unquoted = [number for number, own in self._values.items() if own and own.isdisjoint(shown)]
        covered = min(int(could_be_there.sum()), could_be_subjects)
        return Linkage(linked, sorted(shared), covered, self.people, unquoted)


class _Scorer:
    def __init__(self, records: Sequence[frozenset[Trait]]) -> None:
        self._records = len(records)
        self._youngest, self._oldest = np.zeros(len(records)), np.full(len(records), OLDEST)
        self._sexes = np.full(len(records), "")
        holders: defaultdict[Trait, list[int]] = defaultdict(list)
        for place, facts in enumerate(records):
            for fact in facts:
                holders[fact].append(place)
                if fact.kind == "sex":
                    self._sexes[place] = fact.value
            if ages := _narrowest_ages(facts):
                self._youngest[place], self._oldest[place] = min(ages).low, max(ages).high
        self._holders = {fact: np.array(places) for fact, places in holders.items()}

    def usable(self, facts: set[Trait]) -> frozenset[Trait]:
        return frozenset(fact for fact in facts if fact in self._holders or fact.kind in ("age", "sex"))

    def scores(self, facts: frozenset[Trait]) -> tuple[np.ndarray, np.ndarray]:
        """Scores each record for a person, and marks those that share more than a sex and do not differ."""
        scores, resembling = np.zeros(self._records), np.zeros(self._records, bool)
        for fact in facts & self._holders.keys():
            # In whole thousandths, so that equal evidence ties whatever the order of the sum.
            scores[self._holders[fact]] += round(1000 * np.log1p(self._records / len(self._holders[fact])))
            resembling[self._holders[fact]] |= fact.kind != "sex"
        if ages := _narrowest_ages(facts):
            too_young, too_old = min(ages).low - _AGE_DRIFT, max(ages).high + _AGE_DRIFT
            scores[(self._oldest < too_young) | (self._youngest > too_old)] = _NEVER
        if sexes := [fact.value for fact in facts if fact.kind == "sex"]:
            scores[~np.isin(self._sexes, ["", *sexes])] = _NEVER
        return scores, resembling & (scores > 0)


def _narrowest_ages(facts: Collection[Trait]) -> list[Age]:
    ages = [Age.read(fact.value) for fact in facts if fact.kind == "age"]
    return [age for age in ages if age.low == age.high] or ages


def _column_kind(settled: Settled) -> str:
    role = role_of(settled.title)
    if settled.kind == "date":
        return "birth" if role == "birth" else "date"
    if settled.kind == "number" and role == "sex":
        return "sex"
    if settled.kind == "number" and _LENGTH_OF_STAY.search(" ".join(folded_words(settled.title))):
        return STAY
    return settled.kind


def _stated(kind: str, settled: Settled, value: str, phrases: list[tuple[str, str]]) -> Iterator[Trait]:
    """Reads one cell, and adds to `phrases` the words by which a record could quote it."""
    is_read = value and value not in settled.unread
    if is_read and kind == "sex":
        # 1 and 2 are INSEE's codes.
        sex = sex_of(value) if settled.kind == "sex" else {"1": "M", "2": "F"}.get(value)
        yield from [Trait("sex", sex)] if sex else []
    elif is_read and kind in ("age", STAY):
        yield Trait(kind, str(max(int(float(value)), 0)))
    elif is_read and kind in ("date", "birth"):
        yield Trait(kind, value[:10])
    elif value:
        is_number = is_read and kind == "number"
        for phrase, name in (
            wordings.of_number(settled.title, value) if is_number else wordings.of_text(value)
        ):
            phrases.append((phrase, name))
            yield Trait("value", name)


def _worked_out(stated: Collection[Trait]) -> Iterator[Trait]:
    """Turns what a table states of a person into all that a record, generalised or not, could show of it."""
    days = sorted(date.fromisoformat(fact.value).toordinal() for fact in stated if fact.kind == "date")
    yield from _intervals(days)
    for period, length in PERIOD_DAYS.items():
        yield from (Trait("interval", f"{period} {(day - days[0]) // length + 1}") for day in days)
    for fact in stated:
        if fact.kind == "birth":
            born = date.fromisoformat(fact.value).toordinal()
            for years in {int((day - born) / 365.25) for day in days or [date.today().toordinal()]}:
                yield from _ages(max(years, 0), _BANDS)
        elif fact.kind == "age":
            yield from _ages(int(fact.value), _BANDS)
        elif fact.kind == STAY:
            yield Trait("interval", fact.value)
        elif fact.kind != "date":
            yield fact


def _ages(years: int, widths: Sequence[int]) -> Iterator[Trait]:
    return (Trait("age", str(age)) for age in (Age(years, years), *(band(years, width) for width in widths)))


def _intervals(days: Collection[int]) -> Iterator[Trait]:
    """Returns the intervals between the days, since a length of stay survives in the aliases of dates."""
    for first, second in combinations(sorted(set(days))[-_MOST_DATES:], 2):
        yield Trait("interval", str(second - first))
