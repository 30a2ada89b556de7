"""Reads the form fields and annotations of a page."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from paravent.connectors.sources.form import Form
from paravent.connectors.sources.notation import box
from paravent.connectors.sources.pdf.boxes import Box, Glyph, around
from paravent.connectors.sources.pdf.pieces import sign_at
from paravent.policies.columns import column_entity

_TICKABLE = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_STROKES = (pdfium.FPDF_ANNOT_LINE, pdfium.FPDF_ANNOT_INK)
_HEIGHT_OF_A_STROKE = 9
_LONGEST_IN_PLACE = 60
_MOST_IN_PLACE = 500


@dataclass(repr=False)
class Annotations:
    """Holds what goes among the page's text, and the lines that follow it."""

    strikes: list[Box] = field(default_factory=list)
    signs: list[Glyph] = field(default_factory=list)
    lines: list[tuple[str, str, str | None]] = field(default_factory=list)  # Label, value, entity.
    authors: list[str] = field(default_factory=list)
    has_drawings: bool = False

    def write(self, form: Form) -> None:
        for line in self.lines:
            form.line(*line)
        for author in dict.fromkeys(self.authors):
            form.person("Annoté par", author)


def read_annotations(page: PdfPage, glyphs: Sequence[Glyph], quarters: int) -> Annotations:
    found, count = Annotations(), pdfium.FPDFPage_GetAnnotCount(page)
    baselines = {glyph.style.baseline for glyph in glyphs} if count else set()
    for place in range(count):
        note = pdfium.FPDFPage_GetAnnot(page, place)
        try:
            subtype, rectangle = pdfium.FPDFAnnot_GetSubtype(note), pdfium.FS_RECTF()
            pdfium.FPDFAnnot_GetRect(note, rectangle)
            area = _box((rectangle.left, rectangle.bottom), (rectangle.right, rectangle.top)).turned(quarters)
            if subtype == pdfium.FPDF_ANNOT_WIDGET:
                has_label = any(area.bottom - 3 < baseline < area.top for baseline in baselines)
                _add_field(found, page, note, area if has_label and place < _MOST_IN_PLACE else None)
            elif subtype not in (pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_LINK):
                _add_remark(found, note, subtype, area, quarters)
        finally:
            pdfium.FPDFPage_CloseAnnot(note)
    return found


def _add_field(found: Annotations, page: PdfPage, note: Any, area: Box | None) -> None:
    """Puts a value beside its printed label or under its column, for a field's own name may say nothing."""
    name, state = _value(note, b"T"), _value(note, b"AS")
    value, is_tickable = _value(note, b"V"), bool(state)
    if page.formenv:
        name = _string(pdfium.FPDFAnnot_GetFormFieldName, page.formenv, note).rpartition(".")[2]
        value = _string(pdfium.FPDFAnnot_GetFormFieldValue, page.formenv, note)
        is_tickable = pdfium.FPDFAnnot_GetFormFieldType(page.formenv, note) in _TICKABLE
    label, entity = name.replace("_", " ") or "Annotation", column_entity(name)
    if is_tickable:
        is_ticked = (state or value) not in ("", "Off")
        if area:
            found.signs.append(sign_at(area, box(is_ticked)))
        elif is_ticked:
            found.lines.append((label, f"{box(True)} {'' if value in ('Yes', 'On') else value}", None))
    elif area and not entity and value.strip() and len(value) < _LONGEST_IN_PLACE and "\n" not in value:
        found.signs.append(sign_at(area, value.strip()))
    else:
        found.lines.append((label, value, entity))


def _add_remark(found: Annotations, note: Any, subtype: int, area: Box, quarters: int) -> None:
    contents = _value(note, b"Contents")
    if subtype == pdfium.FPDF_ANNOT_STRIKEOUT:
        found.strikes += [line.turned(quarters) for line in _marked_lines(note)] or [area]
    elif subtype in _STROKES and area.height < min(_HEIGHT_OF_A_STROKE, area.width):
        y = area.centre[1]
        found.strikes.append(Box(area.left, y - 2, area.right, y + 2))
    elif subtype in (pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_STAMP) and not contents:
        found.has_drawings = True
    found.lines.append(("Annotation", contents, None))
    found.authors.append(_value(note, b"T"))


def _marked_lines(note: Any) -> list[Box]:
    lines, quad = [], pdfium.FS_QUADPOINTSF()
    for place in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
        pdfium.FPDFAnnot_GetAttachmentPoints(note, place, quad)
        lines.append(_box((quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)))
    return lines


def _box(*corners: tuple[float, float]) -> Box:
    return around(Box(x, y, x, y) for x, y in corners)


def _value(note: Any, key: bytes) -> str:
    return _string(pdfium.FPDFAnnot_GetStringValue, note, key)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0").replace("\r", "\n")
