"""Reads OpenDocument texts: body, tables, headers, footers, notes, frames, comments, tracked changes."""

import posixpath
import zipfile
from collections.abc import Iterator

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.markup import Element, tag
from paravent.connectors.sources.notation import symbol_notes
from paravent.connectors.sources.office.archive import open_archive, read_xml
from paravent.connectors.sources.office.odt_story import OdtWriter
from paravent.connectors.sources.office.odt_styles import OdtStyles, attributes
from paravent.connectors.sources.properties import write_properties

_PROPERTIES = {"initial-creator": "author", "creator": "lastModifiedBy", "keyword": "keywords"}


class OdtLoader(SourceLoader):
    kind = "an OpenDocument text"

    def _parts(self) -> Iterator[SourceDocument]:
        with self.source.open() as stream, open_archive(stream) as archive:
            form, attachments = _form(archive), Attachments(self, "Picture or object")
            if form.has_text():
                document = form.document()
                self.notes += symbol_notes(document.page_content)
                yield from with_encoded_read(document, attachments)
            for name in archive.namelist():
                is_object = name.startswith("Object ") and "/" not in name
                if is_object or (name.startswith(("Pictures/", "media/")) and not name.endswith("/")):
                    yield from attachments.read(name, archive.read(name))


def _form(archive: zipfile.ZipFile) -> Form:
    names = [
        name
        for name in archive.namelist()
        if name in ("styles.xml", "meta.xml") or posixpath.basename(name) == "content.xml"
    ]
    parts, form = read_xml(archive, names), Form()
    content, pages = parts.pop("content.xml"), [parts[name] for name in ("styles.xml",) if name in parts]

    def embedded(link: str) -> Element | None:
        return parts.pop(posixpath.normpath(f"{link}/content.xml"), None)

    # Each part numbers its own automatic styles from 1.
    body = OdtWriter(OdtStyles([*pages, content]), content, embedded)
    margins = OdtWriter(OdtStyles(pages), content, embedded)
    edges = [
        (tag(edge).startswith("header"), margins.text(edge))
        for root in pages
        for page in root.iter("{*}master-page")
        for edge in page
        if attributes(edge).get("display") != "false"
    ]
    texts = [
        *dict.fromkeys(text for is_header, text in edges if is_header),
        *map(body.text, content.iterfind("{*}body")),
        *(text for label, text in body.asides if not label),
        *dict.fromkeys(text for is_header, text in edges if not is_header),
    ]
    form.line("", "\n\n".join(text.strip("\n") for text in texts if text.strip()))
    for label, text in (*body.asides, *margins.asides):
        form.line(label, text if label else None)
    for author in dict.fromkeys(each.text for each in content.iter("{*}creator")):
        form.person("Relu par", author)
    if form.has_text() and "meta.xml" in parts:
        items = parts["meta.xml"].iterfind("{*}meta/*")
        write_properties(form, {_PROPERTIES.get(tag(item), tag(item)): item.text or "" for item in items})
    return form
