"""Builds a table from RTF, which gives each row's cells and, apart from them, where their right edges are."""

from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from paravent.connectors.sources.grid import Cell, repeated, table_text

_SAME_EDGE = 60  # In twentieths of a point. Rows drawn by hand do not line up exactly.


@dataclass
class RtfTable:
    lines: list[str] = field(default_factory=list)  # Of the cell that is open.
    _cells: list[str] = field(default_factory=list)
    _edges: list[tuple[int, str]] = field(default_factory=list)  # With how the cell is merged.
    _rows: list[tuple[int, list[str], list[tuple[int, str]]]] = field(default_factory=list)
    _left: int = 0
    _merge: str = ""

    def define(self, word: str, number: int) -> None:
        if word == "trowd":
            self._edges, self._left = [], 0
        elif word == "trleft":
            self._left = number
        elif word == "cellx":
            self._edges.append((number, self._merge))
            self._merge = ""
        else:
            self._merge = word

    def end_cell(self) -> None:
        self._cells.append("\n".join(self.lines).strip())
        self.lines = []

    def end_row(self) -> None:
        self._rows.append((self._left, self._cells, self._edges))
        self._cells = []

    def take(self) -> list[str]:
        """Returns the rows so far as text, and starts again. The last row's edges hold for the next."""
        if self._cells:
            self.end_row()
        lines = [table_text(self._placed())] * bool(self._rows) + self.lines
        self._rows, self.lines = [], []
        return lines

    def _placed(self) -> list[list[Cell]]:
        places = sorted({place for left, _, edges in self._rows for place in (left, *(x for x, _ in edges))})
        lines = [
            place for rank, place in enumerate(places) if not rank or place - places[rank - 1] > _SAME_EDGE
        ]
        # Rows with the same number of cells are one under the other, however their widths differ.
        is_regular = len({len(texts) for _, texts, _ in self._rows}) == 1 and _in_step(self._rows)
        rows, above = list[list[Cell]](), dict[int, str]()
        for left, texts, edges in self._rows:
            column = 0 if is_regular or not edges else bisect_right(lines, left) - 1
            cells = [Cell("", column)] if column else []
            for rank, text in enumerate(texts):
                edge, merge = edges[rank] if rank < len(edges) else (None, "")
                width = 1 if is_regular or edge is None else max(1, bisect_right(lines, edge) - 1 - column)
                above[column] = text or (repeated(above.get(column, "")) if merge == "clvmrg" else "")
                if merge == "clmrg" and cells and not text:
                    cells[-1] = cells[-1]._replace(columns=cells[-1].columns + width)
                else:
                    cells.append(Cell(above[column], width))
                column += width
            rows.append(cells)
        return rows


def _in_step(rows: list[tuple[int, list[str], list[tuple[int, str]]]]) -> bool:
    """Tells whether no row's cell ends where another row's next cell does, or further."""
    columns = list(zip(*([edge for edge, _ in edges] for _, _, edges in rows), strict=False))
    return all(max(one) + _SAME_EDGE < min(other) for one, other in pairwise(columns))
