"""Paints a page again from what may stay, and writes each alias in the place of its value."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFont

from paravent.connectors.sources.pdf.boxes import Area, enclosing
from paravent.connectors.sources.pdf.copy.originals import Layers, Original
from paravent.connectors.sources.pdf.copy.words import PlacedWord, Stretch
from paravent.connectors.sources.pdf.ink import ink_in, mask_of

_COVER, _LABEL = (190, 190, 190), (232, 232, 232)
_FAINTEST_TEXT = (
    24  # Of 255, against what is behind it. A person does not see less, so neither does the copy.
)
_NARROWEST, _SMALLEST_POINTS = 0.62, 3.4
_IN_ASCII = str.maketrans({"µ": "u", "≥": ">=", "≤": "<=", "’": "'", "°": "o", "«": '"', "»": '"', "–": "-"})


@dataclass(repr=False)
class Painted:
    picture: Image.Image
    lines: list[list[Stretch]]  # What it shows.
    patches: list[Area]  # Where an identifier was.
    has_covers: bool


def paint(original: Original, layers: Layers, lines: Sequence[Sequence[Stretch]]) -> Painted:
    stretches = [stretch for line in lines for stretch in line]
    words = [word for stretch in stretches for word in stretch.words]
    pixels, covers = _background(original, layers.behind, words)

    # Only the words that stay are taken from the text layer, so a glyph that was not read never shows.
    has_text = np.asarray(ImageChops.difference(layers.whole, layers.behind).convert("L"))
    kept = (word for stretch in stretches if not stretch.is_hidden for word in stretch.words)
    stays = mask_of((_with_overhang(word.area) for word in kept if not word.is_scanned), pixels.shape)
    is_seen = mask_of(
        (w.area for w in words if has_text[w.area.cells].max(initial=0) >= _FAINTEST_TEXT), pixels.shape
    )
    stays &= ~(mask_of((word.area for word in words), pixels.shape) & ~is_seen) & (has_text > 0)
    pixels[stays] = np.asarray(layers.whole)[stays]

    codes = [
        enclosing([code, *(w.area for w in words if w.area.meets(code))]) for code in codes_in(layers.whole)
    ]
    for code in codes:
        pixels[code.padded(6, 6).cells] = _COVER

    def shows(word: PlacedWord) -> bool:
        if any(code.has_middle_of(word.area) for code in codes):
            return False
        if word.is_scanned:
            return bool(pixels[word.area.cells].size and (pixels[word.area.cells] != _COVER).any())
        return word.is_drawn or bool(has_text[word.area.cells].max(initial=0) >= _FAINTEST_TEXT)

    shown = [[one for one in line if any(map(shows, one.words))] for line in lines]
    picture, patches = Image.fromarray(pixels), list[Area]()
    for line in shown:
        for stretch in line:
            if stretch.is_hidden and not stretch.words[0].slanted:
                patches.append(_patch(stretch, line))
                _label(picture, patches[-1], stretch.text, original.scale)
    return Painted(picture, [line for line in shown if line], patches, bool(covers or codes))


def codes_in(picture: Image.Image) -> list[Area]:
    """Finds the bar and QR codes that can be read, even those that a font draws."""
    found = (code.position for code in zxingcpp.read_barcodes(picture.convert("L")))
    corners = ((at.top_left, at.top_right, at.bottom_left, at.bottom_right) for at in found)
    return [enclosing(Area(at.x, at.y, at.x + 1, at.y + 1) for at in four) for four in corners]


def _is_paper(picture: Image.Image) -> bool:
    """Tells a scanned page from a photograph or an X-ray, which is covered whole."""
    levels = np.array(picture.convert("L").histogram())
    return bool(levels[130:].sum() > 0.75 * levels.sum())


def _background(
    original: Original, behind: Image.Image, words: Sequence[PlacedWord]
) -> tuple[NDArray[np.uint8], list[Area]]:
    """Returns all but the text layer, with its pictures and unread ink covered."""
    source = np.asarray(behind)
    pixels, page = source.copy(), Area(0, 0, *behind.size)
    scanned_words = [word for word in words if word.is_scanned]
    scans, photographs = [page] * original.is_scanned, list[Area]()
    for area in original.pictures:
        visible = Area(
            max(area.left, 0), max(area.top, 0), min(area.right, page.right), min(area.bottom, page.bottom)
        )
        if min(visible.width, visible.height) <= 0:
            continue
        is_read = any(area.has_middle_of(word.area) for word in scanned_words)
        is_a_ground = any(area.has_middle_of(word.area) for word in words) and area.width > page.width / 2
        (scans if (is_read or is_a_ground) and _is_paper(behind.crop(visible)) else photographs).append(
            visible
        )
    covered, scanned = mask_of(photographs, source.shape), mask_of(scans, source.shape)
    sure = (word.area.padded(5, 5) for word in words if word.is_drawn or (word.is_scanned and word.is_sure))
    read = mask_of(sure, source.shape) & ~covered
    ink = ink_in(behind, read | mask_of((a.padded(6, 6) for a in photographs), source.shape), scanned)
    if scans:
        # What is too faint to be ink, such as pencil or the other side of the sheet, could be brought out.
        paper = int(np.median(source[::8, ::8][scanned[::8, ::8]])) if scanned[::8, ::8].any() else 255
        whitened = np.minimum(np.arange(256) * 255 // max(paper - 12, 128), 255).astype(np.uint8)
        np.copyto(pixels, whitened[source], where=scanned[..., None])
        pixels[scanned & ~ink.near & ~read] = 255
    pixels[covered | (mask_of(ink.unread, source.shape) & ~read)] = _COVER
    return pixels, photographs + ink.unread


def _with_overhang(area: Area) -> Area:
    reach = min(area.height // 6, 12) + 1
    return area.padded(reach, reach)


def _patch(stretch: Stretch, line: Sequence[Stretch]) -> Area:
    area = stretch.area
    if not stretch.words[0].is_scanned:
        return area.padded(2, 0)
    heights = sorted(word.area.height for one in line for word in one.words)
    return area.padded(6, max((heights[len(heights) * 3 // 4] - area.height) // 2, 0) + 6)


def _label(picture: Image.Image, area: Area, text: str, scale: float) -> None:
    """Writes the text on one line or two, narrowed if need be. Where it cannot be read, the box is black."""
    if min(area.width, area.height) <= 0:
        return
    plain = unicodedata.normalize("NFKD", text.translate(_IN_ASCII))
    plain = "".join(sign if sign.isascii() else "?" for sign in plain if not unicodedata.combining(sign))
    cuts = [place + 1 for place, sign in enumerate(plain[:-1]) if sign in " _"]
    cut = min(cuts, key=lambda place: (plain[place - 1] != " ", abs(2 * place - len(plain))), default=0)
    layouts = [[plain]] + [[plain[:cut].strip(), plain[cut:]]] * bool(cut)

    def size_of(rows: Sequence[str]) -> int:
        width = max(_font(100).getlength(row) for row in rows) / 100
        return int(
            min(area.height * (0.76 if len(rows) == 1 else 0.5), (area.width - 2) / _NARROWEST / width)
        )

    rows = max(layouts, key=size_of) if plain else []
    if not rows or (size := size_of(rows)) < _SMALLEST_POINTS * scale:
        picture.paste("black", area)
        return
    width = max(area.width, int(max(map(_font(size).getlength, rows))) + 4)
    label = Image.new("RGB", (width, area.height), _LABEL)
    for rank, row in enumerate(rows):
        middle = width / 2, area.height * (rank + 0.5) / len(rows)
        ImageDraw.Draw(label).text(middle, row, "black", _font(size), anchor="mm")
    picture.paste(label.resize((area.width, area.height), Image.Resampling.LANCZOS), area[:2])


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
