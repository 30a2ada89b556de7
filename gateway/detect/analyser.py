"""Running all the rules over a page."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from paravent.deadline import checkpoint
from paravent.detect.page import Page
from paravent.detect.patterns import FAMILIES, NOT_CUES
from paravent.detect.phrases import any_of, squeeze
from paravent.detect.rule import Rule
from paravent.detect.span import Span


class RuleAnalyser:
    """Finds every cue in one pass, and tries a rule that has cues only after them."""

    def __init__(self) -> None:
        rules = [rule for family in FAMILIES.values() for rule in family]
        self._searched = [rule for rule in rules if not rule.cues]
        self._cued: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            for cue in {squeeze(cue) for cue in rule.cues}:
                self._cued[cue].append(rule)
        cues = {*NOT_CUES, *(cue for rule in rules for cue in rule.cues)}
        self._cue = re.compile(rf"(?<![a-z])(?=({any_of(cues)})(?![a-z]))")

    def spans(self, page: Page) -> list[Span]:
        """Returns what the rules find, the surest first."""
        spans = (
            Span(start, end, rule.entity, rule.score, "rules", rule.name)
            for rule, (start, end) in self._matches(page)
            if start < end
        )
        return sorted(_outermost(spans), key=lambda span: (-span.score, span.start, -span.end))

    def _matches(self, page: Page) -> Iterator[tuple[Rule, tuple[int, int]]]:
        for cue in self._cue.finditer(page.folded):
            checkpoint()
            for rule in self._cued.get(squeeze(cue[1]), ()):
                if extent := rule.after_cue(page, cue.span(1)):
                    yield rule, extent
        for rule in self._searched:
            checkpoint()
            yield from ((rule, extent) for extent in rule.search(page))


def _outermost(spans: Iterable[Span]) -> Iterator[Span]:
    """Drops each span that lies inside another of its entity that is at least as sure."""
    furthest: dict[str, dict[float, int]] = defaultdict(dict)  # By entity, then by score: there are few.
    for span in sorted(spans, key=lambda span: (span.entity, span.start, -span.end, -span.score)):
        ends = furthest[span.entity]
        if not any(score >= span.score and end >= span.end for score, end in ends.items()):
            ends[span.score] = span.end
            yield span
