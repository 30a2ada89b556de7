"""Writes a new PDF whose pages are pictures, under a text that is not drawn but can be searched."""

import ctypes
import io
from collections.abc import Sequence
from contextlib import closing
from statistics import median
from typing import IO, Any

import pypdfium2.raw as pdfium
from PIL import ImageFont
from pypdfium2 import PdfDocument, PdfImage, PdfMatrix, PdfPage

from paravent.connectors.sources.pdf.copy.words import Stretch
from paravent.connectors.sources.pdf.reader import PDFIUM

_CODES = 0x10000
_BLOCKS = [block for block in range(256) if not 0xD8 <= block <= 0xDF]  # But for the surrogates.


class SearchablePdf:
    """Holds its pages in memory. Nothing of the original file is in it: no object, property or attachment."""

    def __init__(self) -> None:
        with PDFIUM:
            self._pdf = PdfDocument.new()
            self._font = _font_of_one_glyph(self._pdf)
            self._advance = (self._width("x" * 11) - self._width("x")) / 10

    def add(
        self, jpeg: bytes, size: tuple[int, int], scale: float, lines: Sequence[Sequence[Stretch]]
    ) -> None:
        width, height = size[0] / scale, size[1] / scale
        with PDFIUM, closing(self._pdf.new_page(width, height)) as page:
            picture = PdfImage.new(self._pdf)
            picture.load_jpeg(io.BytesIO(jpeg), inline=True)
            picture.set_matrix(PdfMatrix().scale(width, height))
            page.insert_obj(picture)
            for line in lines:
                self._write(page, line, scale, height)
            page.gen_content()

    def save(self, output: IO[bytes]) -> None:
        with PDFIUM:
            self._pdf.save(output)

    def close(self) -> None:
        with PDFIUM:
            pdfium.FPDFFont_Close(self._font)
            self._pdf.close()

    def _write(self, page: PdfPage, line: Sequence[Stretch], scale: float, height: float) -> None:
        # One baseline, or programs would take a line that is askew for several.
        size = max(median(one.area.height for one in line) / scale * 0.85, 1)
        baseline = height - median(one.area.bottom for one in line) / scale + size / 4
        for stretch in (one for one in line if one.text):
            area, text = stretch.area, self._text(f"{stretch.text} ")
            across = max(area.width, 1) / scale / (self._advance * (len(stretch.text) + 0.5))
            # Programs take two letters that are squeezed together for one: 100 would be 10.
            high = min(size, across * self._advance * 6)
            pdfium.FPDFPageObj_Transform(text, across, 0, 0, high, area.left / scale, baseline)
            pdfium.FPDFPage_InsertObject(page, text)

    def _text(self, words: str) -> Any:
        text = pdfium.FPDFPageObj_CreateTextObj(self._pdf, self._font, 1)
        codes = [code if code < _CODES else 0xFFFD for code in map(ord, words)]
        pdfium.FPDFText_SetCharcodes(text, (ctypes.c_uint32 * len(codes))(*codes), len(codes))
        pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        return text

    def _width(self, words: str) -> float:
        text, edges = self._text(words), [ctypes.c_float() for _ in range(4)]
        pdfium.FPDFPageObj_GetBounds(text, *edges)
        pdfium.FPDFPageObj_Destroy(text)
        return edges[2].value


def _font_of_one_glyph(pdf: PdfDocument) -> Any:
    """Embeds a font in which each character's code is its Unicode. Never drawn, it needs one glyph."""
    ranges = "".join(f"1 beginbfrange <{b:02X}00> <{b:02X}FF> <{b:02X}00> endbfrange\n" for b in _BLOCKS)
    to_unicode = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        f"1 begincodespacerange <0000> <FFFF> endcodespacerange\n{ranges}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    font, glyphs = getattr(ImageFont.load_default(10), "font_bytes", b""), b"\0\x14" * _CODES

    def array(content: bytes) -> Any:
        return (ctypes.c_uint8 * len(content)).from_buffer_copy(content)

    return pdfium.FPDFText_LoadCidType2Font(
        pdf, array(font), len(font), to_unicode.encode(), array(glyphs), len(glyphs)
    )
