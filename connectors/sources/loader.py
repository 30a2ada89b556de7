"""Holds what every loader of a file shares."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from os import PathLike

from langchain_core.document_loaders import BaseLoader

from paravent.cause import Cause, Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import JoinedDocument
from paravent.connectors.sources.legibility import PARTLY_READ, SHORT_DOCUMENT, holds_more_than, why_illegible
from paravent.connectors.sources.source import Source, damage_reported
from paravent.errors import InputError
from paravent.finding import Known
from paravent.limits import MAX_DOCUMENT_CHARACTERS
from paravent.subject import Subject

SEVERAL_PATIENTS = Cause(
    "several_patients", "It covers several patients and cannot be split. Split it, or say whose it is."
)
_LONG_ROW = 300
_GARBLED = re.compile("Ã[\xa0-\xbf€‡ˆ‰]")


class NothingToRead(InputError):
    """Says that the file is sound, but has no text or is of a kind that is not read."""


class SourceLoader(BaseLoader):
    """Reads one file. Whatever is wrong with it, the error is an InputError that quotes nothing from it."""

    kind = "text"
    has_rows = False  # Rows are short, and full of codes: the net leaves all but long ones alone.

    def __init__(self, source: Source | str | PathLike[str]) -> None:
        self.source = Source.of(source)
        self.notes: list[Note] = []  # What gave no text, such as a blank page. Complete once it is loaded.

    def lazy_load(self) -> Iterator[SourceDocument]:
        self.notes.clear()
        origin, part, is_garbled = self.source.origin, None, False
        with damage_reported(self.kind):
            for part in self._netted(self._parts()):
                part.origin = origin
                part.metadata = part.metadata | {"source": self.source.name}
                is_garbled = is_garbled or (
                    "Ã" in part.page_content and bool(_GARBLED.search(part.page_content))
                )
                yield part
        if is_garbled:
            self.notes.append(
                Note(
                    "accents_garbled",
                    'Its accents are garbled ("Ã©" for "é"): it mixes encodings. Export it again.',
                )
            )
        if part is None:
            raise NothingToRead("It has no text. Export it again, or leave it out.", code="file_empty")

    def _netted(self, parts: Iterator[SourceDocument]) -> Iterator[SourceDocument]:
        """Holds each part that is not language, and the file if most of its words were not read."""
        read, shortest = "", _LONG_ROW if self.has_rows else 0
        for part in parts:
            text = part.page_content
            if len(text) > shortest and not part.needs_review and (why := why_illegible(text)):
                part.needs_review = why.at(f"Page {page}") if (page := part.metadata.get("page")) else why
            if len(read) < SHORT_DOCUMENT:
                read += f"{text[:SHORT_DOCUMENT]}\n"
            yield part
        if len(read) < SHORT_DOCUMENT and not self.has_rows and holds_more_than(self.source, read):
            yield unread(PARTLY_READ)

    @abstractmethod
    def _parts(self) -> Iterator[SourceDocument]: ...


def unread(why: Cause, **place: object) -> SourceDocument:
    """Stands for a part that could not be read, so that its file is held and the gap cannot be missed."""
    return SourceDocument(page_content="(illisible)\n", metadata=place, needs_review=why)


def joined(parts: Iterable[SourceDocument]) -> JoinedDocument:
    texts: list[str] = []
    fields: list[tuple[int, int, str]] = []
    known: dict[Known, None] = {}
    subjects: dict[Subject, None] = {}
    owners: list[tuple[int, Subject | None]] = []
    offset = 0
    for part in parts:
        texts.append(part.page_content)
        fields += ((offset + start, offset + end, entity) for start, end, entity in part.fields)
        known |= dict.fromkeys(part.known)
        subjects |= dict.fromkeys(part.subjects)
        owners.append((offset, next(iter(part.subjects), None)))
        offset += len(part.page_content) + 1
        if offset > MAX_DOCUMENT_CHARACTERS + 1:
            raise InputError(
                f"It has more than {MAX_DOCUMENT_CHARACTERS:,} characters of text. Split it.",
                code="file_too_large",
            )
    return JoinedDocument(
        page_content="\n".join(texts),
        fields=tuple(fields),
        known=tuple(known),
        subjects=tuple(subjects),
        owners=tuple(owners),
    )
