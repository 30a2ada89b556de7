"""Reads PDF a page at a time. What has no sound text layer goes to Tesseract."""

import io
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import BinaryIO

import pypdfium2.raw as pdfium
from pypdfium2 import PdfDocument, PdfiumError, PdfPage

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.limits import MAX_PAGES
from paravent.connectors.sources.loader import NothingToRead, SourceLoader, unread
from paravent.connectors.sources.pdf.page import PageReader, Scans
from paravent.connectors.sources.properties import write_properties
from paravent.connectors.sources.source import ENCRYPTED, damage_reported
from paravent.deadline import checkpoint
from paravent.errors import InputError

_PAGES_AT_ONCE = 50  # PDFium keeps all that it has parsed until the document is closed.
_LOGOS = Note(
    "logos_unread", "Small pictures at the top or the foot of its pages, such as a logo, are not read."
)
PDFIUM = threading.RLock()  # It is not thread-safe, even across documents.


class PdfLoader(SourceLoader):
    """Reads a PDF as one document for each page, counting from 1."""

    kind = "a PDF"

    def _parts(self) -> Iterator[SourceDocument]:
        parts = self._read()
        try:
            while True:
                with PDFIUM:
                    part = next(parts, None)
                if part is None:
                    return
                yield part
        finally:
            with PDFIUM:
                parts.close()

    def _read(self) -> Generator[SourceDocument, None, None]:
        with self.source.open() as stream:
            pages = count_pages(stream)
            if pages > MAX_PAGES:
                raise InputError(
                    f"It has {pages:,} pages and the limit is {MAX_PAGES:,}. Split it.", code="file_too_large"
                )
            scans: Scans = {}
            for first in range(0, pages, _PAGES_AT_ONCE):
                with closing(open_pdf(stream)) as pdf:
                    for place in range(first, min(first + _PAGES_AT_ONCE, pages)):
                        with damage_reported(f"a PDF at page {place + 1}"), closing(pdf[place]) as page:
                            yield from self._page(page, place + 1, scans)
            all_blank = sum(note.code == "page_blank" for note in self.notes) == pages
            with closing(open_pdf(stream)) as pdf:
                if all_blank and not pdf.count_attachments():
                    raise NothingToRead(
                        "Every page is blank. Export it again, or leave it out.", code="file_empty"
                    )
                attachments = Attachments(self)
                for attached in map(pdf.get_attachment, range(pdf.count_attachments())):
                    yield from attachments.read(attached.get_name(), bytes(attached.get_data()))

    def _page(self, page: PdfPage, number: int, scans: Scans) -> Iterator[SourceDocument]:
        checkpoint()
        reading = PageReader(page, number, scans).read()
        form, needs_review = reading.form, reading.needs_review and reading.needs_review.at(f"Page {number}")
        self.notes += reading.notes
        if reading.has_logo and _LOGOS not in self.notes:
            self.notes.append(_LOGOS)
        if form.length:
            if number == 1:
                write_properties(form, page.pdf.get_metadata_dict())
            yield form.document(metadata={"page": number}, needs_review=needs_review)
        elif needs_review:
            yield unread(needs_review, page=number)
        else:
            self.notes.append(Note("page_blank", f"Page {number} is blank.", number))


def count_pages(stream: BinaryIO) -> int:
    stream.seek(max(stream.seek(0, io.SEEK_END) - 2**16, 0))
    if b"%%EOF" not in stream.read().rstrip(b"\0 \r\n")[-2048:]:
        # PDFium would read what is left, and say nothing of the rest.
        raise InputError("The PDF is truncated. Export it again.", code="file_damaged")
    with closing(open_pdf(stream)) as pdf:
        return len(pdf)


def open_pdf(stream: BinaryIO) -> PdfDocument:
    try:
        pdf = PdfDocument(stream)
    except PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError(ENCRYPTED, code="file_encrypted") from None
        raise
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        pdf.close()
        raise InputError(
            "It is a dynamic XFA form, whose pages are not in the file. Print it to PDF.",
            code="unsupported_format",
        )
    pdf.init_forms()
    return pdf
