"""Writes a table so that each value stays under its heading, whatever cells are empty or merged."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from paravent.connectors.sources.limits import MAX_COLUMNS, MAX_TABLE_CHARACTERS
from paravent.errors import InputError

# Stands in the further columns of a wide cell. Repeated there, "3 g" a day would read as 3 g at each meal.
MERGED = "(même cellule)"
_LONGEST_REPEAT = 200


class Cell(NamedTuple):
    text: str
    columns: int = 1
    rows: int = 1


def repeated(text: str) -> str:
    """Returns what stands in the further rows of a tall cell: its text, unless that is long."""
    return text if len(text) <= _LONGEST_REPEAT else MERGED


def squared(rows: Iterable[Iterable[Cell | str]]) -> list[list[str]]:
    """Returns rows of one length. As in HTML, a row does not list the places that a cell above covers.

    A tall cell's text is repeated in each of its rows."""
    grid: list[list[str]] = []
    above: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row that it covers.
    size = width = 0
    for rank, cells in enumerate(rows):
        row = {column: text for column, (text, last) in above.items() if last >= rank}
        column = 0
        for given in cells:
            cell = Cell(given) if isinstance(given, str) else given
            while column in row:
                column += 1
            require_room(column + cell.columns, size)
            for offset in range(max(cell.columns, 1)):
                row[column] = MERGED if offset and cell.text.strip() else cell.text.strip()
                if cell.rows > 1:
                    above[column] = repeated(row[column]), rank + cell.rows - 1
                column += 1
        grid.append([row.get(place, "") for place in range(max(row, default=-1) + 1)])
        size, width = size + sum(map(len, row.values())), max(width, len(grid[-1]))
        require_room(width, size + width * len(grid))
    return [row + [""] * (width - len(row)) for row in grid]


def table_text(rows: Iterable[Iterable[Cell | str]]) -> str:
    """Writes a row a line, with no line break at the end.

    Tabs part the cells of a full table. One with gaps has bars, for a run of tabs is easily miscounted. A
    table that only lays out a page, in one column or one row, gives its blocks one after the other."""
    grid = [row for row in squared(rows) if any(row)]
    used = [column for column in zip(*grid, strict=True) if set(column) - {"", MERGED}]
    grid = [list(row) for row in zip(*used, strict=True)]
    texts = [text for row in grid for text in row]
    holds_table = any(text.count("\n") and (" |\n| " in text or text.count("\t") > 1) for text in texts)
    if len(used) == 1 or holds_table or (len(grid) == 1 and any("\n" in text for text in texts)):
        return "\n".join(text for text in texts if text not in ("", MERGED))
    if all(texts) and MERGED not in texts:
        return "\n".join("\t".join(map(_on_one_line, row)) for row in grid)
    return "\n".join(
        f"| {' | '.join(_on_one_line(text).replace('|', '¦') for text in row)} |" for row in grid
    )


def _on_one_line(text: str) -> str:
    """Joins a cell's lines with a mark, or a 1 above a 250 would make 1 250."""
    lines = filter(None, map(str.strip, text.replace("\t", "\n").split("\n")))
    # A label stays beside its value, which detection finds by it.
    return re.sub(r"(?<=[:;,.])\n|(?<=[^\W\d])\n(?=\d)", " ", "\n".join(lines)).replace("\n", " ; ")


def require_room(columns: int, characters: int) -> None:
    if columns > MAX_COLUMNS or characters > MAX_TABLE_CHARACTERS:
        raise InputError(
            f"A table has over {MAX_COLUMNS:,} columns or {MAX_TABLE_CHARACTERS:,} characters. Split it.",
            code="file_too_large",
        )
