"""Reads HTML: pages, the bodies of e-mails, and the narrative of FHIR resources."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.properties import write_properties
from paravent.connectors.sources.source import ENTITIES
from paravent.errors import InputError

_INLINE = re.compile("a|abbr|b|big|code|em|font|i|ins|mark|nobr|s|small|span|strong|sub|sup|time|u|wbr")
_SPACED = ("del", "label", "input", "img")


class HtmlLoader(SourceLoader):
    kind = "HTML"

    def _parts(self) -> Iterator[SourceDocument]:
        page, form = _parsed(self.source.text()), Form()
        form.line("", page.text())
        if form.length:
            write_properties(form, page.properties)
            yield form.document()


def html_text(markup: str) -> str:
    return _parsed(markup).text()


def tidied(text: str) -> str:
    """Ends each cell with one tab and each block with one line break, however many their markup gave."""
    text = re.sub(r"\s+", lambda gap: _gap(gap[0]), text)
    return text.strip()


def _gap(spaces: str) -> str:
    breaks = spaces.count("\r") or ("\n" in spaces and "\t" not in spaces)
    return "\n" * min(breaks, 2) or ("\t" if "\t" in spaces else " ")


class _Page(HTMLParser):
    """Collects a page's text.

    In `_pieces`, a carriage return is a break that the author asked for, and a line feed the edge of a
    block."""

    def __init__(self) -> None:
        super().__init__()
        self.properties: dict[str, str] = {}
        self._pieces: list[str] = []
        self._comments: list[str] = []
        self._inside = ""

    def text(self) -> str:
        return tidied("".join([*self._pieces, *self._comments]))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if tag in ("script", "style", "pre", "textarea"):
            self._inside = tag
        if tag == "meta":
            self.properties[values.get("name", "")] = values.get("content", "")
        elif tag == "input" and values.get("type", "text") not in ("hidden", "submit", "checkbox", "radio"):
            self._pieces.append(f" {values.get('value', '')}")
        elif tag == "img":
            self._pieces.append(f" {values.get('alt', '')}")
        self._pieces.append({"br": "\r", "tr": "\r"}.get(tag) or _edge(tag))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self._inside = "" if self._inside == tag else self._inside

    def handle_endtag(self, tag: str) -> None:
        self._inside = "" if self._inside == tag else self._inside
        self._pieces.append({"td": "\t", "th": "\t", "table": "\r"}.get(tag) or _edge(tag))

    def handle_data(self, data: str) -> None:
        if self._inside in ("pre", "textarea"):
            self._pieces.append(data.replace("\n", "\r"))
        elif not self._inside:
            self._pieces.append(re.sub(r"\s+", " ", data))

    def handle_comment(self, data: str) -> None:
        if data.strip() and "<" not in data:
            self._comments.append(f"\rCommentaire : {' '.join(data.split())}")


def _edge(tag: str) -> str:
    return "" if _INLINE.fullmatch(tag) else " " if tag in _SPACED else "\n"


def _parsed(markup: str) -> _Page:
    if "<!ENTITY" in markup:
        raise InputError(ENTITIES, code="unsupported_format")
    page = _Page()
    page.feed(markup)
    page.close()
    return page
