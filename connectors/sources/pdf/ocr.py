"""Runs Tesseract through pipes, so that no page touches the disk."""

import io
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL import Image, ImageOps

from paravent.cause import Cause
from paravent.connectors.sources.pdf.scanned_words import ScannedWord, text_of
from paravent.errors import InputError

MIN_CONFIDENCE = 80
_MAX_UNSURE_SHARE = 0.15
_UNSURE = 50
_SECONDS = 300
_INK_OF_A_WORD = 1e-4
_INK_OF_DUST = 1e-3
_CAPTION = 150
_INSTALL = "(apt install tesseract-ocr tesseract-ocr-fra)"


@dataclass(frozen=True)
class ScannedText:
    text: str = field(repr=False)
    confidence: float  # From 0 to 100, by character.
    unsure_share: float
    words: Sequence[ScannedWord] = ()
    angle: int = 0  # By which the picture was turned anticlockwise before its words were placed.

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


def read_page(image: Image.Image, page: int) -> ScannedText | None:
    """Reads a page, turning it if it is on its side or upside down. Returns None for a blank one."""
    is_deep = image.mode.startswith("I;16")  # Converting it would clip it to white.
    grey = (image.convert("I").point(lambda level: level / 256) if is_deep else image).convert("L")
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
    return best


def ink_of(grey: Image.Image) -> int:
    """Counts the pixels that are not of the paper's colour."""
    levels = grey.histogram()
    paper = levels.index(max(levels))
    return sum(count for level, count in enumerate(levels) if abs(level - paper) > 40)


def _recognise(image: Image.Image, page: int, angle: int = 0) -> ScannedText:
    picture = io.BytesIO()
    image.rotate(angle, expand=True).save(picture, "PPM")
    command = ["tesseract", "stdin", "stdout", "-l", "fra", "--psm", "1", "-c", "tessedit_create_tsv=1"]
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
    return _scanned_text(done.stdout.decode(errors="replace"), angle)


def _scanned_text(table: str, angle: int) -> ScannedText:
    words, scores = list[ScannedWord](), list[tuple[float, int]]()
    for row in (line.split("\t") for line in table.split("\n")[1:]):
        if len(row) == 12 and row[11].strip():
            left, top, width, height = map(int, row[6:10])
            words.append(ScannedWord(left, -top - height, left + width, -top, row[11], tuple(row[2:5])))
            scores.append((float(row[10]), sum(map(str.isalnum, row[11]))))
    total = sum(length for _, length in scores)
    if not total:
        return ScannedText("", 0, 1)
    return ScannedText(
        text_of(words),
        sum(score * length for score, length in scores) / total,
        sum(length for score, length in scores if score < _UNSURE) / total,
        words,
        angle,
    )
