"""Arithmetic on stretches of text. An end is always excluded, so two spans that only touch do not overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import Field, replace
from operator import attrgetter, itemgetter
from typing import Any, ClassVar, Protocol, TypeVar

Range = tuple[int, int]


class Placed(Protocol):
    """Stands for any dataclass with a place in a text, such as a finding or a residue."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


_Placed = TypeVar("_Placed", bound=Placed)
_Item = TypeVar("_Item")

range_of: Callable[[Any], Range] = attrgetter("start", "end")


def overlap_groups(
    items: Iterable[_Item], key: Callable[[_Item], Range] = range_of
) -> Iterator[tuple[Range, list[_Item]]]:
    """Yields each run of items that overlap, after the range that it covers. `items` are sorted by start."""
    group: list[_Item] = []
    low = high = 0
    for item in items:
        start, end = key(item)
        if group and start >= high:
            yield (low, high), group
            group = []
        low, high = (low, max(high, end)) if group else (start, end)
        group.append(item)
    if group:
        yield (low, high), group


class Cover:
    """Merges ranges that come in any order, to say quickly what lies in them.

    It takes any tuples that open with a start and an end.
    """

    def __init__(self, ranges: Iterable[Sequence[Any]]) -> None:
        pairs = sorted((each[0], each[1]) for each in ranges)
        self.ranges: list[Range] = [merged for merged, _ in overlap_groups(pairs, itemgetter(0, 1))]
        self._starts = [start for start, _ in self.ranges]
        self._ends = [end for _, end in self.ranges]

    def holds(self, start: int, end: int) -> bool:
        place = bisect_right(self._starts, start) - 1
        return place >= 0 and end <= self._ends[place]

    def touches(self, start: int, end: int) -> bool:
        place = bisect_right(self._ends, start)
        return place < len(self._starts) and self._starts[place] < end

    def gaps(self, start: int, end: int) -> Iterator[Range]:
        """Yields the parts of this range that are not covered."""
        for low, high in self.ranges[bisect_right(self._ends, start) : bisect_left(self._starts, end)]:
            if start < low:
                yield start, low
            start = high
        if start < end:
            yield start, end


def overlapping(
    items: Sequence[_Item], start: int, end: int, key: Callable[[_Item], Range] = range_of
) -> Sequence[_Item]:
    """Returns, whole, the items that overlap this range. `items` are sorted and apart."""
    first = bisect_right(items, start, key=lambda item: key(item)[1])
    last = bisect_left(items, end, key=lambda item: key(item)[0])
    return items[first:last] if start < end else ()


def within(spans: Sequence[_Placed], start: int, end: int) -> list[_Placed]:
    """Clips sorted spans that are apart to `text[start:end]`, and counts their offsets from `start`."""
    return [
        replace(span, start=max(span.start, start) - start, end=min(span.end, end) - start)
        for span in overlapping(spans, start, end)
    ]


def shifted(spans: Iterable[_Placed], offset: int) -> list[_Placed]:
    return [replace(span, start=span.start + offset, end=span.end + offset) for span in spans]


def without(spans: Iterable[_Placed], holes: Iterable[Range], text: str) -> list[_Placed]:
    """Subtracts the holes. The rest of a span that was cut stays, trimmed, if it has a letter or digit."""
    cover, left = Cover(holes), []
    for span in spans:
        if not cover.touches(span.start, span.end):
            left.append(span)
            continue
        for start, end in cover.gaps(span.start, span.end):
            if any(map(str.isalnum, part := text[start:end])):
                opening = end - len(part.lstrip())
                left.append(replace(span, start=opening, end=opening + len(part.strip())))
    return left
