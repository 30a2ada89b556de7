"""Reads what one page of a PDF holds: text, pictures, form fields and annotations."""

import ctypes
import math
import unicodedata
from collections.abc import Callable
from contextlib import closing

import pypdfium2.raw as pdfium
from PIL import Image
from pypdfium2 import PdfPage, PdfTextPage

from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_PIXELS
from paravent.connectors.sources.pdf.layout import TextBox, in_reading_order
from paravent.errors import InputError
from paravent.policies.columns import column_entity

_DPI = 300
_MAX_CHARACTERS = 200_000
_SHARE_OF_A_SCAN = 0.1
_CAPTION = 200  # Characters. More over a picture, and they are its own text layer, or it is a letterhead.


def text_layer(page: PdfPage) -> str:
    """Returns the page's text, or nothing when its fonts do not say which letters they draw."""
    with closing(page.get_textpage()) as layer:
        if layer.count_chars() > _MAX_CHARACTERS:
            raise InputError(
                f"A page has more than {_MAX_CHARACTERS:,} characters. Export it again.",
                code="file_too_large",
            )
        pieces, slanted = _pieces(layer)
    text = f"{in_reading_order(pieces)}\n\n{slanted.strip()}".strip()
    garbled = [c for c in text if c == "\ufffd" or (unicodedata.category(c)[0] == "C" and c not in "\n\t")]
    return "" if len(garbled) > len(text) / 5 else text.translate(dict.fromkeys(map(ord, garbled), " "))


def _pieces(layer: PdfTextPage) -> tuple[list[TextBox], str]:
    """Returns the upright pieces, then the slanted text, as in a margin or on a page that lies on its side,
    in the order it is drawn."""
    pieces: list[TextBox] = []
    slanted: list[str] = []
    box, space, upright = pdfium.FS_RECTF(), "", True
    for place in range(layer.count_chars()):
        code = pdfium.FPDFText_GetUnicode(layer, place)
        character = "-" if code == 2 else chr(code)  # 2 is PDFium's hyphen at the end of a line.
        if character.isspace() and pdfium.FPDFText_IsGenerated(layer, place):
            space = "\n" if character in "\r\n" else " "
            continue
        was_upright, upright = upright, math.cos(pdfium.FPDFText_GetCharAngle(layer, place)) > 0.9
        if not upright:
            slanted += "\n" if was_upright else space, character
        else:
            pdfium.FPDFText_GetLooseCharBox(layer, place, box)
            letter = TextBox(character, box.left, box.bottom, box.right, box.top)
            last = pieces[-1] if pieces else None
            if last and last.is_level_with(letter) and -1 < (box.left - last.right) / max(last.height, 1) < 1:
                last.text += " " * bool(space) + character
                last.right = max(last.right, letter.right)
            elif not character.isspace():
                pieces.append(letter)
        space = ""
    return pieces, "".join(slanted)


def has_unread_picture(page: PdfPage) -> bool:
    width, height = page.get_size()
    area = 0.0
    with closing(page.get_textpage()) as layer:
        for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
            left, bottom, right, top = picture.get_bounds()
            container = picture.container
            while container is not None:  # Inside a form, bounds are in the form's own units.
                left, bottom, right, top = container.get_matrix().on_rect(left, bottom, right, top)
                container = container.container
            size = (right - left) * (top - bottom)
            if (
                size > width * height / 200
                and len(layer.get_text_bounded(left, bottom, right, top)) < _CAPTION
            ):
                area += size
    return bool(area > _SHARE_OF_A_SCAN * width * height)


def picture_of(page: PdfPage, *, without_text: bool) -> Image.Image:
    if without_text:
        for text in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
            pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
    width, height = page.get_size()
    scale = min(_DPI / 72, math.sqrt(MAX_PIXELS / 4 / (width * height)))
    with closing(page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)) as bitmap:
        picture: Image.Image = bitmap.to_pil().copy()
        return picture


def write_annotations(page: PdfPage, form: Form) -> None:
    for place in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, place)
        try:
            subtype = pdfium.FPDFAnnot_GetSubtype(note)
            if subtype == pdfium.FPDF_ANNOT_WIDGET and page.formenv:
                name = _string(pdfium.FPDFAnnot_GetFormFieldName, page.formenv, note).rpartition(".")[2]
                value = _string(pdfium.FPDFAnnot_GetFormFieldValue, page.formenv, note)
                if value != "Off":
                    form.line(name.replace("_", " "), value, column_entity(name))
            elif subtype != pdfium.FPDF_ANNOT_POPUP:
                is_field = subtype == pdfium.FPDF_ANNOT_WIDGET
                form.line(
                    "Annotation",
                    _string(pdfium.FPDFAnnot_GetStringValue, note, b"V" if is_field else b"Contents"),
                )
                if not is_field:
                    form.person("Annoté par", _string(pdfium.FPDFAnnot_GetStringValue, note, b"T"))
        finally:
            pdfium.FPDFPage_CloseAnnot(note)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0").replace("\r", "\n")
