"""Parses XML with no entity and no network."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from paravent.connectors.sources.decoding import decode
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH
from paravent.connectors.sources.source import ENTITIES
from paravent.errors import InputError

Element: TypeAlias = etree._Element


def parse_xml(content: bytes) -> Element:
    text = decode(content).lstrip()
    if "<!DOCTYPE" in text or "<!ENTITY" in text:
        raise InputError(ENTITIES, code="unsupported_format")
    # huge_tree, for an embedded PDF is one long text node.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    root, depth = etree.fromstring(text.encode(), parser), 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_MARKUP_DEPTH:
            raise InputError(
                f"The XML is nested more than {MAX_MARKUP_DEPTH} levels deep. Flatten it.",
                code="file_too_large",
            )
    return root


def tag(element: Element | None) -> str:
    return "" if element is None else str(element.tag).rpartition("}")[2]


def children(element: Element | None, *names: str) -> Iterator[Element]:
    """Yields the children that have one of these names, in any namespace."""
    return (child for child in (() if element is None else element) if tag(child) in names)


def words(element: Element | None) -> str:
    return "" if element is None else " ".join(" ".join(element.itertext()).split())
