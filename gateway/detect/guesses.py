"""Lets the shipped tagger overrule what a rule merely guessed, where it is sure of plain text."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from paravent.detect.lines import last_line
from paravent.detect.page import Page
from paravent.detect.span import Span

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion

# These read a capital or a row of digits. A title, a label or a checksum is never overruled.
_OPEN_TO_DOUBT: frozenset[str] = frozenset()
_SURELY_PLAIN = 0.02


def upheld(spans: Iterable[Span], page: Page, opinion: "Opinion | None") -> Iterator[Span]:
    for span in spans:
        if not opinion:
            yield span
        elif span.rule not in _OPEN_TO_DOUBT or opinion.suspicion(span.start, span.end) >= _SURELY_PLAIN:
            parts = last_line(span, page)
            ran_on = parts and opinion.suspicion(parts[1].start, parts[1].end) < _SURELY_PLAIN
            yield parts[0] if parts and ran_on else span
