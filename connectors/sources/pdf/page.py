"""Reads one page of a PDF: its text layer, and by OCR whatever that layer lacks or garbles."""

import hashlib
import math
import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import pypdfium2.raw as pdfium
from PIL import Image, ImageDraw
from pypdfium2 import PdfPage

from paravent.cause import Cause, Note
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.legibility import GARBLED, may_be_garbled, share_in_common
from paravent.connectors.sources.limits import MAX_PIXELS
from paravent.connectors.sources.notation import UNKNOWN_SYMBOL
from paravent.connectors.sources.pdf.annotations import read_annotations
from paravent.connectors.sources.pdf.boxes import Box, TextBox, around
from paravent.connectors.sources.pdf.drawing import read_drawing
from paravent.connectors.sources.pdf.glyphs import read_layer
from paravent.connectors.sources.pdf.grids import with_ruled_tables
from paravent.connectors.sources.pdf.layout import in_reading_order
from paravent.connectors.sources.pdf.ocr import UNREAD_INK, ScannedText, ink_of, read_page
from paravent.connectors.sources.pdf.pieces import as_pieces, sign_at
from paravent.errors import InputError

_DPI, _DPI_OF_A_GLANCE = 300, 60
_SMALLEST_PICTURE, _LARGEST_LOGO, _SHARE_OF_A_SCAN = 0.002, 0.05, 0.6  # Of the page's area.
_MARGIN = 0.15  # Of its height.
_CAPTION = 200  # Characters. More over a picture may be its own text layer.
_UNKNOWN_IN_A_WORD = re.compile(rf"\w{UNKNOWN_SYMBOL}+\w|\d ?{UNKNOWN_SYMBOL}+ ?\w|{UNKNOWN_SYMBOL}\d")
_UNREAD_SCAN = Cause("partly_read", "most of it is a picture that gave no text. Look at the original.")

Scans = dict[bytes, ScannedText | None]  # By a digest of the picture, so that a letterhead is read once.


@dataclass(repr=False)
class PageReading:
    form: Form = field(default_factory=Form)
    needs_review: Cause | None = None
    notes: list[Note] = field(default_factory=list)
    has_logo: bool = False


class PageReader:
    """Reads a page once. `pieces` keep their glyphs, whose boxes `turned(-quarters)` are on the page."""

    def __init__(self, page: PdfPage, number: int, scans: Scans) -> None:
        self._page, self._number, self._scans, self._reading = page, number, scans, PageReading()
        with closing(page.get_textpage()) as text_page:
            layer = read_layer(text_page)
        self.quarters, self._slanted = layer.quarters, layer.slanted
        self.slanted = layer.slanted_places
        self._drawing = read_drawing(page, layer)
        self.pictures = _gathered(self._drawing.pictures)
        self.scanned: ScannedText | None = None  # What `read` took from OCR.
        self.is_scanned = False  # It took it instead of the text layer.
        self._annotations = read_annotations(page, layer.glyphs, layer.quarters)
        signs = self._annotations.signs + [sign_at(box, UNKNOWN_SYMBOL) for box in self._drawing.lost_signs]
        if signs:  # The page may draw the frame of a field, or of a check box.
            self._drawing.squares = [s for s in self._drawing.squares if not _is_under(s, signs)]
        self.pieces = as_pieces(layer.glyphs + signs, self._drawing, self._annotations.strikes)

    def read(self) -> PageReading:
        reading = self._reading
        text = in_reading_order(with_ruled_tables(self.pieces, self._drawing))
        text = f"{text}\n\n{self._slanted}".strip()
        if not text:
            text = self._accepted(read_page(self._picture(_DPI), self._number))
        elif (scanned := self._instead_of(text)) is not None:
            text = scanned
        else:
            if UNKNOWN_SYMBOL in text:
                self._note("page_signs", f"has signs that its fonts do not name, written {UNKNOWN_SYMBOL}")
            text = f"{text}\n\n{self._in_pictures()}".strip()
        if self._annotations.has_drawings:
            self._note("page_stamp", "has a stamp or a drawn annotation, which is not read")
        reading.form.line("", text)
        self._annotations.write(reading.form)
        return reading

    def _note(self, code: str, what: str) -> None:
        self._reading.notes.append(Note(code, f"Page {self._number} {what}.", self._number))

    def _accepted(self, scanned: ScannedText | None) -> str:
        self.scanned = scanned
        if not scanned:
            return ""
        if scanned.has_unread_ink:
            self._note("page_ink", UNREAD_INK)
        self._reading.needs_review = self._reading.needs_review or scanned.needs_review
        return scanned.text

    def _instead_of(self, text: str) -> str | None:
        """Returns what OCR reads, if the fonts draw other letters than they say. One font may be enough."""
        by_font: dict[bytes, list[str]] = {b"": [self._slanted]}
        for piece in self.pieces:
            by_font.setdefault(piece.style.font, []).append(piece.text)
        doubted = "\n".join(filter(may_be_garbled, map("\n".join, by_font.values())))
        has_gaps = UNKNOWN_SYMBOL in text and bool(_UNKNOWN_IN_A_WORD.search(text))
        if not doubted:
            self._reading.needs_review = GARBLED if has_gaps else None
            return None
        try:
            scanned = read_page(self._picture(_DPI), self._number)
        except InputError as error:
            self._reading.needs_review = Cause(GARBLED.code, f"{GARBLED} {error}")
            return None
        if scanned and not has_gaps and share_in_common(doubted, scanned.text) > 0.85:
            return None
        if scanned and not scanned.needs_review and not may_be_garbled(scanned.text):
            self._note("page_ocr", "was read by OCR, because its text layer is garbled")
            self.is_scanned = True
            return self._accepted(scanned)
        if has_gaps or not scanned or share_in_common(doubted, scanned.text) < 0.4:
            self._reading.needs_review = GARBLED
        return None

    def _in_pictures(self) -> str:
        """Returns the text of the pictures, but for those over which the page has that text already."""
        page = Box(*self._page.get_bbox())
        pictures = [box for box in self.pictures if _area(box) > _SMALLEST_PICTURE * _area(page)]
        wanted = [box for box in pictures if not _is_a_logo(box, page)]
        self._reading.has_logo = len(wanted) < len(pictures)
        if not wanted:
            return ""
        lines = [(piece.turned(-self.quarters), piece) for piece in self.pieces]
        over = [(box, piece) for box, piece in lines if _is_under(box, wanted)]
        has_own_layer = has_invisible_text(self._page)
        hide_text(self._page)
        covered = [_padded(box) for box, _ in over]
        is_layered = sum(len(piece.text) for _, piece in over) >= _CAPTION
        if is_layered or has_own_layer:
            left = ink_of(self._picture(_DPI_OF_A_GLANCE, wanted, covered))
            if left <= ink_of(self._picture(_DPI_OF_A_GLANCE, wanted)) * (0.6 if has_own_layer else 0.4):
                return ""
        picture = self._picture(_DPI, wanted, covered if is_layered or has_own_layer else ())
        digest = hashlib.sha256(picture.tobytes()).digest()
        if digest not in self._scans:
            self._scans[digest] = read_page(picture, self._number)
        scanned = self._scans[digest]
        if scanned and not scanned.is_of_a_picture:
            return self._accepted(scanned)
        is_a_scan = sum(map(_area, wanted)) > _SHARE_OF_A_SCAN * _area(page)
        if is_a_scan and all(_is_in_a_margin(box, page) for box, _ in lines) and scanned:
            self._reading.needs_review = _UNREAD_SCAN
        elif scanned or not is_layered or all(_is_in_a_margin(box, page) for box, _ in lines):
            self._note("page_picture", "has a picture that gave no text")
        return ""

    def _picture(self, dpi: int, only: Sequence[Box] = (), without: Sequence[Box] = ()) -> Image.Image:
        scale = scale_of(self._page.get_size(), dpi)
        drawn = self._page.render(scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        with closing(drawn) as bitmap:
            picture: Image.Image = bitmap.to_pil().copy()
            if not only:
                return picture
            to_pixel, mask = bitmap.get_posconv(self._page).to_bitmap, Image.new("1", picture.size)
            for boxes, colour in ((only, 1), (without, 0)):
                for box in boxes:
                    xs, ys = zip(to_pixel(box.left, box.top), to_pixel(box.right, box.bottom), strict=True)
                    ImageDraw.Draw(mask).rectangle((min(xs), min(ys), max(xs), max(ys)), colour)
        levels = picture.histogram(mask)
        paper = Image.new("L", picture.size, levels.index(max(levels)))
        return Image.composite(picture, paper, mask)


def scale_of(size: tuple[float, float], dpi: int = _DPI) -> float:
    """Returns the pixels to a point at which a page of this size is drawn."""
    return min(dpi / 72, math.sqrt(MAX_PIXELS / 4 / math.prod(size)))


def has_invisible_text(page: PdfPage) -> bool:
    """Tells whether some text is not drawn, as a scanner leaves what it has read."""
    texts = page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT])
    return pdfium.FPDF_TEXTRENDERMODE_INVISIBLE in map(pdfium.FPDFTextObj_GetTextRenderMode, texts)


def hide_text(page: PdfPage) -> None:
    for text in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT]):
        pdfium.FPDFTextObj_SetTextRenderMode(text, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _area(box: Box) -> float:
    return box.width * box.height


def _padded(box: Box) -> Box:
    return Box(box.left - 3, box.bottom - 2, box.right + 3, box.top + 2)


def _is_under(box: Box, others: Sequence[Box | TextBox]) -> bool:
    return any(other.holds(*box.centre) for other in others)


def _gathered(pictures: Sequence[Box]) -> list[Box]:
    """Joins the strips or tiles in which a printer's driver cuts one picture."""
    whole: list[Box] = []
    for box in pictures:
        if whole and box.overlap(whole[-1]) > -1 and box.turned(1).overlap(whole[-1].turned(1)) > -1:
            whole[-1] = around((whole[-1], box))
        else:
            whole.append(box)
    return whole


def _is_in_a_margin(box: Box, page: Box) -> bool:
    return not _MARGIN < (box.centre[1] - page.bottom) / page.height < 1 - _MARGIN


def _is_a_logo(box: Box, page: Box) -> bool:
    return (
        _area(box) < _LARGEST_LOGO * _area(page) and box.width < page.width / 3 and _is_in_a_margin(box, page)
    )
