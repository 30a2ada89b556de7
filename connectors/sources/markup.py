"""Parses XML with no entity and no network."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

from paravent.connectors.sources.decoding import declared_in, decode
from paravent.connectors.sources.limits import MAX_MARKUP_DEPTH
from paravent.connectors.sources.source import ENTITIES
from paravent.errors import InputError

Element: TypeAlias = etree._Element

_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_MARKUP_DEPTH + 1)})")


def parse_xml(content: bytes) -> Element:
    text = decode(content, declared_in(content)).lstrip()
    if "<!DOCTYPE" in text or "<!ENTITY" in text:
        raise InputError(ENTITIES, code="unsupported_format")
    return parse_part(text.encode(), "utf-8")


def parse_part(content: bytes, encoding: str | None = None) -> Element:
    """Parses XML that a program wrote, whose own declaration of its encoding can be trusted."""
    # huge_tree, for an embedded PDF is one long text node.
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(content.lstrip(), parser)
    if root.getroottree().docinfo.doctype:
        raise InputError(ENTITIES, code="unsupported_format")
    if _TOO_DEEP(root):
        raise InputError(
            f"The XML is nested more than {MAX_MARKUP_DEPTH} levels deep. Flatten it.", code="file_too_large"
        )
    return root


def tag(element: Element | None) -> str:
    return "" if element is None else str(element.tag).rpartition("}")[2]


def children(element: Element | None, *names: str) -> Iterator[Element]:
    """Yields the children that have one of these names, in any namespace."""
    return (child for child in (() if element is None else element) if tag(child) in names)


def words(element: Element | None) -> str:
    return "" if element is None else " ".join(" ".join(element.itertext()).split())


def whole_number(written: str | None, default: int = 0) -> int:
    """Reads an attribute that should be a number. A page is still shown when it is not."""
    found = re.match(r"\s*(-?\d{1,9})", written or "")
    return int(found[1]) if found else default
