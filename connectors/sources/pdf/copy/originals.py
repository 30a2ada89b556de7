"""Reads the pages to copy with the place of each word, and later draws them, one at a time."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import groupby

import pypdfium2.raw as pdfium
from PIL import Image
from pypdfium2 import PdfPage

from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.pdf.annotations import read_annotations
from paravent.connectors.sources.pdf.boxes import Area, Box, Glyph, around
from paravent.connectors.sources.pdf.copy.words import Line, PlacedWord
from paravent.connectors.sources.pdf.image import ImageLoader, open_image, upright_page
from paravent.connectors.sources.pdf.ocr import GUESSED, ScannedText, in_greys, read_page
from paravent.connectors.sources.pdf.page import PageReader, Scans, has_invisible_text, hide_text, scale_of
from paravent.connectors.sources.pdf.pieces import word_of
from paravent.connectors.sources.pdf.reader import PDFIUM, count_pages, open_pdf
from paravent.connectors.sources.pdf.scanned_words import ScannedWord
from paravent.connectors.sources.properties import write_properties
from paravent.connectors.sources.source import Source
from paravent.errors import BlockedError, InputError
from paravent.finding import Known

_A4_INCHES = 11.7
_PICTURES = ("unreadable", "partly_read")  # Such a page is covered, so nothing on it can be missed.


@dataclass(repr=False)
class Original:
    """Holds what was read of a page. Areas are those of the page once it is upright."""

    number: int
    scale: float  # Pixels to a point.
    text: str = ""
    lines: list[Line] = field(default_factory=list)
    known: list[Known] = field(default_factory=list)
    is_scanned: bool = False  # All of it was read by OCR.
    pictures: list[Area] = field(default_factory=list)
    rotation: int = 0  # PDFium's, with which it is drawn.
    quarters: int = 0  # By which its pixels are then turned anticlockwise.
    has_comments: bool = False


@dataclass(repr=False)
class Layers:
    whole: Image.Image
    behind: Image.Image  # Without its text layer.


class PdfOriginals:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.has_attachments = False

    def read(self, most: int) -> Iterator[Original]:
        with PDFIUM, self._source.open() as stream:
            pages = count_pages(stream)
        _require_few(pages, most)
        scans: Scans = {}
        for number in range(1, pages + 1):
            with self._flattened(number) as (page, form, has_comments):
                original = _read_pdf_page(page, number, scans)
                if number == 1:
                    write_properties(form, page.pdf.get_metadata_dict())
                    self.has_attachments = bool(page.pdf.count_attachments())
            original.known, original.has_comments = list(form.known), has_comments
            yield original

    def draw(self, original: Original, undrawn: Collection[int]) -> Layers:
        """Draws a page but for the objects that hold these characters."""
        with self._flattened(original.number) as (page, _, _):
            with closing(page.get_textpage()) as text:
                for place in undrawn:
                    drawn_by = pdfium.FPDFText_GetTextObject(text, place)
                    pdfium.FPDFTextObj_SetTextRenderMode(drawn_by, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
            page.set_rotation(original.rotation)
            whole = _drawn(page)
            if original.is_scanned:
                return _upright(whole, original)
            hide_text(page)
            return Layers(whole, _drawn(page))

    @contextmanager
    def _flattened(self, number: int) -> Iterator[tuple[PdfPage, Form, bool]]:
        """Makes fields, stamps and strokes part of the page, so that they are read and drawn like the rest.

        The form has the values whose field says what they are, and the authors of comments."""
        with PDFIUM, self._source.open() as stream, closing(open_pdf(stream)) as pdf:
            form = Form()
            with closing(pdf[number - 1]) as page:
                annotations = read_annotations(page, (), 0)
                annotations.write(form)
                with closing(page.render(0.05)):  # Drawing gives its look to an annotation that has none.
                    pass
                if pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_FAIL:
                    raise InputError(
                        f"Page {number}: its fields cannot be drawn. Print it to PDF.", code="file_damaged"
                    )
            has_comments = any(label == "Annotation" and value for label, value, _ in annotations.lines)
            with closing(pdf[number - 1]) as page:
                yield page, form, has_comments


class ImageOriginals:
    has_attachments = False

    def __init__(self, source: Source) -> None:
        self._source = source

    def read(self, most: int) -> Iterator[Original]:
        with open_image(self._source) as (image, pages):
            _require_few(pages, most)
            for number in range(1, pages + 1):
                picture, scale = _to_scale(upright_page(image, number))
                yield _with_scan(Original(number, scale), read_page(picture, number), picture.size)

    def draw(self, original: Original, undrawn: Collection[int]) -> Layers:
        with open_image(self._source) as (image, _):
            return _upright(_to_scale(upright_page(image, original.number))[0], original)


def originals_of(loader: SourceLoader) -> PdfOriginals | ImageOriginals:
    return ImageOriginals(loader.source) if isinstance(loader, ImageLoader) else PdfOriginals(loader.source)


def _require_few(pages: int, most: int) -> None:
    if pages > most:
        raise InputError(
            f"It has {pages:,} pages and the limit of a PDF copy is {most:,}. Split it.",
            code="file_too_large",
        )


def _to_scale(picture: Image.Image) -> tuple[Image.Image, float]:
    """Returns a picture in colour at the resolution of a PDF's page, and its pixels to a point.

    A fax has fewer lines than columns to the inch. A camera declares a resolution that is not the paper's."""
    across, down = map(float, picture.info.get("dpi", (0, 0)))
    if not (across >= 100 and down >= 90 and max(picture.width / across, picture.height / down) < 24):
        across = down = min(max(max(picture.size) / _A4_INCHES, 150), 600)
    width, height = picture.width / across * 72, picture.height / down * 72
    scale = scale_of((width, height))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    colour = (in_greys(picture) if picture.mode.startswith("I") else picture).convert("RGB")
    return colour.resize(size, Image.Resampling.BICUBIC), scale


def _drawn(page: PdfPage) -> Image.Image:
    scale = scale_of(page.get_size())
    with closing(page.render(scale, draw_annots=False, may_draw_forms=False)) as bitmap:
        picture: Image.Image = bitmap.to_pil().convert("RGB")
    return picture


def _upright(picture: Image.Image, original: Original) -> Layers:
    turned = picture.rotate(90 * original.quarters, expand=True)
    return Layers(turned, turned)


def _read_pdf_page(page: PdfPage, number: int, scans: Scans) -> Original:
    reader = PageReader(page, number, scans)
    original = Original(number, scale_of(page.get_size()), rotation=page.get_rotation())
    # A scanner's own text layer may be misread, and does not say exactly where the ink is.
    if not reader.pieces or (reader.pictures and has_invisible_text(page)):
        picture = _drawn(page)
        return _with_scan(original, read_page(picture, number), picture.size)
    original.rotation = 90 * reader.quarters
    page.set_rotation(original.rotation)
    reading, size = reader.read(), _size(page, original.scale)
    if reader.is_scanned:
        return _with_scan(original, reader.scanned, size)
    if reading.needs_review and reading.needs_review.code not in _PICTURES:
        raise BlockedError(
            f"Blocked: {reading.needs_review.at(f'Page {number}')}", code=reading.needs_review.code
        )
    paper, scale = Box(*page.get_bbox()).turned(reader.quarters), original.scale

    def area(box: Box) -> Area:
        edges = box.left - paper.left, paper.top - box.top, box.right - paper.left, paper.top - box.bottom
        return Area(*(round(edge * scale) for edge in edges))

    original.text = reading.form.document().page_content
    original.pictures = [area(box.turned(reader.quarters)) for box in reader.pictures]
    for piece in reader.pieces:
        words = [(word_of(word), area(around(word)), not word[0].style.font) for word in _words(piece.glyphs)]
        original.lines.append([PlacedWord(text, place, is_drawn=is_drawn) for text, place, is_drawn in words])
    with closing(page.get_textpage()) as text_page:
        for is_a_word, group in groupby(reader.slanted, lambda character: not character[1].isspace()):
            places, letters = zip(*group, strict=True)
            if is_a_word:
                box = around(Box(*text_page.get_charbox(place)) for place in places).turned(reader.quarters)
                original.lines.append([PlacedWord("".join(letters), area(box), slanted=places)])
    if reader.scanned:
        original.lines += scanned_lines(reader.scanned, size)
    return original


def _size(page: PdfPage, scale: float) -> tuple[int, int]:
    return math.ceil(page.get_width() * scale), math.ceil(page.get_height() * scale)


def _words(glyphs: Sequence[Glyph]) -> list[list[Glyph]]:
    words: list[list[Glyph]] = [[]]
    for glyph in glyphs:
        if glyph.after_gap or glyph.text.isspace():
            words.append([])
        if not glyph.text.isspace():
            words[-1].append(glyph)
    return [word for word in words if word]


def _with_scan(original: Original, scanned: ScannedText | None, size: tuple[int, int]) -> Original:
    original.is_scanned = True
    if not scanned or scanned.is_of_a_picture:
        return original
    if cause := scanned.needs_review:
        raise BlockedError(f"Blocked: {cause.at(f'Page {original.number}')}", code=cause.code)
    original.text = scanned.text + "\n"
    original.quarters = scanned.angle // 90
    original.lines = scanned_lines(scanned, size, original.quarters)
    return original


def _is_sure(word: ScannedWord) -> bool:
    """Tells print from what OCR guessed. It reads a word that runs up the margin backwards, and is sure."""
    return word.confidence >= GUESSED and not (len(word.text) > 2 and word.height > 1.3 * word.width)


def scanned_lines(scanned: ScannedText, size: tuple[int, int], quarters: int = 0) -> list[Line]:
    """Places the words that were read in a picture of this size, once it is turned by `quarters`."""
    turned = scanned.angle // 90
    as_read = (size[1], size[0]) if turned % 2 else size
    return [
        [
            PlacedWord(word.text, word.area.turned(quarters - turned, as_read), True, _is_sure(word))
            for word in line
        ]
        for _, line in groupby(scanned.words, lambda word: word.line)
    ]
