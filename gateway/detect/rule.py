"""Defines what a rule is. The rules themselves are in `patterns`."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

from paravent.detect.page import Page
from paravent.detect.pieces import AT_NUMBER, WHOLE_DATE
from paravent.spans import Range

Extent = Range
Reader = Callable[[Page, int, int], Extent | None]

# A label or a checksum, then a shape that says enough by itself, then a mere likeness.
LABELLED, SHAPED, GUESSED = 0.95, 0.85, 0.5
_WHOLE_DATE = re.compile(rf"(?<!\d){WHOLE_DATE}")
_LONGEST_DATE = 10


@dataclass(frozen=True, kw_only=True)
class Rule:
    """Describes one way in which an identifier is written. Findings carry its `name`, so keep that stable.

    `finds` is a sentence with the expected span in square brackets, and `spares` is a near miss in which
    the rule must find nothing. Both run as tests, against this rule alone.

    With `cues`, the pattern is tried right after each of those phrases, and only the longest cue at a
    place counts. Without, it is searched for everywhere. Every repeat in it must have an upper bound.
    `view` says which spelling of the `Page` it reads.

    The span is the group named "v" if there is one, else the match, from the cue on if `with_cue`.
    `read` may then move its ends or refuse it."""

    name: str
    entity: str
    finds: str
    spares: str
    pattern: str = ""
    cues: Collection[str] = ()
    view: Literal["folded", "cased", "raw"] = "folded"
    score: float = SHAPED
    with_cue: bool = False
    read: Reader | None = None

    @cached_property
    def expression(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def search(self, page: Page) -> Iterator[Extent]:
        return self._at_numbers(page) if self.pattern.startswith(AT_NUMBER) else self._anywhere(page)

    def _at_numbers(self, page: Page) -> Iterator[Extent]:
        match_at, position = partial(self.expression.match, getattr(page, self.view)), 0
        for match in filter(None, map(match_at, page.number_starts)):
            if match.start() >= position and (extent := self._extent(page, match)):
                yield extent
                position = extent[1]

    def _anywhere(self, page: Page) -> Iterator[Extent]:
        text, position = getattr(page, self.view), 0
        while match := self.expression.search(text, position):
            extent = self._extent(page, match)
            if extent:
                yield extent
            # What was refused, or only looked at, may hold the start of a true match.
            position = max(extent[1] if extent else 0, match.start() + 1)

    def after_cue(self, page: Page, cue: Extent) -> Extent | None:
        match = self.expression.match(getattr(page, self.view), cue[1])
        return self._extent(page, match, cue[0] if self.with_cue else None) if match else None

    def _extent(self, page: Page, match: re.Match[str], cue_start: int | None = None) -> Extent | None:
        start, end = match.span("v" if "v" in self.expression.groupindex else 0)
        start = start if cue_start is None else cue_start
        if self.entity in ("PHONE", "DATE") and _runs_out_of_a_date(page, start, end):
            return None
        return self.read(page, start, end) if self.read else (start, end)


def _runs_out_of_a_date(page: Page, start: int, end: int) -> bool:
    """Recognises the end of one date with what follows it: "01/2020 - 01/02" is neither phone nor date."""
    dates = _WHOLE_DATE.finditer(page.folded, max(0, start - _LONGEST_DATE), start + _LONGEST_DATE)
    return any(date.start() < start < date.end() < end for date in dates)
