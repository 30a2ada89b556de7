"""Writes the words that OCR found in its own order, but for tables, which it reads a column at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median

from paravent.connectors.sources.pdf.boxes import Area, Box, Style, TextBox, in_rows
from paravent.connectors.sources.pdf.grids import aligned_tables, is_value

_RULES = "|_[]"  # What a table's lines are read as.
_WORDS_OF_A_LINE = 5


@dataclass(repr=False, slots=True)
class ScannedWord(Box):
    """Holds a word and its box, in pixels from the top left corner. Heights are below zero."""

    text: str
    line: tuple[str, ...]  # The numbers of its block, its paragraph and its line.
    confidence: float = 100

    @property
    def area(self) -> Area:
        return Area(int(self.left), int(-self.top), int(self.right), int(-self.bottom))

    def at(self, area: Area) -> "ScannedWord":
        return replace(self, left=area.left, bottom=-area.bottom, right=area.right, top=-area.top)


def text_of(words: Sequence[ScannedWord]) -> str:
    tables = _tables(words)
    pieces: list[str] = []
    last: tuple[str, ...] = ()
    for rank, word in enumerate(words):
        if rank not in tables:
            pieces += " " if word.line == last else "\n" if word.line[:2] == last[:2] else "\n\n", word.text
            last = word.line
        elif tables[rank]:
            pieces += "\n\n", tables[rank]
            last = ()
    return "".join(pieces).strip()


def _tables(words: Sequence[ScannedWord]) -> dict[int, str]:
    """Maps the rank of a table's first word to its text, and that of its other words to nothing."""
    pieces, ends = _pieces(words)
    rows, tables = in_rows(pieces), dict[int, str]()
    for first, end, text in aligned_tables(rows):
        body = rows[first:end]
        if sum(any(map(is_value, row[1:])) for row in body) >= len(body) / 2:
            ranks = [rank for row in body for piece in row for rank in range(piece.rank, ends[piece.rank])]
            tables |= dict.fromkeys(ranks, "") | {min(ranks): text}
    return tables


def quarters_of(words: Sequence[ScannedWord]) -> int:
    """Says by how many quarters the lines run anticlockwise: Tesseract may itself turn a page to read it."""
    ways = Counter(
        round(math.atan2(b.centre[1] - a.centre[1], b.centre[0] - a.centre[0]) / (math.pi / 2)) % 4
        for a, b in pairwise(words)
        if a.line == b.line
    )
    return max(ways, key=ways.__getitem__, default=0)


def with_words(words: Sequence[ScannedWord], more: Sequence[ScannedWord]) -> list[ScannedWord]:
    """Puts each line of `more` in the gap that it fills in a line, or else under the last word above it."""
    merged = list(words)
    for line in ([*line] for _, line in groupby(more, lambda word: word.line)):
        first, last, reach = line[0], line[-1], 2 * max(word.height for word in line)
        level = [
            (rank, word)
            for rank, word in enumerate(merged)
            if word.is_level_with(first) and word.height < reach
        ]
        before = [(word.right, rank) for rank, word in level if word.left < first.left]
        after = [(word.left, rank) for rank, word in level if word.left > first.left]
        if before and first.left - max(before)[0] < reach:
            place, own = max(before)[1] + 1, merged[max(before)[1]].line
        elif after and min(after)[0] - last.right < reach:
            place, own = min(after)[1], merged[min(after)[1]].line
        else:
            above = [
                (-word.centre[1], rank) for rank, word in enumerate(merged) if word.bottom > first.centre[1]
            ]
            neighbour = max(before or above, default=(0, -1))[1]
            place, own = neighbour + 1, (*merged[max(neighbour, 0)].line[:2], *first.line)
            while 0 < place < len(merged) and merged[place].line == merged[neighbour].line:
                place += 1
        merged[place:place] = (replace(word, line=own) for word in line)
    return merged


def _pieces(words: Sequence[ScannedWord]) -> tuple[list[TextBox], dict[int, int]]:
    """Returns the stretches of words with no wide gap, set straight, and the end of each by its start."""
    size = median(word.height for word in words) * 1.4
    lines = [list(line) for _, line in groupby(words, lambda word: word.line)]
    slopes = [
        (other.centre[1] - one.centre[1]) / (other.centre[0] - one.centre[0])
        for line in lines
        if len(line) >= _WORDS_OF_A_LINE
        for one, other in zip(line, line[len(line) // 2 :], strict=False)
        if other.centre[0] > one.centre[0]
    ]
    slope, pieces, ends = median(slopes or [0]), list[TextBox](), dict[int, int]()
    for rank, word in enumerate(words):
        if not word.text.strip(_RULES):
            continue
        if pieces and words[rank - 1].line == word.line and 0 <= word.left - pieces[-1].right < size:
            pieces[-1].text += f" {word.text}"
            pieces[-1].right = word.right
        else:
            bottom = word.centre[1] - slope * word.centre[0] - size / 2
            style = Style(b"", size, bottom)
            pieces.append(TextBox(word.left, bottom, word.right, bottom + size, word.text, style, rank))
        ends[pieces[-1].rank] = rank + 1
    return pieces, ends
