"""Runs Tesseract through pipes, so that no page touches the disk."""

import io
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from statistics import median

from PIL import Image, ImageOps

from paravent.cause import Cause
from paravent.connectors.sources.pdf.scanned_words import ScannedWord, quarters_of, text_of, with_words
from paravent.deadline import checkpoint
from paravent.errors import InputError

UNREAD_INK = "has ink that gave no text, such as a signature, a stamp or handwriting"
MIN_CONFIDENCE = 80
_MAX_UNSURE_SHARE = 0.15
_UNSURE = 50
_SECONDS = 300
_INK_OF_A_WORD = 1e-4
_INK_OF_DUST = 1e-3
_CAPTION = 150
_WHOLE_PAGE, _SCATTERED = "1", "11"  # Tesseract's modes of layout.
GUESSED = 30  # Print scores less only where it is spoilt, and handwriting most often does.
_SURE_AT_SECOND_SIGHT = 70
_SHADE = 190  # Of 255: the darkest ground of a cell or a field.
_TALLEST_LINES = 4
_INSTALL = "(apt install tesseract-ocr tesseract-ocr-fra)"


@dataclass(frozen=True)
class ScannedText:
    text: str = field(repr=False)
    confidence: float  # From 0 to 100, by character.
    unsure_share: float
    words: Sequence[ScannedWord] = ()
    angle: int = 0  # By which the picture was turned anticlockwise before its words were placed.
    has_unread_ink: bool = False

    @property
    def is_of_a_picture(self) -> bool:
        """Tells the few unsure words of a logo or a photograph, which are better left out than reviewed."""
        return bool(self.needs_review) and len(self.text) < _CAPTION

    @property
    def needs_review(self) -> Cause | None:
        if not self.text:
            return Cause("unreadable", "it is not blank, but no text could be read. Look at the original.")
        if self.confidence < MIN_CONFIDENCE or self.unsure_share > _MAX_UNSURE_SHARE:
            return Cause(
                "poor_scan",
                f"the scan is read with low confidence ({self.confidence:.0f} %), so a misread identifier "
                "may be missed. Scan it again at 300 dpi, or review it.",
            )
        return None


def read_page(image: Image.Image, page: int, *, twice: bool = True) -> ScannedText | None:
    """Reads a page, turning it if it is on its side or upside down. Returns None for a blank one."""
    grey = in_greys(image)
    ink = ink_of(grey)
    if ink < _INK_OF_A_WORD * grey.width * grey.height:
        return None
    grey = ImageOps.autocontrast(grey)
    best = _recognise(grey, page)
    if best.needs_review and len(best.text) < 10 and ink < _INK_OF_DUST * grey.width * grey.height:
        return None
    for angle in (180, 90, 270):
        if best.confidence >= 65:  # Text the wrong way up scores under 50.
            break
        best = max(best, _recognise(grey, page, angle), key=lambda one: one.confidence)
    return _with_what_was_skipped(best, grey, page) if twice and not best.is_of_a_picture else best


def _with_what_was_skipped(first: ScannedText, grey: Image.Image, page: int) -> ScannedText:
    """Reads the rest of the ink again, alone: Tesseract skips ruled cells and framed words without a sign."""
    import numpy as np

    from paravent.connectors.sources.pdf.ink import ink_in, mask_of

    upright = grey.rotate(first.angle, expand=True)
    shape, own = (upright.height, upright.width), [word for word in first.words if word.confidence >= GUESSED]
    ink = ink_in(upright, mask_of((word.area.padded(5, 5) for word in own), shape), np.ones(shape, bool))
    if not (ink.unread and own):
        return first
    pictures = (
        area
        for area in ink.unread
        if area.height > _TALLEST_LINES * median(w.height for w in own) and area.width < 3 * area.height
    )
    unwanted = ink.rules | mask_of([*(word.area.padded(3, 3) for word in own), *pictures], shape)
    unshaded = upright.point(lambda level: min(level * 255 // _SHADE, 255))
    rest = Image.fromarray(np.where(unwanted, np.uint8(255), np.asarray(unshaded)))
    lines = [[*line] for _, line in groupby(_words_in(rest, page, _SCATTERED), lambda word: word.line)]
    more = [word for line in lines if _confidence(line) >= _SURE_AT_SECOND_SIGHT for word in line]
    kept = [w for w in first.words if w.confidence >= GUESSED or not any(m.area.meets(w.area) for m in more)]
    is_all_read = all(any(area.meets(word.area) for word in (*more, *first.words)) for area in ink.unread)
    return replace(_scanned_text(with_words(kept, more), first.angle), has_unread_ink=not is_all_read)


def in_greys(image: Image.Image) -> Image.Image:
    is_deep = image.mode.startswith("I;16")  # Converting it would clip it to white.
    return (image.convert("I").point(lambda level: level / 256) if is_deep else image).convert("L")


def ink_of(grey: Image.Image) -> int:
    """Counts the pixels that are not of the paper's colour."""
    levels = grey.histogram()
    paper = levels.index(max(levels))
    return sum(count for level, count in enumerate(levels) if abs(level - paper) > 40)


def _recognise(image: Image.Image, page: int, angle: int = 0) -> ScannedText:
    turned = image.rotate(angle, expand=True)
    words = _words_in(turned, page, _WHOLE_PAGE)
    quarters = -quarters_of(words) % 4
    upright = [word.at(word.area.turned(quarters, turned.size)) for word in words]
    return _scanned_text(upright, (angle + 90 * quarters) % 360)


def _words_in(image: Image.Image, page: int, layout: str) -> list[ScannedWord]:
    checkpoint()
    picture = io.BytesIO()
    image.save(picture, "PPM")
    command = ["tesseract", "stdin", "stdout", "-l", "fra", "--psm", layout, "-c", "tessedit_create_tsv=1"]
    try:
        done = subprocess.run(
            command,
            input=picture.getvalue(),
            capture_output=True,
            timeout=_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads slow it down on a busy machine.
        )
    except FileNotFoundError:
        raise InputError(
            f"Page {page}: no text layer, and Tesseract is not installed {_INSTALL}.", code="ocr_missing"
        ) from None
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Page {page}: Tesseract took over {_SECONDS} s. Scan it again.", code="ocr_timeout"
        ) from None
    if done.returncode:
        raise InputError(
            f"Page {page}: Tesseract failed. Check that it has French {_INSTALL}.", code="ocr_missing"
        )
    words = []
    for row in (line.split("\t") for line in done.stdout.decode(errors="replace").split("\n")[1:]):
        if len(row) == 12 and row[11].strip():
            left, top, width, height = map(int, row[6:10])
            edges = left, -top - height, left + width, -top
            words.append(ScannedWord(*edges, row[11], tuple(row[2:5]), float(row[10])))
    return words


def _letters(word: ScannedWord) -> int:
    return sum(map(str.isalnum, word.text))


def _confidence(words: Sequence[ScannedWord]) -> float:
    return sum(word.confidence * _letters(word) for word in words) / (sum(map(_letters, words)) or 1)


def _scanned_text(words: Sequence[ScannedWord], angle: int) -> ScannedText:
    total = sum(map(_letters, words))
    if not total:
        return ScannedText("", 0, 1)
    unsure = sum(_letters(word) for word in words if word.confidence < _UNSURE)
    return ScannedText(text_of(words), _confidence(words), unsure / total, words, angle)
