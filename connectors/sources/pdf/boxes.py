"""Defines things that have a place on a page. Lengths are in points, and heights grow upwards, as in PDF."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple


@dataclass(repr=False, slots=True)
class Box:
    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def centre(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.bottom + self.top) / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.bottom, self.right, self.top

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def overlap(self, other: "Box") -> float:
        """Returns the width that both share or, below zero, the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def is_level_with(self, other: "Box") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > min(self.height, other.height) / 2

    def turned(self, quarters: int) -> "Box":
        """Returns the box turned clockwise around the page's origin."""
        left, bottom, right, top = self.edges
        for _ in range(quarters % 4):
            left, bottom, right, top = bottom, -right, top, -left
        return Box(left, bottom, right, top)


def around(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*(box.edges for box in boxes), strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


class Style(NamedTuple):
    font: bytes  # Tells apart the fonts of a page, whose names may be alike. Empty for what is not text.
    size: float
    baseline: float


@dataclass(repr=False, slots=True)
class Glyph(Box):
    text: str
    style: Style
    after_gap: bool = False  # No space is drawn before it, but there is room for one.
    struck: bool = False


@dataclass(repr=False, slots=True)
class TextBox(Box):
    """Holds part of one line, or a whole table at the place of its first line."""

    text: str
    style: Style
    rank: int = 0  # In the order of drawing.
    glyphs: list[Glyph] = field(default_factory=list)
    # Where it parts if it is a row of tight cells, between which no space is drawn.
    cells: list["TextBox"] = field(default_factory=list)


Row = list[TextBox]


def in_rows(pieces: Iterable[TextBox]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: -(piece.top + piece.bottom)):
        if rows and piece.is_level_with(rows[-1][0]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def line_of(row: Row, wide: str = "\t") -> str:
    line = row[0].text
    for before, piece in pairwise(row):
        gap = (piece.left - before.right) / max(piece.height, 1)
        # Two numbers that were drawn apart never make one.
        is_apart = gap > 0.12 or (line[-1:].isdigit() and piece.text[:1].isdigit() and abs(gap) > 0.05)
        line += (wide if gap > 1 else " " * is_apart) + piece.text
    return line.rstrip()


class Area(NamedTuple):
    """Holds a rectangle of pixels, counted from the top left corner."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def cells(self) -> tuple[slice, slice]:
        """Gives its index in an array of pixels."""
        left, top, right, bottom = (max(edge, 0) for edge in self)
        return slice(top, bottom), slice(left, right)

    def padded(self, across: int, down: int) -> "Area":
        return Area(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def meets(self, other: "Area") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def has_middle_of(self, other: "Area") -> bool:
        x, y = (other.left + other.right) // 2, (other.top + other.bottom) // 2
        return self.meets(Area(x, y, x + 1, y + 1))

    def turned(self, quarters: int, size: tuple[int, int]) -> "Area":
        """Returns where it lies once a picture of this size is turned anticlockwise."""
        area, (width, height) = self, size
        for _ in range(quarters % 4):
            area = Area(area.top, width - area.right, area.bottom, width - area.left)
            width, height = height, width
        return area


def enclosing(areas: Iterable[Area]) -> Area:
    lefts, tops, rights, bottoms = zip(*areas, strict=True)
    return Area(min(lefts), min(tops), max(rights), max(bottoms))
