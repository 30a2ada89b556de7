"""Showing what a record holds, and reading one of its documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from paravent.errors import InputError, NotFoundError
from paravent.services.context import Context
from paravent.services.documents import as_whole_document
from paravent.services.reasons import require_reason
from paravent.services.reidentify import metadata_as_written, reidentify_document, text_places
from paravent.services.subjects.find import finding_permission
from paravent.services.timeline import read_timeline
from paravent.spans import Range
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.spellings import Place


@dataclass(frozen=True, repr=False)
class ListedDocument:
    """Names a document, or one page of a file. `digest` is how the audit log refers to it."""

    id: str
    digest: str
    held: bool
    source: str | None = None  # The file's name: pseudonymised, unless the caller re-identified.
    file: str | None = None  # The same for all parts of a file. Moving and erasing accept it.
    page: int | None = None
    type: str | None = None
    label: str | None = None  # Its day, as the policy writes it.
    rank: int | None = None  # Of its day in the record, from 0.
    day: str | None = None  # The real one, if the caller re-identified.
    held_id: str | None = None  # For review.
    damaged: bool = False


@dataclass(frozen=True)
class SubjectFile:
    """Says who a subject is and what their record holds, without any of its text."""

    subject: Subject
    documents: list[ListedDocument] = field(repr=False)  # Undated first, then from the oldest, then held.
    restricted: bool
    legal_holds: int
    emergency_until: str | None


@dataclass(frozen=True, repr=False)
class OpenDocument:
    id: str
    text: str
    metadata: dict[str, Any]
    spans: list[Range]


def show_subject(
    context: Context, subject: Subject | str, *, reidentify: bool = False, reason: str | None = None
) -> SubjectFile:
    record = context.record(subject, finding_permission(context))
    if reidentify:
        context.caller.require("reidentify")
        context.log("reidentify.listing", record, reason=require_reason(reason or ""))
    documents = [*_indexed(context, record, reidentify), *_held(record)]
    context.log("subject.show", record, documents=len(documents))
    holds = len(record.legal_holds())
    return SubjectFile(
        record.identity, documents, record.is_restricted(), holds, context.emergency_until(record)
    )


def _indexed(context: Context, record: Record, reidentify: bool) -> Iterator[ListedDocument]:
    opened = record.documents_or_damaged()
    documents, table = list(filter(None, opened.values())), context.aliases(record, record.aliases())
    timeline = read_timeline(documents, table)
    for place in timeline.order:
        document, entry = documents[place], timeline.entries[place]
        metadata = metadata_as_written(document, table) if reidentify else document.content["metadata"]
        yield ListedDocument(
            document.id,
            record.document_digest(document.id),
            held=False,
            source=str(metadata["source"]) if metadata.get("source") else None,
            file=document.content["source"] or document.id,
            page=page if isinstance(page := metadata.get("page"), int) else None,
            type=entry.type,
            label=entry.label,
            rank=entry.rank,
            day=entry.day.isoformat() if reidentify and entry.day else None,
        )
    yield from (ListedDocument(row, "", held=False, damaged=True) for row, one in opened.items() if not one)


def _held(record: Record) -> Iterator[ListedDocument]:
    """Lists the held documents without their metadata, which is still in clear."""
    for held_id, content in record.held_or_damaged().items():
        if content is None:
            yield ListedDocument(held_id, "", held=True, held_id=held_id, damaged=True)
        else:
            id, file = content["id"], content["source"] or content["id"]
            yield ListedDocument(id, record.document_digest(id), held=True, file=file, held_id=held_id)


def open_document(
    context: Context,
    subject: Subject | str,
    document: str,
    spans: Sequence[Range] = (),
    *,
    reidentify: bool = False,
    reason: str | None = None,
) -> OpenDocument:
    """Reads a document. `spans` are in its pseudonymised text, and come back placed in the text returned."""
    record = context.record(subject, "search")
    if (stored := record.get(document)) is None:
        raise NotFoundError("This record has no indexed document of that id. Show the record to list them.")
    text = "".join(stored.chunks)
    if not all(0 <= start <= end <= len(text) for start, end in spans):
        raise InputError("A span lies outside the document, which may have changed. Search again.")
    if not reidentify:
        context.log("fetch", record, documents=[record.document_digest(document)])
        return OpenDocument(document, text, as_whole_document(stored).metadata, list(spans))
    written = reidentify_document(context, document, subject, reason or "")
    places, table = text_places(stored.content, text), context.aliases(record, record.aliases())
    moved = [
        (_offset(start, places, table, False), _offset(end, places, table, True)) for start, end in spans
    ]
    return OpenDocument(document, written.page_content, written.metadata, moved)


def _offset(offset: int, places: Sequence[Place], table: AliasTable, is_end: bool) -> int:
    """Moves an offset into the text as written. A span that cuts an alias takes its whole value."""
    shift = 0
    for place in places:
        if place.start >= offset:
            break
        if (written := table.spelling(place.name)) is not None:
            if offset < place.end:
                return place.start + shift + len(written) * is_end
            shift += len(written) - (place.end - place.start)
    return offset + shift
