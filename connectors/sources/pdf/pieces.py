"""Gathers glyphs into pieces of lines, and spells what is struck, raised, lowered, stacked or ticked."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise

from paravent.connectors.sources.notation import Level, Run, box, fraction, written
from paravent.connectors.sources.pdf.boxes import Box, Glyph, Style, TextBox, around
from paravent.connectors.sources.pdf.drawing import Drawing
from paravent.connectors.sources.pdf.glyphs import whole_characters

_LONGEST_SCRIPT = 12
_MOST_MARKS = 1500  # Rules or squares. A page that has more is a chart.
_TICKS = "xX×✓✔✕✖✗✘☒☑●■"


def as_pieces(glyphs: list[Glyph], drawing: Drawing, strikes: Sequence[Box] = ()) -> list[TextBox]:
    """Returns the pieces in the order of drawing. `strikes` are areas whose text is struck out."""
    if strikes or drawing.across or drawing.squares:
        lines = _Lines(glyphs)
        for area in strikes[:_MOST_MARKS]:
            for glyph in lines.within(area):
                glyph.struck = True
        if len(drawing.across) < _MOST_MARKS:
            _stack_fractions(lines, drawing)
            _strike(lines, drawing)
        boxes = _check_boxes(lines, drawing) if len(drawing.squares) < _MOST_MARKS else []
        glyphs = [glyph for glyph in glyphs if glyph.text] + boxes
    draws_spaces = any(glyph.text == " " for glyph in glyphs)
    # A sign parts the line that passes under it, as a rule does.
    walls = [Box(g.centre[0], g.bottom, g.centre[0], g.top) for g in glyphs if not g.style.font]
    pieces = [_piece(run, rank) for rank, run in enumerate(_runs(glyphs, drawing.upright + walls))]
    for piece in pieces if draws_spaces else ():
        run = piece.glyphs
        cuts = [
            place
            for place, glyph in enumerate(run)
            if glyph.after_gap and place and glyph.left - run[place - 1].right > 0.2 * glyph.style.size
        ]
        parts = (run[start:end] for start, end in pairwise([0, *cuts, len(run)])) if cuts else ()
        piece.cells = [cell for part in parts if (cell := _piece(part, piece.rank)).text]
    return pieces


def sign_at(place: Box, text: str) -> Glyph:
    """Makes a glyph of what is not drawn as text, such as a check box."""
    size = min(max(place.height, 8), 12)
    bottom = place.centre[1] - size / 2
    return Glyph(
        place.left, bottom, place.right, bottom + size, text, Style(b"", size, bottom + size / 5), True
    )


class _Lines:
    """Finds glyphs by their place."""

    def __init__(self, glyphs: Sequence[Glyph]) -> None:
        lines: dict[float, list[Glyph]] = {}
        for glyph in glyphs:
            if not glyph.text.isspace():
                lines.setdefault(glyph.style.baseline, []).append(glyph)
        self._baselines = sorted(lines)
        self._lines = [lines[baseline] for baseline in self._baselines]

    def standing(self, left: float, low: float, right: float, high: float) -> list[Glyph]:
        """Returns the glyphs whose baseline is between two heights, and whose middle is between two ends."""
        lines = self._lines[bisect_left(self._baselines, low) : bisect_right(self._baselines, high)]
        return [g for line in lines for g in line if 2 * left <= g.left + g.right <= 2 * right and g.text]

    def within(self, area: Box) -> list[Glyph]:
        near = self.standing(area.left, area.bottom - 10, area.right, area.top)
        return [g for g in near if area.bottom <= g.style.baseline + 0.3 * g.style.size <= area.top]


def _strike(lines: _Lines, drawing: Drawing) -> None:
    """Marks the glyphs that a rule crosses. An underline is lower, and a table's rule has its like."""
    extents = Counter((round(rule.left), round(rule.right)) for rule in drawing.across)
    for rule in drawing.across:
        near = lines.standing(rule.left, rule.top - 12, rule.right, rule.top - 0.8)
        crossed = [g for g in near if 0.14 < (rule.top - g.style.baseline) / g.style.size < 0.52]
        if crossed:
            text, size = around(crossed), crossed[0].style.size
            fits = max(text.left - rule.left, rule.right - text.right) < 1.5 * size
            is_alone = extents[round(rule.left), round(rule.right)] < 3
            # One line through a whole row of a table, unlike a frame that passes behind its title.
            if fits or (is_alone and text.width > rule.width / 2):
                for glyph in crossed:
                    glyph.struck = True


def _stack_fractions(lines: _Lines, drawing: Drawing) -> None:
    """Makes one glyph of a number over a bar over a number, which stand astride a line of text."""
    for bar in [rule for rule in drawing.across if rule.width < 60]:
        over = lines.standing(bar.left, bar.top + 0.3, bar.right, bar.top + 8)
        under = over and lines.standing(bar.left, bar.top - 14, bar.right, bar.top - 3)
        if not under or any(len({g.style.baseline for g in term}) > 1 for term in (over, under)):
            continue
        terms, size = ["".join(g.text for g in term) for term in (over, under)], over[0].style.size
        low, high = under[0].style.baseline + 0.2 * size, bar.top
        beside = lines.standing(bar.left - 2 * size, low, bar.right + 2 * size, high)
        is_tight = bar.width < around([*over, *under]).width + 0.7 * size
        if beside and is_tight and all(re.fullmatch(r"[\w.,+-]+", term) for term in terms):
            for glyph in (*over, *under):
                glyph.text = ""
            whole, line = over[0], beside[0]
            whole.text, whole.style, whole.after_gap = fraction(*terms), line.style, False
            whole.left, whole.bottom, whole.right, whole.top = bar.left, line.bottom, bar.right, line.top
            drawing.across.remove(bar)


def _check_boxes(lines: _Lines, drawing: Drawing) -> list[Glyph]:
    """Returns a sign for each small square that has a label. Squares that touch take a number's digits."""
    signs, squares = [], {(round(square.left), round(square.top)): square for square in drawing.squares}
    for (left, top), square in squares.items():
        steps = (round(way * square.width) + near for way in (-1, 1) for near in (-1, 0, 1))
        inside = lines.within(square)
        if any((left + step, top) in squares for step in steps) or any(g.text not in _TICKS for g in inside):
            continue
        if lines.standing(square.left - 400, square.bottom - 4, square.right + 60, square.top):
            is_ticked = bool(inside) or any(square.holds(*tick.centre) for tick in drawing.ticks)
            signs.append(sign_at(square, box(is_ticked)))
            for glyph in inside:
                glyph.text = ""
    return signs


def _runs(glyphs: Sequence[Glyph], rules: Sequence[Box]) -> list[list[Glyph]]:
    """Gathers the glyphs that follow one another on a line, with no wide gap or rule between them."""
    runs: list[list[Glyph]] = []
    run: list[Glyph] = []
    style, right, height, walls, is_level = None, 0.0, 1.0, list[float](), False
    for glyph in glyphs:
        if glyph.style is not style:
            style = glyph.style
            is_level = bool(run and style.font) and (
                style.baseline == run[0].style.baseline
                or run[0].is_level_with(glyph)
                or (run[-1].style.size != style.size and run[-1].is_level_with(glyph))
            )
            if 0 < len(rules) < _MOST_MARKS:
                y = style.baseline + style.size / 3
                walls = [rule.left for rule in rules if rule.bottom < y < rule.top]
        if glyph.text == " ":
            run += [glyph] * is_level
            continue
        gap = glyph.left - right  # Spaces count as a gap: they may line up a table.
        is_near = is_level and -height < gap < (1.4 * height if run[-1].text == " " else height)
        if is_near and not (gap > 0.1 and walls and any(right - 1 < x < glyph.left + 1 for x in walls)):
            run.append(glyph)
            right = glyph.right if glyph.right > right else right
        elif glyph.text.strip():
            run, right, height = [glyph], glyph.right, max(glyph.top - glyph.bottom, 1)
            runs.append(run)
            is_level = bool(style.font)
    return runs


def _piece(glyphs: list[Glyph], rank: int) -> TextBox:
    while len(glyphs) > 1 and glyphs[-1].text.isspace():
        glyphs.pop()
    first = main = glyphs[0]
    baseline = first.style.baseline
    if any(glyph.struck or glyph.style.baseline != baseline for glyph in glyphs):
        main = max(glyphs, key=lambda glyph: round(glyph.style.size))
        text = written(_styled(glyphs))
    else:
        text = "".join([" " + glyph.text if glyph.after_gap else glyph.text for glyph in glyphs])
    text = whole_characters(text.strip().replace("  ", " "))
    right = max(first.right, glyphs[-1].right)
    return TextBox(first.left, main.bottom, right, main.top, text, main.style, rank, glyphs)


def word_of(glyphs: list[Glyph]) -> str:
    """Spells a word as its piece does, but with no mark of what is struck."""
    standing = [place for place, glyph in enumerate(glyphs) if not glyph.struck]
    # What is struck inside a word is written at the end of its line.
    own = [g for p, g in enumerate(glyphs) if not (g.struck and standing and standing[0] < p < standing[-1])]
    return whole_characters(written(run._replace(struck=False) for run in _styled(own)).strip())


def _styled(glyphs: list[Glyph]) -> list[Run]:
    groups = [
        list(group) for _, group in groupby(glyphs, lambda g: (round(g.style.baseline, 1), g.style.size))
    ]
    runs: list[Run] = []
    line, level = None, ""
    for before, group, after in zip([None, *groups], groups, [*groups[1:], None], strict=False):
        touches_before = before is not None and _touch(before[-1], group[0])
        touches_after = after is not None and _touch(group[-1], after[0])
        reference = line or (after[0].style if after else group[0].style)
        level = _level(group, reference) if touches_before or touches_after else ""
        if not level:
            line = group[0].style
        for glyph in group:
            if glyph.after_gap and not (glyph is group[0] and touches_before):
                runs.append(Run(" ", struck=glyph.struck and bool(runs) and runs[-1].struck))
            runs.append(Run(glyph.text, "" if glyph.text.isspace() else level, glyph.struck))
    for place in range(1, len(runs) - 1):  # A stroke may skip the spaces between its words.
        if runs[place].text.isspace():
            runs[place] = runs[place]._replace(struck=runs[place - 1].struck and runs[place + 1].struck)
    return runs


def _touch(before: Glyph, after: Glyph) -> bool:
    gap = (after.left - before.right) / max(before.style.size, after.style.size)
    return gap < 0.18 and not before.text.isspace() and not after.text.isspace()


def _level(group: Sequence[Glyph], line: Style) -> Level:
    style = group[0].style
    scale, shift = style.size / line.size, (style.baseline - line.baseline) / line.size
    if len(group) > _LONGEST_SCRIPT or not 0.4 < scale < 1.02:
        return ""
    is_smaller = scale < 0.9
    if shift > (0.12 if is_smaller else 0.24):
        return "raised"
    return "lowered" if shift < (-0.04 if is_smaller else -0.24) else ""
