"""Reads RTF: body, tables, headers, footers, notes, text boxes, comments, tracked changes, pictures."""

from collections.abc import Iterator

from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.attachments import Attachments
from paravent.connectors.sources.encoded import with_encoded_read
from paravent.connectors.sources.form import Form
from paravent.connectors.sources.limits import MAX_XML_BYTES
from paravent.connectors.sources.loader import SourceLoader
from paravent.connectors.sources.notation import symbol_notes
from paravent.connectors.sources.office.rtf_parser import PROPERTIES, RtfParser
from paravent.connectors.sources.properties import write_properties

_LABELS = {"annotation": "Commentaire", "deleted": "Texte supprimé", "hidden": "Texte masqué"}


class RtfLoader(SourceLoader):
    kind = "RTF"

    def _parts(self) -> Iterator[SourceDocument]:
        rtf, form = RtfParser(self.source.read(MAX_XML_BYTES)), Form()
        asides = [(kind, text) for kind, text in dict.fromkeys(rtf.asides) if text.strip()]
        for text in (text for kind, text in asides if kind == "header"):
            form.add(f"{text.strip()}\n\n")
        form.line("", rtf.body)
        for kind, text in asides:
            if kind in ("atnauthor", "revtbl"):
                for author in text.split(";"):
                    form.person("Relu par", None if author.strip() == "Unknown" else author)
            elif kind in _LABELS:
                form.line(_LABELS[kind], text)
            elif kind != "header" and kind not in PROPERTIES:
                form.add(f"\n{text.strip()}\n")  # Or a name would run into the one that ends the body.
        attachments = Attachments(self, "Picture or object")
        if form.length:
            write_properties(form, dict(asides))
            document = form.document()
            self.notes += symbol_notes(document.page_content)
            yield from with_encoded_read(document, attachments)
        if rtf.html:
            yield from attachments.read("body.html", "".join(rtf.html).encode(errors="replace"))
        for picture in dict.fromkeys(rtf.pictures):
            yield from attachments.read("", picture)
        if rtf.objects:
            self.notes.append(
                Note("objects_unread", "Of its embedded objects, only what the page shows is read.")
            )
