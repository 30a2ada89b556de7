"""Generalises the texts of an export, at the mildest level that hides each subject in a crowd of k."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any, NamedTuple

from paravent.alias_format import ALIAS
from paravent.evidence.cohort import ages, gaps
from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.phrases import Phrases
from paravent.evidence.cohort.reading import ReadRecord, RecordReader
from paravent.evidence.cohort.traits import Profile, Trait
from paravent.evidence.evaluation_rates import rate
from paravent.normalise import folded_words
from paravent.spans import Cover

# "[REDACT] ischémique" still says which stroke. A participle that leads on ("traitée par") says nothing.
_QUALIFIERS = re.compile(
    r"(?: (?:[a-zà-ÿ-]{2,}(?:[ai]que|al|ale|aire|ien|ienne|eux|euse|if|ive)s?|aigu[eë]?|gauche|droite?"
    r"|[a-zà-ÿ-]{3,}ée?(?=[.,;)]))(?![\w'’])){0,3}"
)


class Coarseness(NamedTuple):
    """Says how ages and dates are written. None removes them."""

    level: int
    age_band: int | None
    period: str | None
    most_left_out: float = 0.1


LEVELS = (
    Coarseness(1, 5, "week"),
    Coarseness(2, 10, "month"),
    Coarseness(3, 10, None),
    Coarseness(4, 20, None),
    Coarseness(5, None, None, 0.25),
)


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str
    kind: str  # ages, dates or terms


@dataclass(frozen=True, repr=False)
class Generalised:
    """Holds the records that leave, and the edits of each of their texts, by the record's place."""

    coarseness: Coarseness
    records: dict[int, ReadRecord]
    edits: dict[int, list[list[Edit]]]

    def loss(self, originals: Sequence[ReadRecord]) -> dict[str, Any]:
        """Counts what is lost. Words are counted in the records that leave."""
        changed = [
            (edit.kind, text[edit.start : edit.end])
            for place, own in self.edits.items()
            for text, edits in zip(originals[place].texts, own, strict=True)
            for edit in edits
        ]
        words = sum(len(text.split()) for place in self.edits for text in originals[place].texts)
        counts = Counter(kind for kind, _ in changed)
        return {
            "level": self.coarseness.level,
            "age_band": self.coarseness.age_band,
            "period": self.coarseness.period,
            "left_out": rate(len(originals) - len(self.records), len(originals)),
            "with_masks": rate(sum(map(_has_mask, self.edits.values())), len(self.edits)),
            "words_changed": rate(min(sum(len(old.split()) for _, old in changed), words), words),
            **{kind: counts[kind] for kind in ("ages", "dates", "terms")},
        }


def _has_mask(record: Sequence[Sequence[Edit]]) -> bool:
    return any(edit.kind == "terms" for edits in record for edit in edits)


def edited(text: str, edits: Sequence[Sequence[Any]]) -> str:
    """Applies edits that are sorted and apart."""
    pieces, copied = [], 0
    for start, end, replacement, *_ in edits:
        pieces += [text[copied:start], replacement]
        copied = end
    return "".join([*pieces, text[copied:]])


def generalise(records: Sequence[ReadRecord], reader: RecordReader, k: int, mask: str) -> Generalised | None:
    """Returns the first level that leaves few enough subjects out, or None if there is none."""
    for coarseness in LEVELS:
        fewest = max(k, len(records) - int(coarseness.most_left_out * len(records)))
        coarse = [_coarsening(record.texts, coarseness) for record in records]
        foreseen = [_foreseen(record, own, reader) for record, own in zip(records, coarse, strict=True)]
        kept = _in_crowds(dict(enumerate(_without_telling_terms(foreseen, k))), k)
        if len(kept) < fewest:
            continue
        edits = {place: _with_masks(records[place], coarse[place], kept[place], mask) for place in kept}
        # What was foreseen only chose the edits. The new text is read afresh, as a recipient would read it.
        read = {place: reader.read(list(map(edited, records[place].texts, edits[place]))) for place in kept}
        kept = _in_crowds({place: record.profile for place, record in read.items()}, k)
        if len(kept) >= fewest:
            return Generalised(coarseness, {n: read[n] for n in kept}, {n: edits[n] for n in kept})
    return None


def _coarsening(texts: Sequence[str], coarseness: Coarseness) -> list[list[Edit]]:
    both = zip(_age_edits(texts, coarseness.age_band), _day_edits(texts, coarseness.period), strict=True)
    return [_apart([*age_edits, *day_edits]) for age_edits, day_edits in both]


def _age_edits(texts: Sequence[str], width: int | None) -> Iterator[list[Edit]]:
    """Gives the subject one band, that of most documents: two bands would place the age at their border."""
    found = [list(ages.find_ages(text)) for text in texts]
    firsts = (next((each.age.low for each in own if each.is_own), None) for own in found)
    bands = Counter(ages.band(years, width) for years in firsts if years is not None and width)
    main = max(bands, key=lambda band: (bands[band], band), default=None)

    def written(mention: ages.AgeMention) -> str:
        band = ages.band(mention.age.low, width) if width else None
        return ages.written_band(band) if band and (band == main or not mention.is_own) else ages.NO_AGE

    for text, own in zip(texts, found, strict=True):
        edits = (Edit(each.start, each.end, written(each), "ages") for each in own)
        yield [edit for edit in edits if edit.replacement != text[edit.start : edit.end]]


def _day_edits(texts: Sequence[str], period: str | None) -> Iterator[list[Edit]]:
    """Counts periods from the first date of the longest series. Other series do not compare with it."""
    found = [list(gaps.find_days(text)) for text in texts]
    series = gaps.by_series(day for own in found for day in own if day.series != gaps.STAY)
    longest = max(series, key=lambda name: len(series[name]), default=None)

    def written(day: gaps.DayMention) -> str:
        if day.series == gaps.STAY:
            return gaps.written_stay(day.number, period) if period else gaps.NO_STAY
        if period and day.series == longest:
            return gaps.written_period(day.number - series[day.series][0], period)
        return gaps.NO_DATE

    for own in found:
        yield [Edit(day.start, day.end, written(day), "dates") for day in own]


def _foreseen(record: ReadRecord, edits: Sequence[Sequence[Edit]], reader: RecordReader) -> Profile:
    """Foresees a profile after the edits without running the detector, which is the slow part."""
    left = [
        mention
        for mentions, cover in zip(record.mentions, map(Cover, edits), strict=True)
        for mention in mentions
        if not cover.holds(mention.start, mention.end)
    ]
    quoted = record.profile.quoted
    texts = list(map(edited, record.texts, edits))
    profile = reader.traits.profile(texts, (each for each in left if each.trait not in quoted))
    return replace(profile, quoted=quoted & {each.trait for each in left})


def _terms(profile: Profile) -> frozenset[Trait]:
    return profile.removable_traits() | profile.quoted


def _without_telling_terms(profiles: Sequence[Profile], k: int) -> list[Profile]:
    """Removes the terms that tell a subject from those of the same age, sex and gaps."""
    groups: defaultdict[Hashable, dict[int, frozenset[Trait]]] = defaultdict(dict)
    for place, profile in enumerate(profiles):
        groups[profile.traits - profile.removable_traits(), profile.gaps][place] = _terms(profile)
    kept = {place: terms for group in groups.values() for place, terms in _shared_terms(group, k).items()}
    return [
        replace(each, traits=each.traits - (_terms(each) - kept[place]), quoted=each.quoted & kept[place])
        for place, each in enumerate(profiles)
    ]


def _shared_terms(terms: dict[int, frozenset[Trait]], k: int) -> dict[int, frozenset[Trait]]:
    """Takes the rarest terms from each subject until k have the same ones left, or none is left."""
    holders = Counter(term for own in terms.values() for term in own)
    terms = {place: frozenset(term for term in own if holders[term] >= k) for place, own in terms.items()}
    while True:
        sizes = Counter(terms.values())
        exposed = [place for place, own in terms.items() if own and sizes[own] < k]
        if not exposed:
            break
        longest = max(len(terms[place]) for place in exposed)
        for place in exposed:
            if len(terms[place]) == longest:
                terms[place] -= {min(terms[place], key=lambda term: (holders[term], term))}
    bare = sizes.pop(frozenset(), 0)
    if 0 < bare < k and sizes:  # Too few are left with no term, so others give up theirs to join them.
        largest = max(sizes, key=lambda own: (sizes[own], sorted(own)))
        has_spare = sizes[largest] - (k - bare) >= k
        giving = largest if has_spare else min(sizes, key=lambda own: (sizes[own], sorted(own)))
        places = [place for place, own in terms.items() if own == giving]
        terms |= dict.fromkeys(places[: k - bare] if has_spare else places, frozenset())
    return terms


def _in_crowds(profiles: dict[int, Profile], k: int) -> dict[int, Profile]:
    """Leaves out those in a crowd under k, and the crowds that disclose a condition, until none is left."""
    while True:
        crowds = Crowds(list(profiles.values()))
        outliers = {n for n, size in enumerate(crowds.with_quoted) if size < k} or set(crowds.disclosed())
        if not outliers:
            return profiles
        profiles = dict(pair for n, pair in enumerate(profiles.items()) if n not in outliers)


def _with_masks(
    record: ReadRecord, coarse: Sequence[list[Edit]], kept: Profile, mask: str
) -> list[list[Edit]]:
    """Masks each removed term wherever it is written, even where the detector did not see it."""
    removed = _terms(record.profile) - _terms(kept)
    spans = [[each[:2] for each in mentions if each.trait in removed] for mentions in record.mentions]
    written = {text[start:end] for text, own in zip(record.texts, spans, strict=True) for start, end in own}
    # A short word or a number is something else elsewhere, and may be a dose.
    again = Phrases(
        (term, "") for term in written if len(term) > 3 and not "".join(folded_words(term)).isdigit()
    )
    return [
        _masked(text, [*own, *(found[:2] for found in again.find(text))], edits, mask)
        for text, own, edits in zip(record.texts, spans, coarse, strict=True)
    ]


def _masked(text: str, spans: Collection[Sequence[int]], edits: Sequence[Edit], mask: str) -> list[Edit]:
    taken = Cover([*edits, *(alias.span() for alias in ALIAS.finditer(text))])
    whole = [(start, _past_qualifiers(text, end)) for start, end in spans]
    free = (part for start, end in Cover(whole).ranges for part in taken.gaps(start, end))
    masks = [Edit(start, end, mask, "terms") for start, end in free if folded_words(text[start:end])]
    return sorted([*edits, *masks])


def _past_qualifiers(text: str, end: int) -> int:
    return match.end() if (match := _QUALIFIERS.match(text, end)) else end


def _apart(edits: Sequence[Edit]) -> list[Edit]:
    apart: list[Edit] = []
    for edit in sorted(edits, key=itemgetter(0)):
        if not apart or apart[-1].end <= edit.start:
            apart.append(edit)
    return apart
