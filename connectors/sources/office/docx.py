"""Reads Word documents: body, tables, headers, footers, notes, text boxes, comments, tracked changes."""

import posixpath
import re
import zipfile
from collections.abc import Iterable, Iterator

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.markup import Element, parse_part, tag
from paravent.connectors.sources.notation import symbol_notes, written
from paravent.connectors.sources.office.archive import open_archive, read_xml
from paravent.connectors.sources.office.docx_drawn import spell_out
from paravent.connectors.sources.office.docx_figures import figure_text
from paravent.connectors.sources.office.docx_story import StoryWriter
from paravent.connectors.sources.office.docx_styles import text_styles
from paravent.connectors.sources.people import person_name
from paravent.connectors.sources.properties import write_properties

STORIES = ("header", "document", "footnotes", "endnotes", "footer")
_NOT_STORIES = ("word/styles", "word/numbering", "word/diagrams/", "word/charts/")
_PART = re.compile(r"word/([a-z/]+)\d*\.xml")
_FIGURES = {"diagrams/data": "Schéma", "charts/chart": "Graphique"}


class DocxLoader(SourceLoader):
    kind = "a Word document"

    def _parts(self) -> Iterator[SourceDocument]:
        with self.source.open() as stream, open_archive(stream) as archive:
            form = Form()
            parts = read_parts(archive, *STORIES, "comments", *_FIGURES)
            stories = [root for name, root in parts.items() if not name.startswith(_NOT_STORIES)]
            writer = StoryWriter(
                _styles(archive),
                lambda: read_parts(archive, "numbering").get("word/numbering.xml"),
            )
            # An empty line, or the name that ends the body would run into the one that opens the footer.
            texts = (writer.text(story).strip("\n") for story in stories)
            form.line("", "\n\n".join(filter(None, texts)))
            for kind, label in _FIGURES.items():
                for figure in (root for name, root in parts.items() if name.startswith(f"word/{kind}")):
                    form.line(label, figure_text(figure))
            for runs in writer.hidden:
                form.line("Texte masqué", written(runs))
            self._write_revisions(form, stories)
            attachments = Attachments(self, "Picture or object")
            if form.has_text():
                write_properties(form, _properties(archive))
                document = form.document()
                self.notes += symbol_notes(document.page_content)
                yield from with_encoded_read(document, attachments)
            chunks = inserted_files(archive).values()
            for name in archive.namelist():
                if name in chunks or re.match(r"word/(?:media|embeddings)/.|word/[^/]*chunk", name, re.I):
                    yield from attachments.read(name, archive.read(name))
            if any(name.startswith("word/activeX/") for name in archive.namelist()):
                self.notes.append(
                    Note(
                        "controls_unread",
                        "The state of its ActiveX controls, such as ticked boxes, is not read.",
                    )
                )

    def _write_revisions(self, form: Form, stories: list[Element]) -> None:
        authors: dict[str, None] = {}
        for story in stories:
            for deletion in story.iter("{*}del"):
                form.line("Texte supprimé", "".join(text.text or "" for text in deletion.iter("{*}delText")))
            authors |= dict.fromkeys(_authors(story))
        for author in authors:
            form.person("Relu par", author)


def read_parts(archive: zipfile.ZipFile, *kinds: str) -> dict[str, Element]:
    """Reads the parts of each kind, such as word/header2.xml for "header", in the order of the kinds."""
    found = [part for name in archive.namelist() if (part := _PART.fullmatch(name))]
    names = [part[0] for kind in kinds for part in found if part[1] == kind]
    parts = read_xml(archive, names)
    for name, root in parts.items():
        if not name.startswith(_NOT_STORIES):
            spell_out(root)
    return parts


def links_of(archive: zipfile.ZipFile) -> Iterator[Element]:
    """Yields the body's relationships."""
    names = [name for name in archive.namelist() if re.fullmatch(r"word/_rels/document\d*\.xml\.rels", name)]
    for listing in read_xml(archive, names).values():
        yield from listing


def inserted_files(archive: zipfile.ZipFile) -> dict[str, str]:
    """Returns, by link, the files whose content Word shows as part of the body (altChunk)."""
    return {
        link.get("Id", ""): posixpath.normpath(posixpath.join("/word", link.get("Target", ""))).lstrip("/")
        for link in links_of(archive)
        if link.get("Type", "").lower().endswith("/afchunk")
    }


def _styles(archive: zipfile.ZipFile) -> Element | None:
    if "word/styles.xml" not in archive.namelist():
        return None
    with archive.open("word/styles.xml") as part:
        return parse_part(text_styles(part.read(MAX_XML_BYTES)))


def _authors(story: Element) -> list[str]:
    return list(story.xpath("//@w:author", namespaces={"w": str(story.tag)[1:].partition("}")[0]}))


def _properties(archive: zipfile.ZipFile) -> dict[str, str]:
    if "docProps/core.xml" not in archive.namelist():
        return {}
    with archive.open("docProps/core.xml") as part:
        core = parse_part(part.read(MAX_XML_BYTES))
    return {tag(item).replace("creator", "author"): item.text or "" for item in core}


def declared_people(archive: zipfile.ZipFile, stories: Iterable[Element]) -> Iterator[str | None]:
    properties = _properties(archive)
    yield from (person_name(properties.get(name, "")) for name in ("author", "lastModifiedBy"))
    for story in stories:
        yield from map(person_name, _authors(story))
