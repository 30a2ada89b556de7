"""Puts the pieces of text on a page in reading order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from paravent.connectors.sources.pdf.boxes import Row, TextBox, in_rows, line_of
from paravent.connectors.sources.pdf.grids import aligned_tables, is_value
from paravent.policies.columns import column_role

_FEWEST_ROWS = 3
_WORDS_OF_PROSE = 4
_LINES_OF_AN_ADDRESS = 10
_MAX_TRIES = 12
_TOWN = re.compile(r"(?:F-)?\d{2} ?\d{3} [A-ZÉÈÎ][^\W\d]")
_ADDRESSEE = re.compile(r"(?:M\.|Mme|Monsieur|Madame|Dr|Docteur|Pr|Professeur|Maître|Service|Tél)\b", re.I)

Side = Sequence[TextBox]


def in_reading_order(pieces: Sequence[TextBox], depth: int = 0) -> str:
    """Writes columns of prose, side bars and address blocks one after the other, and a table row by row."""
    rows = in_rows(pieces)
    found = _columns(rows) if depth < _MAX_TRIES else None
    if not found:
        return _written(rows)
    first, last, gutter = found
    blocks = (_flat(rows[:first]), *_sides(rows[first:last], gutter), _flat(rows[last:]))
    return "\n\n".join(in_reading_order(block, depth + 1) for block in blocks if block)


def _flat(rows: Sequence[Row]) -> list[TextBox]:
    return [piece for row in rows for piece in row]


def _sides(rows: Sequence[Row], gutter: float) -> tuple[Side, Side]:
    pieces = _flat(rows)
    return [p for p in pieces if p.right <= gutter], [p for p in pieces if p.right > gutter]


def _columns(rows: Sequence[Row]) -> tuple[int, int, float] | None:
    """Finds a run of rows that leave one gutter free, if its two sides are separate texts."""
    starts = Counter(round(piece.left) for row in rows for piece in row[1:])
    for start, _ in starts.most_common(_MAX_TRIES):
        gutter, first = start - 2, 0
        for place, row in enumerate([*rows, None]):
            if row is None or _crosses(row, gutter):
                if place - first > 1:
                    if _are_separate_texts(*_sides(rows[first:place], gutter)):
                        return first, place, gutter
                    for top, end in _paragraphs(rows, first, place):
                        if _are_addresses(*_sides(rows[top:end], gutter)):
                            return top, end, gutter
                first = place + 1
    return None


def _crosses(row: Row, gutter: float) -> bool:
    """Tells a line that runs over the gutter, or a table's row, which is drawn in one go across it."""
    place = next((place for place, piece in enumerate(row) if piece.right > gutter), None)
    if place is None or row[place].left < gutter:
        return place is not None
    before, after = row[place - 1], row[place]
    if not place or after.rank != before.rank + 1:
        return False
    return is_value(after) or (len(row) > 2 and median(map(_words, row)) < _WORDS_OF_PROSE)


def _paragraphs(rows: Sequence[Row], first: int, end: int) -> Iterator[tuple[int, int]]:
    cuts = (place for place in range(first + 1, end) if _is_far_below(rows[place - 1], rows[place]))
    return pairwise([first, *cuts, end])


def _is_far_below(above: Row, row: Row) -> bool:
    return above[0].bottom - row[0].top > row[0].height * 0.8


def _are_separate_texts(left: Side, right: Side) -> bool:
    if min(len(left), len(right)) < _FEWEST_ROWS:
        return False
    short, long = sorted((left, right), key=lambda side: median(map(_words, side)))
    baselines = {round(piece.style.baseline) for piece in left}
    aligned = sum(any(round(p.style.baseline) + near in baselines for near in (-1, 0, 1)) for p in right)
    in_turn = _are_drawn_in_turn(left, right)
    sizes = [median(piece.style.size for piece in side) for side in (short, long)]
    if in_turn and min(sizes) < 0.9 * max(sizes):
        return True
    if aligned < min(len(left), len(right)) / 2:
        # Such as the list of staff in a letter's margin, but not doses centred beside names on two lines.
        return in_turn or sum(map(is_value, right)) < len(right) / 2
    if median(map(_words, short)) >= _WORDS_OF_PROSE:
        return in_turn or not _opens_each_line(left)
    if (
        sum(map(is_value, short)) > len(short) / 2
        or sum(p.text.endswith(":") for p in short) > len(short) / 2
    ):
        return False
    sentences = [piece for piece in long if _words(piece) >= _WORDS_OF_PROSE]
    if len(sentences) < max(2, len(long) / 3) and not (in_turn and len(sentences) > 1):
        return False
    return _runs_past(long, short, fewest=1 if in_turn or sizes[0] < 0.9 * sizes[1] else 2)


def _are_drawn_in_turn(left: Side, right: Side) -> bool:
    """Tells two blocks from a table, which programs draw row by row. A heading or a footer may stray."""
    order = sorted([(piece.rank, 0) for piece in left] + [(piece.rank, 1) for piece in right])
    changes = sum(one != other for (_, one), (_, other) in pairwise(order))
    return changes <= (1 if min(len(left), len(right)) < 5 else 3)


def _opens_each_line(side: Side) -> bool:
    return not any(piece.text[:1].islower() for piece in side)


def _runs_past(prose: Side, other: Side, fewest: int) -> bool:
    """Tells whether sentences run on beside the other side's entries, which then do not head them."""
    if not any(re.search(r"[^\W\d]{2}[.,](?: |\Z)", piece.text) for piece in prose):
        return False
    entries = [piece for piece in other if not piece.text[:1].islower()]
    widest = max(piece.width for piece in prose)
    lines = [row[0] for row in in_rows(prose)]
    passes = sum(
        above.width > 0.7 * widest
        and not above.text.endswith((".", ":", ";"))
        and not (line.text[:1].isupper() and above.width < 0.85 * widest)
        and any(line.is_level_with(entry) for entry in entries)
        for above, line in pairwise(lines[:80])
    )
    return passes >= fewest and not all(line.text[:1].islower() or is_value(line) for line in lines)


def _are_addresses(left: Side, right: Side) -> bool:
    """Tells a sender's block beside an addressee's from labels beside their values."""
    if not all(1 < len(side) <= _LINES_OF_AN_ADDRESS for side in (left, right)):
        return False
    towns = [sum(bool(_TOWN.match(piece.text)) for piece in side) for side in (left, right)]
    if max(towns) != 1 or any(len(in_rows(side)) < len(side) for side in (left, right)):
        return False
    labels = sum(piece.text.endswith(":") or bool(column_role(piece.text)) for piece in left)
    other = (left, right)[towns.index(min(towns))]
    is_a_block = min(towns) or _are_drawn_in_turn(left, right) or any(_ADDRESSEE.match(p.text) for p in other)
    return labels < len(left) / 2 and bool(is_a_block)


def _words(piece: TextBox) -> int:
    return sum(word[0].isalpha() for word in piece.text.split())


def _written(rows: Sequence[Row]) -> str:
    tables = {first: (end, text) for first, end, text in aligned_tables(rows)}
    lines: list[str] = []
    place = 0
    while place < len(rows):
        if place and _is_far_below(rows[place - 1], rows[place]):
            lines.append("")
        place, text = tables.get(place) or (place + 1, line_of(rows[place]))
        lines.append(text)
    return "\n".join(lines)
