"""Holds what the readers of XLSX, ODS and XLS share: styled text, merged cells, and what is left out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from paravent.cause import Note
from paravent.connectors.sources.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from paravent.connectors.sources.notation import UNKNOWN_SYMBOL, Level, Run, in_font, written
from paravent.errors import InputError

Line = tuple[int, list[str]]  # The number that a spreadsheet shows, and the cells.
Remark = tuple[int, str]  # A column, from 0, and a note on its cell.

TITLES = Note("title_rows", "Rows taken for titles, and left out")
NO_VALUE = Note(
    "formulas_empty", "Formulas with no stored value, read as empty (save the workbook in a spreadsheet)"
)
DRAWINGS = Note("drawings_unread", "Pictures, charts, text boxes and controls, which are not read")
STRAY_NOTES = Note("stray_notes", "Notes that are on no row of data, and left out")
UNKNOWN_SIGNS = Note("cell_signs", f"Cells with a sign that is not known, written {UNKNOWN_SYMBOL}")
CONDITIONAL_STRIKES = Note(
    "conditional_strikes", "Conditional formats that may strike cells out, which are not applied"
)


class Spanned(str):
    """Is an empty cell that the merged cell to its left covers."""

    __slots__ = ()


SPANNED = Spanned()


class CellFont(NamedTuple):
    name: str = ""  # Of a font of symbols only.
    level: Level = ""
    struck: bool = False


PLAIN = CellFont()


class Merge(NamedTuple):
    """Gives rows as a spreadsheet numbers them, and columns from 0. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(repr=False)
class Sheet:
    """Holds the rows that are not empty, which can be read once. A row's remarks are there when it comes."""

    name: str
    left_out: Counter[Note]  # Of the whole workbook, by the note that says what.
    lines: Iterator[Line] = field(default_factory=lambda: iter(()))
    remarks: dict[int, list[Remark]] = field(default_factory=dict)

    def styled(self, runs: Iterable[tuple[str, CellFont]]) -> str:
        runs = list(runs)
        text = written(Run(in_font(text, font.name), font.level, font.struck) for text, font in runs).strip()
        if UNKNOWN_SYMBOL in text:
            self.left_out[UNKNOWN_SIGNS] += 1
        return runs[0][0] if runs and runs[0][0] == text else text  # It may be a PaddedNumber.

    def remark(self, row: int, column: int, text: str) -> None:
        if text.strip():
            self.remarks.setdefault(row, []).append((column, " ".join(text.split())))


def as_notes(left_out: Counter[Note]) -> list[Note]:
    return [what.counting(count) for what, count in left_out.items() if count]


def unmerged(rows: Iterable[tuple[int, dict[int, str]]], merges: list[Merge]) -> Iterator[Line]:
    """Repeats a tall cell in each of its rows that has something else, and marks what a wide one covers.

    `merges` are in descending order, and may be filled as the rows are read."""
    covered: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row.
    size = 0
    for number, cells in rows:
        while merges and merges[-1].top <= number:
            top, left, bottom, right = merges.pop()
            if top == number and (text := cells.get(left)) and left not in covered:
                covered |= dict.fromkeys(range(left + 1, min(right + 1, MAX_COLUMNS)), (SPANNED, bottom))
                covered[left] = text, bottom
        if covered:
            has_its_own = bool(cells)
            cells |= {
                column: text for column, (text, last) in covered.items() if last >= number and has_its_own
            }
            covered = {column: cover for column, cover in covered.items() if cover[1] > number}
        if cells:
            width = max(cells) + 1
            size += width + sum(map(len, cells.values()))
            require_room(width, size)
            yield number, [cells.get(column, "") for column in range(width)]


def require_room(columns: int, characters: int = 0) -> None:
    """Refuses a small file that repeats a cell, a row or a text without end."""
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has more than {MAX_COLUMNS:,} columns. Split it.", code="file_too_large")
    if characters > MAX_UNPACKED_BYTES:
        raise InputError(
            f"A sheet has more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB of text. Split it.",
            code="file_too_large",
        )
