"""Where each passage of an answer comes from."""

from dataclasses import dataclass, replace

from paravent.services.ask.ranking import Hit, page_of
from paravent.services.context import Context
from paravent.services.reidentify import metadata_as_written
from paravent.services.timeline import read_timeline
from paravent.store import Record


@dataclass(frozen=True, repr=False)
class Citation:
    number: int  # As the model cites it: [3]. Its text is `sources[number - 1]`.
    document: str  # The document's id.
    page: int | None  # As in the document's metadata.
    spans: list[tuple[int, int]]  # Of the passage, in the document's pseudonymised text.
    header: str  # Its day, type and section, pseudonymised.
    file: str | None = None  # The real file name, if the caller re-identified.
    date: str | None = None  # The real day, as YYYY-MM-DD, if the caller re-identified.


def cite(context: Context, hits: list[Hit], reason: str | None) -> list[Citation]:
    """Cites each hit. With a `reason`, which has been granted, it adds the real file names and days."""
    citations = [
        Citation(number, hit.document.id, page_of(hit.document), hit.spans, hit.header)
        for number, hit in enumerate(hits, 1)
    ]
    if reason is None:
        return citations
    by_record: dict[Record, list[int]] = {}
    for place, hit in enumerate(hits):
        by_record.setdefault(hit.record, []).append(place)
    for record, places in by_record.items():
        table, documents = context.aliases(record, record.aliases()), record.documents()
        entries = zip(documents, read_timeline(documents, table).entries, strict=True)
        days = {document.id: entry.day.isoformat() for document, entry in entries if entry.day}
        for place in places:
            document = hits[place].document
            file = metadata_as_written(document, table).get("source")
            citations[place] = replace(citations[place], file=file and str(file), date=days.get(document.id))
        cited = sorted({record.document_digest(hits[place].document.id) for place in places})
        context.log("reidentify.citations", record, reason=reason, documents=cited)
    return citations
