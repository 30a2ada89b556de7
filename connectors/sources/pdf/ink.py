"""Finds what a page shows besides words and rules: pictures, handwriting, codes, and text that OCR skipped.

Nothing is recognised for what it is: this is all the ink that was not read, but for rules and small marks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from paravent.connectors.sources.pdf.boxes import Area

Mask = NDArray[np.bool_]

_STEP = 2  # Ink is looked for at half the resolution, in which these lengths are: 150 to the inch.
_CONTRAST_OF_A_SCAN, _CONTRAST_OF_A_DRAWING = 48, 12
_RULE_ACROSS, _RULE_DOWN, _THICKER_THAN_A_RULE = 55, 31, 9
_SHORTEST_LONE_RULE = 70
_NEIGHBOURHOOD, _CROWDED = 25, 0.5
_DUST = 24  # In area.
_MARK_ACROSS, _MARK_DOWN, _SMALLEST_CODE = 48, 40, 28  # A tick or a lone figure is no wider or higher.
_DARK, _SOLID = 60, 15
_LARGEST_SIGNATURE, _HOLLOW, _TILE = 400, 0.3, 40
_GAP = (5, 25)  # Down and across, within which ink is one thing.


def mask_of(areas: Iterable[Area], shape: tuple[int, ...]) -> Mask:
    mask = np.zeros(shape[:2], bool)
    for area in areas:
        mask[area.cells] = True
    return mask


@dataclass(repr=False)
class Ink:
    unread: list[Area]
    near: Mask  # The pixels that are ink, or beside some.
    rules: Mask


def ink_in(picture: Image.Image, read: Mask, scanned: Mask) -> Ink:
    """Sorts the ink of a page at about 300 dpi. `read` has its words, and `scanned` where it has noise."""
    grey = np.asarray(picture.convert("L").reduce(_STEP))
    contrast = ndimage.maximum_filter(grey, 3) - ndimage.minimum_filter(grey, 3)
    ink = contrast > np.where(scanned[::_STEP, ::_STEP], _CONTRAST_OF_A_SCAN, _CONTRAST_OF_A_DRAWING)
    left = ink & ~read[::_STEP, ::_STEP]
    # A bar code is made of rules too, but they crowd.
    is_alone = ndimage.uniform_filter(left.astype(np.float32), _NEIGHBOURHOOD) < _CROWDED
    middle = ndimage.maximum_filter(grey, 5) // 2 + ndimage.minimum_filter(grey, 5) // 2
    strokes = ink & (grey <= middle)
    across = _opened(_grown(strokes, (3, 1)), (1, _RULE_ACROSS))  # Widened, for a scan is askew.
    down = _opened(_grown(strokes, (1, 3)), (_RULE_DOWN, 1))
    across &= ~_opened(across, (_THICKER_THAN_A_RULE, 1))
    down &= ~_opened(down, (1, _THICKER_THAN_A_RULE))
    # A pen's stroke may be straight too, but it is short, and meets no rule.
    lines, _ = ndimage.label(across | down)
    extents = [max(at.stop - at.start for at in place) for place in ndimage.find_objects(lines)]
    rules = (np.array([0, *extents]) >= _SHORTEST_LONE_RULE)[lines] & is_alone
    left &= ~_grown(rules, (5, 5))
    specks, _ = ndimage.label(left)
    left &= (np.bincount(specks.ravel()) > _DUST)[specks]
    # A photograph may have no sharp edge. A dark band behind a heading is none.
    is_dark = grey < np.median(grey[::4, ::4]) - _DARK
    dark = _opened(is_dark & scanned[::_STEP, ::_STEP], (_SOLID, _SOLID))
    solids, _ = ndimage.label(dark)
    bands = np.isin(solids, np.unique(solids[dark & _grown(read[::_STEP, ::_STEP], (5, 5))]))
    left |= dark & ~bands

    def whole(mask: Mask) -> Mask:
        return mask.repeat(_STEP, 0).repeat(_STEP, 1)[: picture.height, : picture.width]

    return Ink(list(_things(left)), whole(_grown(ink, (5, 5)) | is_dark), whole(rules))


def _things(ink: Mask) -> Iterator[Area]:
    things, _ = ndimage.label(_grown(ink, _GAP))
    things[~ink] = 0
    for label, (rows, columns) in enumerate(ndimage.find_objects(things), 1):
        own = things[rows, columns] == label
        height, width = own.shape
        is_a_mark = width <= _MARK_ACROSS and height <= _MARK_DOWN
        is_a_small_code = min(own.shape) >= _SMALLEST_CODE and own.mean() > 0.6
        if height < _THICKER_THAN_A_RULE or (is_a_mark and not is_a_small_code):
            continue
        # A scanner's black edges or a frame go round the page, whose middle must stay.
        is_hollow = min(own.shape) > _LARGEST_SIGNATURE and own.mean() < _HOLLOW
        for part in _runs_of_tiles(own) if is_hollow else [Area(0, 0, width, height)]:
            left, top = columns.start, rows.start
            edges = left + part.left, top + part.top, left + part.right, top + part.bottom
            yield Area(*(int(edge) * _STEP for edge in edges)).padded(6, 6)


def _runs_of_tiles(ink: Mask) -> Iterator[Area]:
    for top in range(0, ink.shape[0], _TILE):
        band = ink[top : top + _TILE]
        for (run,) in ndimage.find_objects(ndimage.label(_grown(band, (1, _TILE)).any(axis=0))[0]):
            rows, columns = np.nonzero(band[:, run])
            yield Area(
                run.start + columns.min(),
                top + rows.min(),
                run.start + columns.max() + 1,
                top + rows.max() + 1,
            )


def _grown(mask: Mask, size: tuple[int, int]) -> Mask:
    grown: Mask = ndimage.maximum_filter(mask, size)
    return grown


def _opened(mask: Mask, size: tuple[int, int]) -> Mask:
    """Keeps only what a rectangle of this size fits in."""
    return _grown(ndimage.minimum_filter(mask, size), size) & mask
