"""Finds the tables of a page, by their rules or by their alignment, and keeps each value in its column."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from paravent.connectors.sources.grid import Cell, table_text
from paravent.connectors.sources.pdf.boxes import Box, Row, TextBox, around, in_rows, line_of
from paravent.connectors.sources.pdf.drawing import Drawing

_NEAR = 2.5  # Points. Rules that are closer meet, or are one double rule.
_MOST_RULES = 400  # Once joined end to end. Graph paper has more.
_MOST_COLUMNS = 60
_LINES_OF_A_CELL = 8  # More, and the rules frame the parts of a page.
# Neither a town after its postcode nor a street after its number.
_VALUE = re.compile(
    r"(?!\d{5} [A-ZÉ][^\W\d]{2}|\d+,? (?i:rue|av|b[od]|pl|all|ch|imp|r[ot]|quai))[<>≤≥+-]? ?[\d½¼¾]"
)

Place = tuple[int, int]  # Row and column.


def is_value(piece: TextBox) -> bool:
    return len(piece.text) < 20 and bool(_VALUE.match(piece.text))


def with_ruled_tables(pieces: list[TextBox], drawing: Drawing) -> list[TextBox]:
    """Puts one piece in the place of those of each ruled table."""
    if len(drawing.across) < 2 or not drawing.upright:
        return pieces
    across = _joined(drawing.across)
    upright = [rule.turned(-1) for rule in _joined(rule.turned(1) for rule in drawing.upright)]
    if len(across) + len(upright) > _MOST_RULES:
        return pieces
    for rules in sorted(_meeting(across, upright), key=lambda rules: around(rules).height):
        frame = around(rules)
        inside = [piece for piece in pieces if frame.holds(*piece.centre)]
        if inside and (text := _ruled_table(inside, rules, frame)):
            first = max(inside, key=lambda piece: piece.top)
            table = TextBox(frame.left, first.bottom, frame.right, first.top, text, first.style, first.rank)
            pieces = [*(piece for piece in pieces if not frame.holds(*piece.centre)), table]
    return pieces


def _joined(rules: Iterable[Box]) -> list[Box]:
    """Joins the horizontal rules that continue one another."""
    bands: list[list[Box]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        if bands and rule.top - bands[-1][0].top < _NEAR:
            bands[-1].append(rule)
        else:
            bands.append([rule])
    whole: list[Box] = []
    for band in bands:
        y = band[0].top
        for rank, rule in enumerate(sorted(band, key=lambda rule: rule.left)):
            if rank and rule.left < whole[-1].right + _NEAR:
                whole[-1].right = max(whole[-1].right, rule.right)
            else:
                whole.append(Box(rule.left, y, rule.right, y))
    return whole


def _meeting(across: Sequence[Box], upright: Sequence[Box]) -> list[list[Box]]:
    """Returns the sets of rules that hold together."""
    sets: list[list[Box]] = [[rule] for rule in upright]
    for rule in across:
        met, others = [rule], []
        for rules in sets:
            if any(
                not other.width
                and rule.overlap(other) > -_NEAR
                and other.bottom - _NEAR < rule.top < other.top + _NEAR
                for other in rules
            ):
                met += rules
            else:
                others.append(rules)
        sets = [*others, met] if len(met) > 1 else others
    return [rules for rules in sets if len(rules) > 2]


def _ruled_table(pieces: Sequence[TextBox], rules: Sequence[Box], frame: Box) -> str | None:
    xs = _apart([frame.left, frame.right, *(rule.left for rule in rules if not rule.width)])
    depths = _apart([-frame.top, -frame.bottom, *(-rule.top for rule in rules if rule.width)])
    if not 2 < len(xs) < _MOST_COLUMNS or len(depths) < 3:
        return None
    owners = _owners(rules, xs, depths)
    content: dict[Place, list[TextBox]] = {}
    for piece in pieces:
        x, y = piece.centre
        place = bisect_right(depths, -y, 1, len(depths) - 1) - 1, bisect_right(xs, x, 1, len(xs) - 1) - 1
        content.setdefault(owners[place], []).append(piece)
    ends = {owner: place for place, owner in owners.items()}
    table: list[list[Cell]] = []
    for row in range(len(depths) - 1):
        starts = [(row, column) for column in range(len(xs) - 1) if (row, column) in ends]
        cells = [in_rows(content.get(start, ())) for start in starts]
        spans = [(ends[start][1] - start[1] + 1, ends[start][0] - row + 1) for start in starts]
        if all(rows == 1 for _, rows in spans) and _lacks_rules(cells, is_whole_body=len(depths) < 5):
            for line in in_rows(piece for start in starts for piece in content.get(start, ())):
                parts = ([p for p in line if xs[c] <= p.centre[0] < xs[ends[r, c][1] + 1]] for r, c in starts)
                texts = (line_of(part, " ") if part else "" for part in parts)
                table.append([Cell(text, *span) for text, span in zip(texts, spans, strict=True)])
        elif any(len(lines) > _LINES_OF_A_CELL or _holds_a_table(lines) for lines in cells) and len(xs) < 4:
            return None
        else:
            widths = (xs[ends[start][1] + 1] - xs[start[1]] for start in starts)
            texts = (_unwrapped(lines, width) for lines, width in zip(cells, widths, strict=True))
            table.append([Cell(text, *span) for text, span in zip(texts, spans, strict=True)])
    return table_text(table)


def _apart(values: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > 2 * _NEAR:
            kept.append(value)
    return kept


def _owners(rules: Sequence[Box], xs: Sequence[float], depths: Sequence[float]) -> dict[Place, Place]:
    """Maps each place of the grid to the top left place of its cell: no rule parts a merged one."""
    walls = [[r for r in rules if not r.width and abs(r.left - x) <= 2 * _NEAR] for x in xs]
    floors = [[r for r in rules if r.width and abs(r.top + depth) <= 2 * _NEAR] for depth in depths]
    owners: dict[Place, Place] = {}
    for row, (top, bottom) in enumerate(pairwise(depths)):
        y = -(top + bottom) / 2
        cuts = [c for c in range(1, len(xs) - 1) if any(rule.bottom < y < rule.top for rule in walls[c])]
        for first, end in pairwise([0, *cuts, len(xs) - 1]):
            x, above = (xs[first] + xs[end]) / 2, owners.get((row - 1, first))
            goes_on = (
                above is not None
                and above[1] == first
                and owners[row - 1, end - 1] == above != owners.get((row - 1, end))
                and not any(rule.left < x < rule.right for rule in floors[row])
            )
            for column in range(first, end):
                owners[row, column] = above if above and goes_on else (row, first)
    return owners


def _lacks_rules(cells: Sequence[list[Row]], *, is_whole_body: bool) -> bool:
    """Tells a band that holds several rows, as in a lab report whose only rules part its columns."""
    filled = [lines for lines in cells if lines]
    if len(filled) < 2 or len(filled[0]) < 2:
        return False
    baselines = [line[0].style.baseline for line in filled[0]]
    starts = set()
    for lines in filled[1:]:
        level = [line for line in lines if any(abs(line[0].style.baseline - y) < 1.5 for y in baselines)]
        values = [line for line in level if is_value(line[0])]
        if len(values) > max(1, len(lines) / 2):
            return True
        starts |= {round(lines[0][0].style.baseline)} if values else set()
    return is_whole_body and len(starts) > 1 and not any(line[0].text[0].islower() for line in filled[0])


def _holds_a_table(lines: Sequence[Row]) -> bool:
    return sum(len(line) > 2 for line in lines) > 1


def _unwrapped(lines: Sequence[Row], width: float) -> str:
    """Joins with a space the lines that only the cell's width has parted."""
    text = line_of(lines[0], " ") if lines else ""
    for above, line in pairwise(lines):
        following = line[0]
        word = following.width * (len(following.text.partition(" ")[0]) + 1) / max(len(following.text), 1)
        is_full = above[-1].right - above[0].left + word > width - 14
        are_values = is_value(following) and above[-1].text.isdigit()
        text += (" " if is_full and not are_values else "\n") + line_of(line, " ")
    return text


@dataclass(repr=False, slots=True)
class _Column(Box):
    cells: dict[int, TextBox]  # By row.


def aligned_tables(rows: Sequence[Row]) -> Iterator[tuple[int, int, str]]:
    """Yields the first row, the end and the text of each table that has no rule between its columns."""
    start = 0
    while start < len(rows):
        end = start + 1
        if len(_cells(rows[start])) > 1:
            second = _cells(rows[start])[1]
            while end < len(rows) and _goes_on(rows[end - 1], rows[end], second):
                end += 1
            while len(_cells(rows[end - 1])) < 2 and rows[end - 1][0].left < second.left - second.height:
                end -= 1
            body = rows[start:end]
            if len(body) > 1 and any(len(row) > 1 for row in body) and (text := _aligned_table(body)):
                yield start, end, text
        start = end


def _cells(row: Row) -> Row:
    return [cell for piece in row for cell in piece.cells or [piece]]


def _goes_on(above: Row, row: Row, second: TextBox) -> bool:
    first = row[0]
    if above[0].bottom - first.top > 2.5 * first.height or any("\n" in piece.text for piece in row):
        return False
    if _labels_in(above) > 1 and len(row) > 2 and not _labels_in(row):
        return False  # A table under a form, whose last label would head a column.
    is_prose = first.left < second.left - first.height and first.right > second.right and not first.cells
    return len(row) > 1 or not is_prose


def _labels_in(row: Row) -> int:
    return sum(len(re.findall(r"(?<!\d):|:(?!\d)", piece.text)) for piece in row)


def _aligned_table(rows: Sequence[Row]) -> str | None:
    rows = [_cells(row) for row in rows]
    if not 2 < max(map(len, rows)) < _MOST_COLUMNS:
        return None
    header = max(range(min(len(rows), 3)), key=lambda rank: len(rows[rank]))
    columns: list[_Column] = []
    for rank in sorted(range(len(rows)), key=lambda rank: (rank != header, -len(rows[rank]))):
        for piece in rows[rank]:
            _place(piece, rank, columns)
        if len(columns) > _MOST_COLUMNS:
            return None
    columns.sort(key=lambda column: column.left + column.right)
    _join_to_titles(columns, header)
    table = [[c.cells[rank].text if rank in c.cells else "" for c in columns] for rank in range(len(rows))]
    in_order = ([c.cells[rank].left for c in columns if rank in c.cells] for rank in range(len(rows)))
    if any(lefts != sorted(lefts) for lefts in in_order):
        return None
    return table_text(table)


def _place(piece: TextBox, rank: int, columns: list[_Column]) -> None:
    under = [column for column in columns if column.overlap(piece) > 0]
    free = [column for column in under if rank not in column.cells]
    if free:
        # A long text starts in its own column, and runs on under the next ones.
        column = min(free, key=lambda c: min(abs(c.left - piece.left), abs(c.right - piece.right)))
        column.cells[rank] = piece
        if len(under) == 1:
            column.left, column.right = min(column.left, piece.left), max(column.right, piece.right)
    elif under:  # Two pieces under one title, such as a value and its flag.
        column = max(under, key=piece.overlap)
        first = column.cells[rank]
        column.cells[rank] = TextBox(*first.edges, f"{first.text} {piece.text}", first.style)
    else:
        columns.append(_Column(*piece.edges, {rank: piece}))


def _join_to_titles(columns: list[_Column], header: int) -> None:
    """Gives the nearest title to values that have none right above, as when titles alone are centred."""
    for column in [column for column in columns if header not in column.cells]:
        place = next(place for place, other in enumerate(columns) if other is column)
        if not place and not any(map(is_value, column.cells.values())):
            title = columns[1]
            if any(map(is_value, title.cells.values())) or title.cells.keys() == {header}:
                continue  # The names of the rows, under an empty corner.
        beside = [other for other in columns[max(place - 1, 0) : place + 2] if header in other.cells]
        nearest = max(beside, key=lambda other: other.cells[header].overlap(column), default=None)
        if nearest and nearest.cells.keys().isdisjoint(column.cells):
            nearest.cells |= column.cells
            del columns[place]
