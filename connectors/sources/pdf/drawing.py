"""Finds what a page draws besides text: rules, check boxes, pictures, and letters turned into curves."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from paravent.connectors.sources.notation import is_symbol_font
from paravent.connectors.sources.pdf.boxes import Box, around
from paravent.connectors.sources.pdf.glyphs import TextLayer, font_name

_THIN = 2.2
_SMALLEST_SQUARE, _LARGEST_SQUARE = 5, 18
_MOST_SEGMENTS = 600  # A longer path is a curve or a trace.
_MOST_SHAPES = 6000  # So is a page that has more.
_MAX_DEPTH = 15
_SEGMENTS_OF_A_LETTER, _SEGMENTS_OF_A_LINE_OF_TEXT = 9, 300

Point = tuple[float, float]


@dataclass(repr=False)
class Drawing:
    """Holds boxes that are turned like the text, but for `pictures`, which are in the page's own space."""

    across: list[Box] = field(default_factory=list)  # Horizontal rules, with no height.
    upright: list[Box] = field(default_factory=list)  # Vertical rules, with no width.
    squares: list[Box] = field(default_factory=list)
    ticks: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    lost_signs: list[Box] = field(default_factory=list)

    def add_rule(self, box: Box) -> None:
        x, y = box.centre
        if box.height <= _THIN < box.width:
            self.across.append(Box(box.left, y, box.right, y))
        elif box.width <= _THIN < box.height:
            self.upright.append(Box(x, box.bottom, x, box.top))


def read_drawing(page: PdfPage, layer: TextLayer) -> Drawing:
    quarters = layer.quarters
    drawing, curves, shapes = Drawing(), list[tuple[Box, int]](), 0
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for shape, kind, outer in _shapes(page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            if bytes(shape) not in layer.objects and _is_a_lost_sign(shape):
                x, y = Box(*_matrix(shape, outer).on_rect(0, 0, 0, 0)).turned(quarters).centre
                drawing.lost_signs.append(Box(x, y - 2, x + 7, y + 9))
            continue
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(_bounds(shape, outer))
            continue
        pdfium.FPDFPath_GetDrawMode(shape, fill, stroke)
        segments, shapes = pdfium.FPDFPath_CountSegments(shape), shapes + 1
        is_curved = segments > _MOST_SEGMENTS
        if shapes < _MOST_SHAPES and not is_curved and (fill.value or stroke.value):
            outlines = list(islice(_outlines(shape, segments, outer, quarters), _MOST_SEGMENTS))
            for points in outlines:
                _add_outline(drawing, points, is_stroked=bool(stroke.value), is_filled=bool(fill.value))
            is_curved = segments >= _SEGMENTS_OF_A_LETTER and not all(map(_is_squared, outlines))
        if is_curved and fill.value:
            curves.append((_bounds(shape, outer), segments))
    if sum(segments for _, segments in curves) > _SEGMENTS_OF_A_LINE_OF_TEXT:
        drawing.pictures += _in_bands([box for box, _ in curves])
    return drawing


def _is_a_lost_sign(text: Any) -> bool:
    """Tells a symbol whose font is not in the file. PDFium leaves out what it cannot draw: µg would be g."""
    font = pdfium.FPDFTextObj_GetFont(text)
    return not pdfium.FPDFFont_GetIsEmbedded(font) and is_symbol_font(font_name(font))


def _shapes(
    parent: Any, count: Any, get: Any, outer: PdfMatrix | None = None, depth: int = 0
) -> Iterator[tuple[Any, int, PdfMatrix | None]]:
    """Yields paths, images and texts, each with the matrix of the forms that it is in."""
    for place in range(count(parent)):
        shape = get(parent, place)
        kind = pdfium.FPDFPageObj_GetType(shape)
        if kind in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_TEXT):
            yield shape, kind, outer
        elif kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _MAX_DEPTH:
            inner = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
            yield from _shapes(shape, *inner, _matrix(shape, outer), depth + 1)


def _matrix(shape: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(shape, raw)
    return PdfMatrix.from_raw(raw).multiply(outer) if outer else PdfMatrix.from_raw(raw)


def _bounds(shape: Any, outer: PdfMatrix | None) -> Box:
    edges = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(shape, *edges)
    values = [edge.value for edge in edges]
    return Box(*(outer.on_rect(*values) if outer else values))


def _outlines(shape: Any, segments: int, outer: PdfMatrix | None, quarters: int) -> Iterator[list[Point]]:
    a, b, c, d, e, f = _matrix(shape, outer).get()
    for _ in range(quarters):
        a, b, c, d, e, f = b, -a, d, -c, f, -e
    x, y, points = ctypes.c_float(), ctypes.c_float(), list[Point]()
    for place in range(segments):
        segment = pdfium.FPDFPath_GetPathSegment(shape, place)
        if len(points) and pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            yield points
            points = []
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((a * x.value + c * y.value + e, b * x.value + d * y.value + f))
    if points:
        yield points


def _box_of(*points: Point) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _is_squared(points: list[Point]) -> bool:
    return all(min(abs(x - u), abs(y - v)) < 0.2 for (x, y), (u, v) in pairwise(points))


def _add_outline(drawing: Drawing, points: list[Point], *, is_stroked: bool, is_filled: bool) -> None:
    box = _box_of(*points)
    shorter, longer = sorted((box.width, box.height))
    if shorter <= _THIN:
        drawing.add_rule(box)
    elif longer <= _LARGEST_SQUARE and not _is_squared(points):
        if len(points) < 13 or is_filled:  # An empty circle is not a mark.
            drawing.ticks.append(box)
    elif is_stroked and _SMALLEST_SQUARE <= shorter <= longer <= min(_LARGEST_SQUARE, shorter + 1.5):
        drawing.squares.append(box)
    elif is_stroked:
        for ends in pairwise(points):
            drawing.add_rule(_box_of(*ends))


def _in_bands(boxes: list[Box]) -> list[Box]:
    """Gathers the shapes that follow one another down the page."""
    bands: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.top):
        if bands and box.top > bands[-1].bottom - 30:
            bands[-1] = around((bands[-1], box))
        else:
            bands.append(box)
    return bands
