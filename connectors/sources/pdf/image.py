"""Reads scans and photographs of documents."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageOps

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.limits import MAX_PAGES, MAX_PIXELS
from paravent.connectors.sources.loader import NothingToRead, SourceLoader, unread
from paravent.connectors.sources.pdf.ocr import UNREAD_INK, read_page
from paravent.connectors.sources.source import Source
from paravent.errors import InputError

_FORMATS = ["PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"]
_LARGEST_LOGO = 150_000
_TOO_LARGE = f"The image has more than {MAX_PIXELS // 10**6} million pixels. Scan it at 300 dpi."


class ImageLoader(SourceLoader):
    kind = "an image"

    def _parts(self) -> Iterator[SourceDocument]:
        with open_image(self.source) as (image, pages):
            if self.source.depth and image.width * image.height < _LARGEST_LOGO:
                raise NothingToRead("It is a small picture, such as a logo.", code="file_empty")
            for page in range(1, pages + 1):
                yield from self._page(upright_page(image, page), page)
        if sum(note.code != "page_ink" for note in self.notes) == pages:
            raise NothingToRead(
                "It is blank, or has no text. Scan it again, or leave it out.", code="file_empty"
            )

    def _page(self, image: Image.Image, page: int) -> Iterator[SourceDocument]:
        scanned = read_page(image, page)
        if scanned is None:
            self.notes.append(Note("page_blank", f"Page {page} is blank.", page))
        elif self.source.depth and scanned.is_of_a_picture:
            self.notes.append(Note("page_only_picture", f"Page {page} is a picture that gave no text.", page))
        elif scanned.needs_review and not scanned.text:
            yield unread(scanned.needs_review.at(f"Page {page}"), page=page)
        else:
            self.notes += [Note("page_ink", f"Page {page} {UNREAD_INK}.", page)] * scanned.has_unread_ink
            needs_review = scanned.needs_review and scanned.needs_review.at(f"Page {page}")
            yield SourceDocument(
                page_content=scanned.text + "\n", metadata={"page": page}, needs_review=needs_review
            )


@contextmanager
def open_image(source: Source) -> Iterator[tuple[Image.Image, int]]:
    """Yields an image and its number of pages."""
    with source.open() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):
                image = Image.open(stream, formats=_FORMATS)
        except Image.DecompressionBombError:
            raise InputError(_TOO_LARGE, code="file_too_large") from None
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if pages > MAX_PAGES:
            raise InputError(
                f"It has more than the limit of {MAX_PAGES:,} pages. Split it.", code="file_too_large"
            )
        yield image, pages


def upright_page(image: Image.Image, page: int) -> Image.Image:
    """Returns a page, counting from 1, as a viewer shows it: the right way up, and on white."""
    image.seek(page - 1)
    if image.width * image.height > MAX_PIXELS:
        raise InputError(_TOO_LARGE, code="file_too_large")
    upright = ImageOps.exif_transpose(image)
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
        upright.info = image.info
    return upright
