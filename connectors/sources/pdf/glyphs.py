"""Reads the characters of a page with their boxes, as the letters and signs that a person sees."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field

import pypdfium2.raw as pdfium
from pypdfium2 import PdfTextPage

from paravent.connectors.sources.notation import UNKNOWN_SYMBOL, in_font, is_symbol_font
from paravent.connectors.sources.pdf.boxes import Box, Glyph, Style
from paravent.errors import InputError

_MAX_CHARACTERS = 200_000
_ACCENTS = dict(zip("´`ˆ^¨¸˜~ˇ˚˘˙˝˛¯ˊˋ", "\u0301\u0300\u0302\u0302\u0308\u0327\u0303\u0303\u030c\u030a\u0306"
                    "\u0307\u030b\u0328\u0304\u0301\u0300", strict=True))  # fmt: skip
_ACCENTS |= {chr(code): chr(code) for code in range(0x300, 0x330)}
_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ALREADY_MAPPED = "µ×÷¬"  # Latin-1 signs that Symbol has too, at other codes.
# LibreOffice draws all fonts of symbols in OpenSymbol, and keeps their codes. These are rare in the others.
_STAND_INS = dict.fromkeys(b"\x6f\xa7\xa8\xd8\xe0\xe8\xfb\xfc\xfd\xfe", "Wingdings")
_STAND_INS |= dict.fromkeys(b"abdgkmD<>+=\xac\xad\xae\xaf\xb3\xb4\xb9\xbb", "Symbol")
_OPEN_SYMBOL = "OpenSymbol"
_AT_MOST = 0xF0A3  # In Symbol. In Wingdings 2 it is a box, which no number follows.
_HYPHEN = 2  # PDFium's code for one at the end of a line.


@dataclass(repr=False)
class TextLayer:
    """Holds the glyphs in the order of drawing. Boxes are turned by `quarters`, which sets them upright."""

    quarters: int = 0
    glyphs: list[Glyph] = field(default_factory=list)
    slanted: str = ""  # What runs another way, as in a margin.
    slanted_places: list[tuple[int, str]] = field(default_factory=list)  # Its characters, by their rank.
    objects: set[bytes] = field(default_factory=set)  # The addresses of those that gave a character.


def read_layer(page: PdfTextPage) -> TextLayer:
    count, raw = page.count_chars(), page.raw
    if count > _MAX_CHARACTERS:
        raise InputError(
            f"A page has more than {_MAX_CHARACTERS:,} characters. Export it again.", code="file_too_large"
        )
    layer = TextLayer(_quarters(page, count))
    glyphs, slanted, styles = layer.glyphs, list[str](), _Styles(page, layer.quarters)
    rectangle, gap, drawn_by, style, is_symbol = pdfium.FS_RECTF(), "", b"", None, False
    for place in range(count):
        code = pdfium.FPDFText_GetUnicode(raw, place)
        if code in (32, 13, 10) and pdfium.FPDFText_IsGenerated(raw, place):
            gap = " " if code == 32 else "\n"
            continue
        text_object = pdfium.FPDFText_GetTextObject(raw, place)
        if (address := bytes(text_object)) != drawn_by:
            was_upright, drawn_by, style = style is not None, address, styles.at(place, text_object)
            is_symbol = styles.is_symbol
            layer.objects.add(address)
            gap = "\n" if was_upright and not style else gap
        text = chr(code) if 32 <= code < 127 and not is_symbol else _character(code, styles.font)
        if (
            code in (_AT_MOST, _AT_MOST - 0xF000)
            and text == UNKNOWN_SYMBOL
            and _has_a_digit_after(page, place)
        ):
            text = "≤"
        if style:
            pdfium.FPDFText_GetLooseCharBox(raw, place, rectangle)
            left, bottom, right, top = rectangle.left, rectangle.bottom, rectangle.right, rectangle.top
            if layer.quarters:
                left, bottom, right, top = Box(left, bottom, right, top).turned(layer.quarters).edges
            glyphs.append(Glyph(left, bottom, right, top, text, style, bool(gap)))
        else:
            slanted += gap, text
            layer.slanted_places += [(place, " ")] * bool(gap) + [(place, text)]
        gap = ""
    layer.glyphs, layer.slanted = _with_accents(glyphs), whole_characters("".join(slanted).strip())
    return layer


def whole_characters(text: str) -> str:
    """Joins the two halves in which PDFium gives a character such as an emoji."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _has_a_digit_after(page: PdfTextPage, place: int) -> bool:
    return any(0x30 <= pdfium.FPDFText_GetUnicode(page, place + step) <= 0x39 for step in (1, 2))


def font_name(font: object) -> str:
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, name, len(name))
    return name.value.decode("latin-1")


def _quarters(page: PdfTextPage, count: int) -> int:
    matrix, votes = pdfium.FS_MATRIX(), Counter({0: 0})
    for place in range(0, count, count // 15 + 1):
        if not pdfium.FPDFText_IsGenerated(page, place) and pdfium.FPDFText_GetMatrix(page, place, matrix):
            votes[round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4] += 1
    return votes.most_common(1)[0][0]


class _Styles:
    def __init__(self, page: PdfTextPage, quarters: int) -> None:
        self.font, self.is_symbol = "", False
        self._page, self._quarters = page.raw, quarters
        self._matrix = pdfium.FS_MATRIX()
        self._fonts: dict[bytes, tuple[str, bool]] = {}

    def at(self, place: int, text_object: object) -> Style | None:
        """Returns the style of a character that is upright, and notes its font in any case."""
        font = pdfium.FPDFTextObj_GetFont(text_object)
        if (key := bytes(font)) not in self._fonts:
            name = font_name(font)
            self._fonts[key] = name, is_symbol_font(name) or name.endswith(_OPEN_SYMBOL)
        self.font, self.is_symbol = self._fonts[key]
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._page, place, matrix)
        a, b, c, d, x, y = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
        for _ in range(self._quarters):
            a, b, c, d, x, y = b, -a, d, -c, y, -x
        if a <= 2 * abs(b):
            return None
        return Style(key, abs(pdfium.FPDFText_GetFontSize(self._page, place) * d) or 1, y)


def _character(code: int, font: str) -> str:
    text = "-" if code == _HYPHEN else chr(min(code, 0x10FFFF))
    if font.endswith(_OPEN_SYMBOL) and code < 256 and text not in _ALREADY_MAPPED:
        # It has no Latin letter, so one that it draws is a symbol: "m" is µ.
        code += 0xF000 * (code in _STAND_INS or code == _AT_MOST - 0xF000 or text.isalpha())
        text = text if code < 256 else chr(code)
    if 0xF020 <= code <= 0xF0FF:
        text = in_font(text, _STAND_INS.get(code - 0xF000, font) if font.endswith(_OPEN_SYMBOL) else font)
    elif code != 32 and is_symbol_font(font):
        if re.search("(?i)symbol", font):
            text = in_font(text, font) if code < 256 and text not in _ALREADY_MAPPED else text
        elif byte := (bytes([code]) if code < 256 else text.encode("cp1252", "ignore")):
            text = text if text == "•" else in_font(chr(byte[0]), font)
    if len(text) != 1:
        return text
    kind = unicodedata.category(text)
    if text.isspace():
        return text if kind == "Zs" else " "
    if kind == "Cf":
        return "-" if text == "\xad" else ""
    return UNKNOWN_SYMBOL if kind in ("Cc", "Co", "Cn") else _LIGATURES.get(text, text)


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    """Puts each accent that is drawn by itself, as TeX does, on the letter under it."""
    places = [place for place, glyph in enumerate(glyphs) if glyph.text in _ACCENTS]
    if not places:
        return glyphs
    near: dict[tuple[int, int], list[Glyph]] = {}
    for glyph in glyphs:
        if glyph.text.isalpha() and glyph.text not in _ACCENTS:
            near.setdefault((int(glyph.left // 20), int(glyph.style.baseline // 20)), []).append(glyph)
    for place in places:
        accent = glyphs[place]
        x, y, size = accent.centre[0], accent.style.baseline, accent.style.size
        mark = _ACCENTS[accent.text]
        under = [
            letter
            for across in (-1, 0)
            for up in (-1, 0, 1)
            for letter in near.get((int(x // 20) + across, int(y // 20) + up), ())[:40]
            if letter.left < x < letter.right and -0.3 < (y - letter.style.baseline) / size < 0.6
        ]
        for letter in under or ([glyphs[place - 1]] if place and mark == accent.text else []):
            composed = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + mark)
            if len(composed) == 1:
                letter.text, accent.text = composed, ""
                if place + 1 < len(glyphs):
                    glyphs[place + 1].after_gap |= accent.after_gap
                break
    return [glyph for glyph in glyphs if glyph.text]
