"""Writes a Word document again from a list of what may stay: text, tables, lists and their formatting.

Pictures, objects, comments, revisions, links, fields' code, bookmarks and properties do not carry over.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from lxml import etree

from paravent.cause import Note
from paravent.connectors.sources.encoded import decoded_in_place
from paravent.connectors.sources.form import Form, Rewrite
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.limits import MAX_COLUMNS
from paravent.connectors.sources.loader import NothingToRead
from paravent.connectors.sources.markup import Element, tag, whole_number
from paravent.connectors.sources.notation import Run, is_symbol_font, symbol_notes
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.office.docx import (
    STORIES,
    declared_people,
    inserted_files,
    links_of,
    read_parts,
)
from paravent.connectors.sources.office.docx_drawn import SPELT
from paravent.connectors.sources.office.docx_story import (
    Piece,
    StoryWriter,
    cells_of,
    columns_skipped,
    rows_of,
    text_of,
)
from paravent.connectors.sources.office.docx_styles import Styles, setting
from paravent.connectors.sources.office.packaging import (
    RELATIONS,
    SCHEMAS,
    add_parts,
    content_types,
    relationships,
    xml_safe,
)
from paravent.connectors.sources.source import Source, damage_reported
from paravent.errors import InputError

_W = f"{{{SCHEMAS}/wordprocessingml/2006/main}}"
_KEPT = frozenset(
    """document body hdr ftr footnotes footnote endnotes endnote p r t tab br cr noBreakHyphen softHyphen
    tbl tr tc footnoteReference endnoteReference footnoteRef endnoteRef separator continuationSeparator
    sectPr pgSz pgMar cols col titlePg type headerReference footerReference pPr pStyle keepNext
    keepLines pageBreakBefore numPr ilvl numId pBdr shd tabs spacing ind contextualSpacing jc outlineLvl
    rPr rStyle rFonts b bCs i iCs caps smallCaps strike dstrike position color sz szCs highlight u
    vertAlign vanish tblPr tblStyle tblW tblInd tblBorders tblLayout tblCellMar tblLook tblGrid gridCol
    trPr trHeight tblHeader cantSplit gridBefore gridAfter tcPr tcW gridSpan hMerge vMerge tcBorders
    tcMar vAlign top left bottom right start end insideH insideV styles docDefaults rPrDefault
    pPrDefault style name basedOn next qFormat tblStylePr numbering abstractNum multiLevelType lvl
    numFmt lvlText lvlJc num abstractNumId lvlOverride startOverride isLgl lvlRestart suff numStyleLink
    styleLink""".split()  # noqa: SIM905
)
_UNWRAPPED = frozenset(
    """ins moveTo hyperlink smartTag sdt sdtContent fldSimple customXml dir bdo oMathPara AlternateContent
    Choice ruby rubyBase""".split()  # noqa: SIM905
)
_STYLE_USES = ("pStyle", "rStyle", "tblStyle", "basedOn", "next", "numStyleLink", "styleLink")
_BUILT_IN_STYLE = re.compile(
    r"(?:normal|heading|title|subtitle|header|footer|caption|list(?: bullet| number| paragraph)?"
    r"|table grid|normal table|footnote (?:text|reference)|quote|strong|emphasis"
    r"|body text|default paragraph font)(?: \d)?",
    re.IGNORECASE,
)
_PLAIN_LABEL = re.compile(r"(?:\W|%\d|o|(?:Article|Annexe|Chapitre|Section) )*")
_PLAIN_FONT = {f"{_W}ascii": "Arial", f"{_W}hAnsi": "Arial"}


def copy_docx(source: Source, output: IO[bytes], rewrite: Rewrite) -> list[Note]:
    """Writes the copy, and returns notes on what was left out."""
    form = Form()
    with damage_reported("a Word document"), source.open() as stream, open_archive(stream) as archive:
        parts = read_parts(archive, *STORIES, "styles", "numbering")
        for name in declared_people(archive, [*parts.values(), *read_parts(archive, "comments").values()]):
            form.declare("PERSON", name)
        objects = sum(
            bool(re.match(r"word/(?:media|embeddings|charts|diagrams)/.", n)) for n in archive.namelist()
        )
        names = {name: f"{tag(root)}{rank}.xml" for rank, (name, root) in enumerate(parts.items())}
        links = {
            link.get("Id", ""): names.get("word/" + link.get("Target", "").rpartition("/")[2], "")
            for link in links_of(archive)
        }
        inserted = inserted_files(archive)
        for chunk in [chunk for root in parts.values() for chunk in root.iter(f"{_W}altChunk")]:
            name = inserted.get(chunk.get(f"{{{RELATIONS}}}id", ""), "")
            objects += not (name and _insert(chunk, Source(name, archive.read(name), source.depth + 1), form))
    if not all(str(root.tag).startswith(_W) for root in parts.values()):
        raise InputError(
            "It is in Word's strict format. Save it as an ordinary DOCX, or write a .txt file.",
            code="unsupported_format",
        )
    styles: dict[str, str] = {}
    cleaned = {names[name]: _cleaned(root, links, styles) for name, root in parts.items()}
    texts = _write_stories(form, list(cleaned.values()))
    if not form.has_text():
        raise NothingToRead("It has no text outside its pictures. Write a .txt file.", code="file_empty")
    for element, text in zip(texts, form.rewritten(rewrite), strict=True):
        element.text = xml_safe(text)
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    _write_package(output, cleaned)
    notes = symbol_notes(form.document().page_content)
    return notes + [
        Note("pictures_not_copied", "Its pictures and embedded objects are left out of the copy.")
    ] * bool(objects)


def _insert(chunk: Element, source: Source, form: Form) -> bool:
    """Puts an inserted file's text in its place, and tells whether that was all it had."""
    loader = loader_for(source)
    parts = list(loader.lazy_load())
    own = [part for part in parts if "attachment" not in part.metadata and not part.needs_review]
    chunk.tag = f"{_W}sdtContent"
    for part in own:
        form.known |= dict.fromkeys(part.known)
        text = part.page_content
        for start, end, _ in part.fields:  # Its authors.
            text = text[:start] + " " * (end - start) + text[end:]
        for line in text.splitlines():
            chunk.append(_paragraph_of(xml_safe(line)))
    return len(own) == len(parts) and not loader.notes


def _paragraph_of(line: str) -> Element:
    paragraph = etree.Element(f"{_W}p")
    etree.SubElement(etree.SubElement(paragraph, f"{_W}r"), f"{_W}t").text = line
    return paragraph


class _CopyWriter(StoryWriter):
    """Leaves each run whole and once in the text, so that it can be put back."""

    def table(self, table: Element) -> list[Piece]:
        pieces: list[Piece] = []
        for row in rows_of(table):
            pieces.append("\t" * columns_skipped(row))
            for cell in cells_of(row):
                width = min(whole_number(setting(cell, "tcPr", "gridSpan"), 1), MAX_COLUMNS)
                pieces += *self.pieces(cell)[:-1], "\t" * max(width, 1)
            pieces[-1] = str(pieces[-1])[1:] + "\n"
        return pieces

    def label(self, text: str, level: Element | None, paragraph: Element) -> Piece:
        """Moves a label that holds words into its paragraph, where it is pseudonymised with the rest."""
        if _PLAIN_LABEL.fullmatch(setting(level, "lvlText") or ""):
            return text
        run = _paragraph_of(text)[0]
        paragraph.insert(int(tag(paragraph[0]) == "pPr"), run)
        return Run(text, origin=run[0])


def _write_stories(form: Form, roots: list[Element]) -> list[Element]:
    """Writes each text as a slot, and returns their elements. No other text stays in the parts."""
    by_kind = {tag(root): root for root in roots}
    writer, texts = _CopyWriter(by_kind.get("styles"), lambda: by_kind.get("numbering")), list[Element]()
    for root in roots:
        for piece in [] if tag(root) in ("styles", "numbering") else [*writer.pieces(root), "\n"]:
            if isinstance(piece, Run) and isinstance(piece.origin, etree._Element):
                texts.append(piece.origin)
                form.slot(decoded_in_place(piece.text))
                _settle_font(piece.origin, writer.styles)
            else:
                form.add(text_of([piece]))
    slots = set(texts)
    for root in roots:
        for text in root.iter(f"{_W}t"):
            text.text = text.text if text in slots else None
            text.attrib.pop(_W + SPELT, None)
        for level in root.iter(f"{_W}lvlText"):
            if not _PLAIN_LABEL.fullmatch(level.get(f"{_W}val", "")):
                level.set(f"{_W}val", "")
    return texts


def _settle_font(text: Element, styles: Styles) -> None:
    """Takes a run out of its symbol font, since its text is now what that font drew."""
    run, paragraph = next(text.iterancestors()), next(text.iterancestors(f"{_W}p"))
    properties = run.find(f"{_W}rPr")
    if not is_symbol_font(styles.look(setting(paragraph, "pPr", "pStyle") or styles.usual, properties).font):
        return
    if properties is None:
        run.insert(0, properties := etree.Element(f"{_W}rPr"))
    etree.strip_elements(properties, f"{_W}rFonts")
    properties.insert(len(properties.findall(f"{_W}rStyle")), etree.Element(f"{_W}rFonts", _PLAIN_FONT))


def _cleaned(root: Element, links: Mapping[str, str], styles: dict[str, str]) -> Element:
    def copy_children(original: Iterable[Element], parent: Element) -> None:
        for child in original:
            name = tag(child)
            link_id = child.get(f"{{{RELATIONS}}}id")
            link = links.get(link_id) if link_id else None
            if name in _UNWRAPPED:
                copy_children(child, parent)
            elif (
                child.tag == _W + name
                and name in _KEPT
                and (link or name not in ("headerReference", "footerReference"))
            ):
                if name == "tr" and child.find(f"{_W}trPr/{_W}del") is not None:
                    continue
                if name == "p" and _is_deleted(child):  # Left empty, it would still take a number.
                    continue
                copy = etree.SubElement(parent, child.tag, _attributes(child, parent, styles))
                copy.text = child.text if name == "t" else None
                if link:
                    copy.set(f"{{{RELATIONS}}}id", link.removesuffix(".xml"))
                copy_children(child, copy)
                for box in _text_boxes(child) if name == "p" else ():
                    copy_children(box, parent)

    copy = etree.Element(root.tag, nsmap={"w": _W.strip("{}"), "r": RELATIONS})
    copy_children(root, copy)
    return copy


def _is_deleted(paragraph: Element) -> bool:
    return (
        paragraph.find(f"{_W}pPr/{_W}rPr/{_W}del") is not None
        and paragraph.find(f".//{_W}t") is None
        and paragraph.getnext() is not None
    )


def _text_boxes(element: Element) -> Iterator[Element]:
    for child in element:
        if tag(child) == "txbxContent":
            yield child
        elif tag(child) not in ("Fallback", "del", "moveFrom"):
            yield from _text_boxes(child)


def _attributes(element: Element, parent: Element, styles: dict[str, str]) -> dict[str, str]:
    """Returns the attributes that may stay.

    Whoever makes a style names it, so styles are numbered. A revision id links two files, and goes."""
    kept = {
        name: value
        for name, value in element.items()
        if name.startswith(_W) and not re.search("rsid|author|date|Theme", name)
    }
    key = f"{_W}styleId" if tag(element) == "style" else f"{_W}val" if tag(element) in _STYLE_USES else ""
    if key in kept:
        kept[key] = styles.setdefault(kept[key], f"Style{len(styles) + 1}")
    if tag(element) == "name" and not _BUILT_IN_STYLE.fullmatch(kept.get(f"{_W}val", "")):
        kept[f"{_W}val"] = parent.get(f"{_W}styleId", "Style")
    return kept


def _write_package(output: IO[bytes], parts: Mapping[str, Element]) -> None:
    kinds = {
        name: {"hdr": "header", "ftr": "footer"}.get(tag(root), tag(root)) for name, root in parts.items()
    }
    paths = {
        name: f"{kind}{name[3:] if kind in ('header', 'footer') else '.xml'}" for name, kind in kinds.items()
    }
    content_type = "application/vnd.openxmlformats-officedocument.wordprocessingml"
    overrides = {
        f"word/{paths[name]}": f"{content_type}.{kind.replace('document', 'document.main')}+xml"
        for name, kind in kinds.items()
    }
    links = [
        (name.removesuffix(".xml"), kind, paths[name]) for name, kind in kinds.items() if kind != "document"
    ]
    files = {
        "[Content_Types].xml": content_types(overrides),
        "_rels/.rels": relationships([("rId1", "officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": relationships(links),
    } | {f"word/{paths[name]}": etree.tostring(root, encoding="unicode") for name, root in parts.items()}
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        add_parts(archive, files)
