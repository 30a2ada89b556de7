"""Reads HTML: pages, the bodies of e-mails, and the narrative of FHIR resources."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, unquote_to_bytes

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.decoding import declared_in, decode
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.notation import symbol_notes
from paravent.connectors.sources.properties import write_properties
from paravent.connectors.sources.text.html_page import HtmlPage
from paravent.limits import MAX_TEXT_FILE_BYTES


class HtmlLoader(SourceLoader):
    kind = "HTML"

    def _parts(self) -> Iterator[SourceDocument]:
        content, attachments = self.source.read(MAX_TEXT_FILE_BYTES), Attachments(self, "Picture or object")
        page, form = HtmlPage(decode(content, declared_in(content))), Form()
        form.line("", page.text)
        self.notes += page_notes(page)
        if form.length:
            write_properties(form, page.properties)
            yield from with_encoded_read(form.document(), attachments)
        yield from pasted_pictures(page, attachments)


def html_text(markup: str) -> str:
    return HtmlPage(markup).text


def page_notes(page: HtmlPage) -> list[Note]:
    notes = symbol_notes(page.text)
    if any(address and not address.startswith(("data:", "cid:")) for address in page.pictures):
        notes.append(Note("links_unread", "The pictures and frames that it links to are not read."))
    if page.has_linked_style:
        notes.append(
            Note(
                "style_unread",
                "The style sheet that it links to is not read, so text that it strikes is not marked.",
            )
        )
    return notes


def pasted_pictures(page: HtmlPage, attachments: Attachments) -> Iterator[SourceDocument]:
    for address in dict.fromkeys(page.pictures):
        kind, _, content = address.partition(",")
        if kind.startswith("data:") and kind.endswith(";base64"):
            yield from attachments.read_base64(unquote(content), kind.removeprefix("data:"))
        elif kind.startswith("data:"):
            yield from attachments.read("", unquote_to_bytes(content), kind.removeprefix("data:"))


def tidied(text: str) -> str:
    """Ends each cell with one tab and each block with one line break, however many their markup gave."""
    text = re.sub(r"\s+", lambda gap: _gap(gap[0]), text)
    return text.strip()


def _gap(spaces: str) -> str:
    breaks = spaces.count("\r") or ("\n" in spaces and "\t" not in spaces)
    return "\n" * min(breaks, 2) or ("\t" if "\t" in spaces else " ")
