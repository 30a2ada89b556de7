"""Copies a PDF or a scan as a PDF that looks like it, with aliases or black boxes in place.

1. Read every page, with the place of each word.
2. Rewrite the whole text at once, so that a name on the first page is hidden on the last.
3. Paint each page again from the words that stay, and cover all that was not read.
4. Read that picture by OCR, and refuse it if an identifier or a bar code shows.
5. Write the pictures, and the rewritten words as their text, in a new file.

Pages are only ever in memory, and nothing is written before the last has passed.
"""

import io
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import IO

from PIL import Image, ImageChops

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Edit, Rewrite
from paravent.connectors.sources.legibility import why_illegible
from paravent.connectors.sources.limits import MAX_COPIED_PAGES
from paravent.connectors.sources.loader import NothingToRead, SourceLoader, joined
from paravent.connectors.sources.pdf.copy.originals import Original, originals_of, scanned_lines
from paravent.connectors.sources.pdf.copy.painting import Painted, codes_in, paint
from paravent.connectors.sources.pdf.copy.words import rewritten_lines
from paravent.connectors.sources.pdf.copy.writer import SearchablePdf
from paravent.connectors.sources.pdf.ocr import read_page
from paravent.connectors.sources.source import damage_reported
from paravent.deadline import checkpoint
from paravent.errors import BlockedError, InputError
from paravent.spans import overlapping

Inspect = Callable[[str], Sequence[str]]  # Gives the type of each identifier that a page's text still has.

_QUALITY = 70
_GREY = 12  # Between a pixel's colours, out of 255.
_IN_PLACE_OF_AN_ALIAS = "\N{FULL BLOCK}"


def copy_pdf(
    loader: SourceLoader, output: IO[bytes], rewrite: Rewrite, inspect: Inspect, most: int = MAX_COPIED_PAGES
) -> list[Note]:
    """Writes the copy, and returns notes on what it lacks."""
    originals, notes = originals_of(loader), list[Note]()
    with damage_reported(loader.kind):
        pages = [_legible(page) for page in originals.read(most)]
    if not any(page.text.strip() for page in pages):
        raise NothingToRead("No page has text. Scan it again, or leave it out.", code="file_empty")
    edits = rewrite(joined(SourceDocument(page_content=p.text, known=tuple(p.known)) for p in pages))
    with closing(SearchablePdf()) as copy:
        start = 0
        for page in pages:
            checkpoint()
            lines = rewritten_lines(page.lines, page.text, _within(edits, start, start + len(page.text)))
            start += len(page.text) + 1
            hidden = (word for line in lines for one in line if one.is_hidden for word in one.words)
            undrawn = [place for word in hidden for place in word.slanted]
            with damage_reported(loader.kind):
                layers = originals.draw(page, undrawn)
            painted = paint(page, layers, lines)
            jpeg = _compressed(painted.picture)
            _require_clean(jpeg, painted, page.number, inspect)
            copy.add(jpeg, painted.picture.size, page.scale, painted.lines)
            if painted.has_covers:
                notes.append(
                    Note(
                        "page_greyed",
                        f"Page {page.number}: pictures, codes or ink that was not read are covered in grey.",
                        page.number,
                    )
                )
            if undrawn:
                notes.append(
                    Note(
                        "page_slanted_text",
                        f"Page {page.number}: slanted text that holds an identifier is left out.",
                        page.number,
                    )
                )
        copy.save(output)
    notes += [Note("comments_not_copied", "Its comments are left out of the copy.")] * any(
        page.has_comments for page in pages
    )
    return (
        notes
        + [Note("attachments_not_copied", "Its attached files are left out of the copy.")]
        * originals.has_attachments
    )


def _legible(page: Original) -> Original:
    checkpoint()
    if cause := why_illegible(page.text):
        raise BlockedError(f"Blocked: {cause.at(f'Page {page.number}')}", code=cause.code)
    return page


def _within(edits: Sequence[Edit], start: int, end: int) -> list[Edit]:
    """Returns a page's edits. One that began on the page before has had its replacement there."""
    return [
        (max(first - start, 0), last - start, replacement if first >= start else "")
        for first, last, replacement in overlapping(edits, start, end, key=lambda edit: edit[:2])
    ]


def _compressed(picture: Image.Image) -> bytes:
    red, green, blue = picture.reduce(4).split()
    has_colour = any(sum(ImageChops.difference(green, one).histogram()[_GREY:]) for one in (red, blue))
    jpeg = io.BytesIO()
    (picture if has_colour else picture.convert("L")).save(jpeg, "JPEG", quality=_QUALITY)
    return jpeg.getvalue()


def _require_clean(jpeg: bytes, painted: Painted, number: int, inspect: Inspect) -> None:
    """Reads the very bytes that will be written. Aliases are set aside: misread, they look like numbers."""
    picture = Image.open(io.BytesIO(jpeg))
    try:
        scanned = read_page(picture, number, twice=False)
    except InputError as error:
        if error.code != "ocr_missing":
            raise
        raise InputError(
            "A PDF copy is checked by OCR, and Tesseract does not run with French "
            "(apt install tesseract-ocr tesseract-ocr-fra).",
            code=error.code,
        ) from None
    text = "\n".join(
        " ".join(
            _IN_PLACE_OF_AN_ALIAS if any(p.has_middle_of(word.area) for p in painted.labels) else word.text
            for word in line
        )
        for line in (scanned_lines(scanned, picture.size) if scanned else ())
    )
    if found := [*inspect(text), *["bar code"] * len(codes_in(picture))]:
        raise BlockedError(
            f"Blocked: the copy's page {number} still shows an identifier ({', '.join(sorted(set(found)))}), "
            "so nothing was written. Write a .txt file.",
            code="identifier_shows",
        )
