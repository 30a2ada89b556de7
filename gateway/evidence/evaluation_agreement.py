"""Measures how far two sets of labels for the same documents agree."""

from collections import Counter, defaultdict
from typing import Any

from paravent.errors import InputError
from paravent.evidence.evaluation import WORD
from paravent.evidence.evaluation_rates import Tally
from paravent.evidence.evaluation_set import Example, ReferenceSet


def agreement(first: ReferenceSet, second: ReferenceSet) -> dict[str, Any]:
    """Compares two sets of labels.

    Spans agree when their ends and type are the same. Cohen's kappa is over the type of each word."""
    spans: dict[str, Tally] = defaultdict(Tally)
    words: Counter[tuple[str, str]] = Counter()
    for one, other in _paired(first, second):
        mine, theirs = ({(span.start, span.end, span.label) for span in each.spans} for each in (one, other))
        for span in mine | theirs:
            for key in ("all", span[2]):
                spans[key].add(span in mine and span in theirs)
        words.update(zip(_word_types(one), _word_types(other), strict=True))
    same = Tally(sum(count for (one, other), count in words.items() if one == other), words.total())
    return {
        "version": 1,
        "references": [{"name": each.name, "sha256": each.sha256} for each in (first, second)],
        "documents": len(first.examples),
        "spans": spans.pop("all", Tally()).rate(),
        "words": same.rate(),
        "kappa": _kappa(words, same),
        "by_entity": {entity: tally.rate() for entity, tally in sorted(spans.items())},
    }


def _paired(first: ReferenceSet, second: ReferenceSet) -> list[tuple[Example, Example]]:
    ones, others = (sorted(each.examples, key=lambda example: example.text) for each in (first, second))
    if [example.text for example in ones] != [example.text for example in others]:
        raise InputError(
            f"{first.name} and {second.name} do not hold the same texts. Label the same documents."
        )
    return list(zip(ones, others, strict=True))


def _word_types(example: Example) -> list[str]:
    types = [""] * len(example.text)
    for span in example.spans:
        types[span.start : span.end] = [span.label] * (span.end - span.start)
    return [max(types[word.start() : word.end()]) for word in WORD.finditer(example.text)]


def _kappa(words: Counter[tuple[str, str]], same: Tally) -> float | None:
    mine: Counter[str] = Counter()
    theirs: Counter[str] = Counter()
    for (one, other), count in words.items():
        mine[one] += count
        theirs[other] += count
    by_chance = sum(count * theirs[label] for label, count in mine.items())
    room = same.total**2 - by_chance
    return round((same.count * same.total - by_chance) / room, 4) if room else None
