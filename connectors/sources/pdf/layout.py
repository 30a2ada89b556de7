"""Puts the pieces of text on a page in reading order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

_FEWEST_ROWS = 3
_WORDS_OF_PROSE = 4
_MAX_TRIES = 12


@dataclass(repr=False)
class TextBox:
    """Holds part of one line, with its place. Heights grow upwards, as in PDF."""

    text: str
    left: float
    bottom: float
    right: float
    top: float

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def is_level_with(self, other: "TextBox") -> bool:
        return min(self.top, other.top) - max(self.bottom, other.bottom) > min(self.height, other.height) / 2


Row = list[TextBox]


def in_reading_order(pieces: Sequence[TextBox], depth: int = 0) -> str:
    """Writes columns of prose one after the other, and a table row by row, with tabs between cells."""
    rows = _rows(pieces)
    found = _columns(rows) if depth < _MAX_TRIES else None
    if not found:
        return _written(rows)
    first, last, gutter = found
    middle = _flat(rows[first:last])
    left, right = [p for p in middle if p.right <= gutter], [p for p in middle if p.right > gutter]
    blocks = (_flat(rows[:first]), left, right, _flat(rows[last:]))
    return "\n\n".join(in_reading_order(block, depth + 1) for block in blocks if block)


def _flat(rows: Sequence[Row]) -> list[TextBox]:
    return [piece for row in rows for piece in row]


def _rows(pieces: Sequence[TextBox]) -> list[Row]:
    rows: list[Row] = []
    for piece in sorted(pieces, key=lambda piece: -(piece.top + piece.bottom)):
        if rows and piece.is_level_with(rows[-1][0]):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def _columns(rows: Sequence[Row]) -> tuple[int, int, float] | None:
    """Finds a run of rows that leave one gutter free, if its two sides are separate texts."""
    starts = Counter(round(piece.left) for row in rows for piece in row[1:])
    for start, _ in starts.most_common(_MAX_TRIES):
        gutter, first = start - 2, 0
        for place, row in enumerate([*rows, None]):
            if row is None or any(piece.left < gutter < piece.right for piece in row):
                if _are_separate_texts(rows[first:place], gutter):
                    return first, place, gutter
                first = place + 1
    return None


def _are_separate_texts(rows: Sequence[Row], gutter: float) -> bool:
    left = [piece for piece in _flat(rows) if piece.right <= gutter]
    right = [piece for piece in _flat(rows) if piece.right > gutter]
    if min(len(left), len(right)) < _FEWEST_ROWS:
        return False
    baselines = {round(piece.bottom) for piece in left}
    aligned = sum(not baselines.isdisjoint(round(p.bottom) + near for near in (-1, 0, 1)) for p in right)
    if aligned < min(len(left), len(right)) / 2:
        return True  # Such as the list of staff in a letter's margin.
    return all(median(map(_words, side)) >= _WORDS_OF_PROSE for side in (left, right))


def _words(piece: TextBox) -> int:
    return sum(word[0].isalpha() for word in piece.text.split())


def _written(rows: Sequence[Row]) -> str:
    lines: list[str] = []
    for above, row in zip([None, *rows], rows, strict=False):
        if above and above[0].bottom - row[0].top > row[0].height * 0.8:
            lines.append("")
        line = row[0].text
        for before, piece in pairwise(row):
            gap = (piece.left - before.right) / max(piece.height, 1)
            line += ("\t" if gap > 1 else " " if gap > 0.12 else "") + piece.text
        lines.append(line.rstrip())
    return "\n".join(lines)
