"""Writes the words that OCR found in its own order, but for tables, which it reads a column at a time."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from paravent.connectors.sources.pdf.boxes import Box, Style, TextBox, in_rows
from paravent.connectors.sources.pdf.grids import aligned_tables, is_value

_RULES = "|_[]"  # What a table's lines are read as.
_WORDS_OF_A_LINE = 5


@dataclass(repr=False, slots=True)
class ScannedWord(Box):
    """Holds a word and its box, in pixels from the top left corner. Heights are below zero."""

    text: str
    line: tuple[str, ...]  # The numbers of its block, its paragraph and its line.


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
    pieces, ends = _pieces(_upright(words))
    rows, tables = in_rows(pieces), dict[int, str]()
    for first, end, text in aligned_tables(rows):
        body = rows[first:end]
        if sum(any(map(is_value, row[1:])) for row in body) >= len(body) / 2:
            ranks = [rank for row in body for piece in row for rank in range(piece.rank, ends[piece.rank])]
            tables |= dict.fromkeys(ranks, "") | {min(ranks): text}
    return tables


def _upright(words: Sequence[ScannedWord]) -> list[ScannedWord]:
    """Turns the boxes of a page that Tesseract has itself turned to read it."""
    ways = Counter(
        round(math.atan2(b.centre[1] - a.centre[1], b.centre[0] - a.centre[0]) / (math.pi / 2)) % 4
        for a, b in pairwise(words)
        if a.line == b.line
    )
    quarters = max(ways, key=ways.__getitem__, default=0)
    return [ScannedWord(*word.turned(quarters).edges, word.text, word.line) for word in words]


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
