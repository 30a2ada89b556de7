"""Plain text and Markdown."""

from collections.abc import Iterator

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.loader import SourceLoader
from paravent.errors import InputError
from paravent.limits import MAX_TEXT_FILE_BYTES


class TextLoader(SourceLoader):
    def _parts(self) -> Iterator[SourceDocument]:
        text = decode(self.source.read(MAX_TEXT_FILE_BYTES))
        if not text.strip():
            raise InputError("The file is empty. Export it again, or leave it out.")
        yield SourceDocument(page_content=text)
