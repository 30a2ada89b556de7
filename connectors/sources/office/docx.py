"""Reads Word documents: body, tables, headers, footers, notes, text boxes, comments, tracked changes."""

import re
import zipfile
from collections.abc import Iterable, Iterator

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.markup import Element, parse_xml, tag
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.people import person_name
from paravent.connectors.sources.properties import write_properties
from paravent.errors import InputError

STORIES = ("header", "document", "footnotes", "endnotes", "footer")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SYMBOLS = {
    "Symbol": dict(
        zip(
            "abgdklmD<>\xa3\xb3\xb1\xb0\xb4\xb7\xb9\xbb\xac\xad\xae\xaf\xde",
            "αβγδκλµΔ<>≤≥±°×•≠≈←↑→↓⇒",
            strict=True,
        )
    ),
    "Wingdings": dict(
        zip("oq\xa8x\xfd\xfe\xfb\xfc\xdf\xe0\xe1\xe2\xe4\xe6\xe8", "☐☐☐☒☒☑✗✓←→↑↓↗↘→", strict=True)
    ),
}
# A text box is there twice, once for old programs; moved text is also where it went.
_NOT_IN_THE_LINE = ("pPr", "rPr", "Fallback", "txbxContent", "del", "moveFrom")


class DocxLoader(SourceLoader):
    kind = "a Word document"

    def _parts(self) -> Iterator[SourceDocument]:
        with self.source.open() as stream, open_archive(stream) as archive:
            form = Form()
            stories = list(read_parts(archive, *STORIES, "comments").values())
            for story in stories:
                write_story(form, story)
            self._write_revisions(form, stories)
            if form.has_text():
                write_properties(form, _properties(archive))
                yield form.document()
            attachments = Attachments(self, "Picture or object")
            for name in archive.namelist():
                if re.match(r"word/(?:media|embeddings)/.|word/[^/]*chunk", name, re.IGNORECASE):
                    yield from attachments.read(name, archive.read(name))

    def _write_revisions(self, form: Form, stories: list[Element]) -> None:
        authors: dict[str, None] = {}
        for story in stories:
            for deletion in story.iter("{*}del"):
                form.line("Texte supprimé", "".join(text.text or "" for text in deletion.iter("{*}delText")))
            authors |= dict.fromkeys(story.xpath("//@*[local-name()='author']"))
        for author in authors:
            form.person("Relu par", author)


def read_parts(archive: zipfile.ZipFile, *kinds: str) -> dict[str, Element]:
    """Reads the parts of each kind, such as word/header2.xml for "header", in the order of the kinds."""
    names = [
        name for kind in kinds for name in archive.namelist() if re.fullmatch(rf"word/{kind}\d*\.xml", name)
    ]
    if sum(archive.getinfo(name).file_size for name in names) > MAX_XML_BYTES:
        raise InputError(
            f"Its text unpacks to more than the limit of {MAX_XML_BYTES // 2**20} MiB. Split it.",
            code="file_too_large",
        )
    return {name: _with_symbols_spelt(parse_xml(archive.read(name))) for name in names}


def _with_symbols_spelt(story: Element) -> Element:
    """Spells each inserted symbol, which Word stores as a place in a font.

    Left out, it would turn 50 µg into 50 g."""
    for symbol in list(story.iter("{*}sym")):
        said = {name.rpartition("}")[2]: value for name, value in symbol.items()}
        code = chr(int(said.get("char", "0")[-2:], 16))
        symbol.attrib.clear()
        symbol.tag = str(symbol.tag).removesuffix("sym") + "t"
        symbol.text = _SYMBOLS.get(said.get("font", ""), {}).get(code, "\ufffd")
    return story


def write_story(form: Form, block: Element, texts: list[Element] | None = None, ending: str = "\n") -> None:
    """Writes each run's text as a slot, and adds its element to `texts`. Word cuts runs even in a word."""
    for child in block:
        if tag(child) == "p":
            boxes = list(_write_line(form, child, texts))
            form.add(ending if child.getnext() is None else "\n")
            for box in boxes:
                write_story(form, box, texts)
        elif tag(child) == "tc":
            write_story(form, child, texts, "\n" if child.getnext() is None else "\t")
        else:
            if tag(child) == "comment":
                form.add("Commentaire : ")
            write_story(form, child, texts)


def _write_line(form: Form, element: Element, texts: list[Element] | None) -> Iterator[Element]:
    for child in element:
        name = tag(child)
        if name == "t":
            form.slot(child.text or "")
            if texts is not None:
                texts.append(child)
        elif name in _CHARACTERS:
            form.add(_CHARACTERS[name])
        elif name == "txbxContent":
            yield child
        elif name not in _NOT_IN_THE_LINE:
            yield from _write_line(form, child, texts)


def _properties(archive: zipfile.ZipFile) -> dict[str, str]:
    if "docProps/core.xml" not in archive.namelist():
        return {}
    with archive.open("docProps/core.xml") as part:
        core = parse_xml(part.read(MAX_XML_BYTES))
    return {tag(item).replace("creator", "author"): item.text or "" for item in core}


def declared_people(archive: zipfile.ZipFile, stories: Iterable[Element]) -> Iterator[str | None]:
    properties = _properties(archive)
    yield from (person_name(properties.get(name, "")) for name in ("author", "lastModifiedBy"))
    for story in stories:
        yield from map(person_name, story.xpath("//@*[local-name()='author']"))
