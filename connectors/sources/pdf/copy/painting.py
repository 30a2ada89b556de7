"""Paints a page again from what may stay, with each alias in the place of its value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageChops

from paravent.connectors.sources.pdf.boxes import Area, enclosing
from paravent.connectors.sources.pdf.copy.labels import GROUND, write_label
from paravent.connectors.sources.pdf.copy.originals import Layers, Original
from paravent.connectors.sources.pdf.copy.words import PlacedWord, Stretch
from paravent.connectors.sources.pdf.ink import ink_in, mask_of

Pixels = NDArray[np.uint8]

_COVER = (190, 190, 190)
_FAINTEST_TEXT = 24  # Of 255, against what is behind it. Nobody sees less, so the copy does not say it.
_SHORTEST_NAME = 3


@dataclass(repr=False)
class Painted:
    picture: Image.Image
    lines: list[list[Stretch]]  # What it shows.
    labels: list[Area]
    has_covers: bool


def paint(original: Original, layers: Layers, lines: Sequence[Sequence[Stretch]]) -> Painted:
    words = [word for line in lines for stretch in line for word in stretch.words]
    pixels, covers = _background(original, layers.behind, words)

    # Only the words that stay are taken from the text layer, so a glyph that was not read never shows.
    text_ink = np.asarray(ImageChops.difference(layers.whole, layers.behind).convert("L"))
    seen = {word for word in words if _is_seen(word, text_ink, pixels)}
    kept = [word for line in lines for one in line if not one.is_hidden for word in one.words if word in seen]
    stays = mask_of((_with_overhang(word.area) for word in kept if not word.is_scanned), pixels.shape)
    stays &= text_ink > 0
    unseen = mask_of((word.area for word in words if not (word in seen or word.slanted)), pixels.shape)
    stays &= ~unseen | mask_of((word.area for word in kept if not word.slanted), pixels.shape)
    pixels[stays] = np.asarray(layers.whole)[stays]

    hidden = [(one, line) for line in lines for one in line if one.is_hidden and not one.words[0].slanted]
    hidden = [(one, line) for one, line in hidden if not seen.isdisjoint(one.words)]
    _blank(pixels, [one for one, _ in hidden], kept)
    picture, labels = Image.fromarray(pixels), [_room(one, line) for one, line in hidden]
    for (stretch, _), area in zip(hidden, labels, strict=True):
        write_label(picture, area, stretch.text, original.scale)

    for code in codes_in(layers.whole):
        letters = [word for word in words if word.area.meets(code)]  # A font may draw the code.
        covers.append(enclosing([code, *(word.area for word in letters)]).padded(6, 6))
        picture.paste(_COVER, covers[-1])
        seen.difference_update(letters)
    shown = ([one for one in line if not seen.isdisjoint(one.words)] for line in lines)
    return Painted(picture, [line for line in shown if line], labels, bool(covers))


def _is_seen(word: PlacedWord, text_ink: Pixels, background: Pixels) -> bool:
    """Tells a word from one that is white, under a box or covered."""
    if word.is_scanned:
        return bool((background[word.area.cells] != _COVER).any())
    # The lines above and below may reach into its box.
    middle = word.area.padded(0, -word.area.height // 4 * any(map(str.isalnum, word.text)))
    return word.is_drawn or bool(text_ink[middle.cells].max(initial=0) >= _FAINTEST_TEXT)


def _blank(pixels: Pixels, hidden: Sequence[Stretch], kept: Sequence[PlacedWord]) -> None:
    """Wipes each hidden word and a margin round it, word by word since a scan is askew."""
    areas = [[_whole(w.area, pixels) if w.is_scanned else w.area for w in one.words] for one in hidden]
    own = mask_of((area for each in areas for area in each), pixels.shape)
    joined = (
        enclosing(pair).padded(6, 6 if stretch.words[0].is_scanned else 0)
        for stretch, each in zip(hidden, areas, strict=True)
        for pair in pairwise([each[0], *each])
    )
    margins = mask_of(joined, pixels.shape)
    pixels[own | (margins & ~mask_of((word.area for word in kept if not word.slanted), pixels.shape))] = (
        GROUND
    )


def _whole(word: Area, pixels: Pixels) -> Area:
    """Widens a box to the spaces on each side of it: OCR may give a first letter's ink to the word before."""
    space, strip = max(word.height // 4, 5), word.padded(word.height * 2, -word.height // 5)
    is_inked = np.asarray((pixels[strip.cells] < 128).any(axis=(0, 2)))
    start = max(strip.left, 0)

    def reach(columns: NDArray[np.bool_]) -> int:
        return max(columns.tobytes().find(bytes(space)), 0)

    before, after = is_inked[: max(word.left - start, 0)][::-1], is_inked[max(word.right - start, 0) :]
    return word._replace(left=word.left - reach(before), right=word.right + reach(after))


def _room(stretch: Stretch, line: Sequence[Stretch]) -> Area:
    """Returns where a label may go: as wide as its words, and as high as most of their line's."""
    area, heights = stretch.area, sorted(word.area.height for one in line for word in one.words)
    if not stretch.words[0].is_scanned or area.height > area.width * 2:
        return area
    return area.padded(3, (heights[len(heights) * 2 // 3] + 8 - area.height) // 2)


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
) -> tuple[Pixels, list[Area]]:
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
        is_a_scan = (is_read or is_a_ground) and _is_paper(behind.crop(visible))
        (scans if is_a_scan else photographs).append(visible)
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
    guessed = (word for word in scanned_words if not word.is_sure and len(word.text) >= _SHORTEST_NAME)
    unread = [*ink.unread, *(word.area.padded(3, 3) for word in guessed)]
    pixels[covered | (mask_of(unread, source.shape) & ~read)] = _COVER
    return pixels, photographs + unread


def _with_overhang(area: Area) -> Area:
    reach = min(area.height // 6, 12) + 1
    return area.padded(reach, reach)
