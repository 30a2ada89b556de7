"""Writes a Word document again from a list of what may stay: text, tables, lists and their formatting.

Pictures, objects, comments, revisions, links, fields' code, bookmarks and properties do not carry over.
"""

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from lxml import etree

from paravent.connectors.sources.form import Form, Rewrite
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import NothingToRead
from paravent.connectors.sources.markup import Element, parse_xml, tag
from paravent.connectors.sources.office.archive import open_archive
from paravent.connectors.sources.office.docx import STORIES, declared_people, read_parts, write_story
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
    sectPr pgSz pgMar cols col titlePg type headerReference footerReference pPr pStyle keepNext keepLines
    pageBreakBefore numPr ilvl numId pBdr shd tabs spacing ind contextualSpacing jc outlineLvl rPr rStyle
    rFonts b bCs i iCs caps smallCaps strike color sz szCs highlight u vertAlign vanish tblPr tblStyle tblW
    tblInd tblBorders tblLayout tblCellMar tblLook tblGrid gridCol trPr trHeight tblHeader cantSplit
    gridBefore gridAfter tcPr tcW gridSpan vMerge tcBorders tcMar vAlign top left bottom right start end
    insideH insideV styles docDefaults rPrDefault pPrDefault style name basedOn next qFormat tblStylePr
    numbering abstractNum multiLevelType lvl numFmt lvlText lvlJc num abstractNumId lvlOverride
    startOverride""".split()  # noqa: SIM905
)
_UNWRAPPED = frozenset(
    ["ins", "moveTo", "hyperlink", "smartTag", "sdt", "sdtContent", "fldSimple", "customXml", "dir", "bdo"]
)
_STYLE_USES = ("pStyle", "rStyle", "tblStyle", "basedOn", "next")
_BUILT_IN_STYLE = re.compile(
    r"(?:normal|heading|title|subtitle|header|footer|caption|list(?: bullet| number| paragraph)?"
    r"|table grid|normal table|footnote (?:text|reference)|quote|strong|emphasis"
    r"|body text|default paragraph font)(?: \d)?",
    re.IGNORECASE,
)


def copy_docx(source: Source, output: IO[bytes], rewrite: Rewrite) -> list[str]:
    """Writes the copy, and returns notes on what was left out."""
    form, texts = Form(), list[Element]()
    with damage_reported("a Word document"), source.open() as stream, open_archive(stream) as archive:
        parts = read_parts(archive, *STORIES, "styles", "numbering")
        for name in declared_people(archive, [*parts.values(), *read_parts(archive, "comments").values()]):
            form.declare("PERSON", name)
        objects = sum(
            bool(re.match(r"word/(?:media|embeddings|charts|diagrams)/.", n)) for n in archive.namelist()
        )
        names = {name: f"{tag(root)}{rank}.xml" for rank, (name, root) in enumerate(parts.items())}
        links = _links(archive, names)
    if not all(str(root.tag).startswith(_W) for root in parts.values()):
        raise InputError(
            "It is in Word's strict format. Save it as an ordinary DOCX, or write a .txt file.",
            code="unsupported_format",
        )
    styles: dict[str, str] = {}
    cleaned = {names[name]: _cleaned(root, links, styles) for name, root in parts.items()}
    for root in cleaned.values():
        write_story(form, root, texts)
    if not form.has_text():
        raise NothingToRead("It has no text outside its pictures. Write a .txt file.", code="file_empty")
    numbers = [level for root in cleaned.values() for level in root.iter(f"{_W}lvlText")]
    for level in numbers:  # A list's numbering may hold words.
        if not re.fullmatch(r"(?:\W|%\d|o|(?:Article|Annexe|Chapitre|Section) )*", level.get(f"{_W}val", "")):
            level.set(f"{_W}val", "-")
    for element, text in zip(texts, form.rewritten(rewrite), strict=True):
        element.text = xml_safe(text)
        element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    _write_package(output, cleaned)
    return ["Its pictures and embedded objects are left out of the copy."] if objects else []


def _links(archive: zipfile.ZipFile, names: Mapping[str, str]) -> dict[str, str]:
    """Maps each of the body's relationships to the new part that it leads to."""
    listings = [
        name for name in archive.namelist() if re.fullmatch(r"word/_rels/document\d*\.xml\.rels", name)
    ]
    links = {}
    for listing in listings:
        with archive.open(listing) as part:
            for link in parse_xml(part.read(MAX_XML_BYTES)):
                links[link.get("Id", "")] = names.get("word/" + link.get("Target", "").rpartition("/")[2], "")
    return links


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
