"""Reads plain text and Markdown, and JSON or XML that follows no standard that is known here."""

import json
from collections.abc import Iterable, Iterator
from functools import cache

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import NothingToRead, SourceLoader
from paravent.connectors.sources.markup import parse_xml, tag
from paravent.connectors.sources.tables.rows import flattened
from paravent.connectors.sources.text.transcript import speakers_of
from paravent.policies.columns import column_entity


class TextLoader(SourceLoader):
    def _parts(self) -> Iterator[SourceDocument]:
        form, text = Form(), self.source.text()
        if not text.strip():
            raise NothingToRead("The file is empty. Export it again, or leave it out.", code="file_empty")
        form.add(text)
        for speaker in speakers_of(text):
            form.declare("PERSON", speaker)
        yield from with_encoded_read(form.document(), Attachments(self, "Encoded file"))


class JsonLoader(SourceLoader):
    kind = "JSON"

    def _parts(self) -> Iterator[SourceDocument]:
        yield from _labelled(self, flattened(json.loads(self.source.text())))


class XmlLoader(SourceLoader):
    kind = "XML"

    def _parts(self) -> Iterator[SourceDocument]:
        yield from _labelled(self, self._values())

    def _values(self) -> Iterator[tuple[str, str]]:
        for element in parse_xml(self.source.read(MAX_XML_BYTES)).iter():
            yield from ((name.rpartition("}")[2], value) for name, value in element.items())
            yield tag(element), element.text or ""
            yield from ((tag(element), child.tail or "") for child in element)


def _labelled(loader: SourceLoader, values: Iterable[tuple[str, str]]) -> Iterator[SourceDocument]:
    form, entity = Form(), cache(column_entity)
    for path, value in values:
        name = path.rpartition(".")[2]
        form.line(name.replace("_", " "), value, entity(name))
    if form.length:
        yield from with_encoded_read(form.document(), Attachments(loader, "Encoded file"))
