"""Importing a clear langchain-qdrant collection, one source at a time.

1. List the points by subject and source, keeping only their ids.
2. Fetch a source's chunks, rejoin each page, and ingest them like any document.
3. If asked, and if all of it is indexed and still the same, delete its points and look for them again.
"""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.rejoining import ORDER_FIELDS, Chunk, rejoin
from paravent.connectors.sources.identity import subject_id
from paravent.errors import InputError, PermissionDeniedError, SubjectError
from paravent.limits import MAX_DOCUMENT_CHARACTERS
from paravent.services.context import Context
from paravent.services.ingest.outcome import Outcome, Status
from paravent.services.ingest.pipeline import ingest_documents
from paravent.store import Record
from paravent.subject import Subject

if TYPE_CHECKING:
    from paravent.connectors.qdrant_source import ClearCollection

_Points = Mapping[int | str, dict[str, Any]]
# LangChain's loaders make a document of each of these, and offsets start again in each.
_PART_FIELDS = ("sheet", "page_name", "page", "page_number", "row", "seq_num")
_NO_SUBJECT = Cause("no_subject", "The subject's field is missing, empty, or not one id. Fill it in.")
_NO_TEXT = Cause("empty", "The point has no text. Check the name of the text's field.")
_CHANGED = Cause("changed", "The source changed during the import. Run it again.")
_UNDER_HOLD = Cause("legal_hold", "It is indexed, but a legal hold keeps the clear points.")
_NOT_DELETED = Cause("not_deleted", "Qdrant still has the point after deleting it. Run the import again.")
_DISAGREE = Cause(
    "chunks_disagree",
    "Its chunks claim the same places, as two versions of one source would. Delete the old ones and import "
    "again, or settle it with `paravent review`.",
)
_REMNANTS = (
    "Deleted points remain, in clear, in Qdrant's snapshots, write-ahead log and unvacuumed segments, in a "
    "local folder's free pages, and in backups. Delete the snapshots, and drop the emptied collection."
)


@dataclass
class ImportReport:
    """Counts sources by their worst part, and lists by cause the points that were left behind."""

    points: int = 0
    sources: Counter[Status] = field(default_factory=Counter)
    left: dict[str, list[int | str]] = field(default_factory=dict, repr=False)  # Point ids, by code.
    reasons: dict[str, str] = field(default_factory=dict, repr=False)  # By code.
    deleted: int = 0
    remaining: int | None = None  # The collection's points, counted again after a deletion.
    notes: list[str] = field(default_factory=list)

    def _leave(self, points: Sequence[int | str], cause: Cause) -> None:
        self.left.setdefault(cause.code, []).extend(points)
        self.reasons.setdefault(cause.code, cause)


@dataclass(frozen=True)
class PayloadFields:
    """Names the fields of a payload. Each is looked for in "metadata" and beside it; a dot goes deeper."""

    subject: str
    source: str = "source"
    text: str = "page_content"


def import_qdrant(
    context: Context,
    location: str | PathLike[str],
    collection: str,
    fields: PayloadFields,
    *,
    api_key: str | None = None,
    delete: bool = False,
    on_source: Callable[[int, int], object] = lambda done, total: None,
) -> ImportReport:
    from paravent.connectors.qdrant_source import ClearCollection, own_collection_error

    context.caller.require("ingest")
    if delete:
        context.caller.require("erase")
    settings, place = context.settings, fspath(location)
    if (place.rstrip("/"), collection) == (
        (settings.qdrant_url or "").rstrip("/"),
        settings.qdrant_collection,
    ):
        raise own_collection_error()
    with closing(ClearCollection(place, collection, api_key, settings.ca_file)) as clear:
        run = _Import(context, clear, collection, fields, delete)
        sources = run.list_sources()
        for done, (key, ids) in enumerate(sources.items(), 1):
            run.take(key, ids)
            on_source(done, len(sources))
        return run.finish()


class _Import:
    def __init__(
        self, context: Context, clear: "ClearCollection", name: str, fields: PayloadFields, delete: bool
    ) -> None:
        self._context, self._clear, self._name, self._fields = context, clear, name, fields
        self._deletes = delete
        self._report = ImportReport()
        self._nameless: set[str] = set()
        self._unordered = 0

    def list_sources(self) -> dict[tuple[str, str], list[int | str]]:
        sources = defaultdict(list)
        for point, payload in self._clear.points():
            self._report.points += 1
            key = self._key(point, payload)
            if isinstance(key, Cause):
                self._report._leave([point], key)
            else:
                sources[key].append(point)
        return sources

    def take(self, key: tuple[str, str], ids: Sequence[int | str]) -> None:
        subject, source = key
        try:
            self._context.require_reach(subject)
            points = self._fetch(key, ids)
            # Once its deletion has begun, a source is no longer whole: what comes later is another document.
            origins = (f"qdrant {source} {rank}" for rank in count())
            origin = next(each for each in origins if not self._marked(f"emptied {each}"))
            fresh = dict(points)
            if not origin.endswith(" 0"):
                fresh = {
                    id: one for id, one in points.items() if not self._marked(_point_mark(source, id, one))
                }
            documents = self._documents(fresh, origin)
            outcomes = list(ingest_documents(self._context, documents, [Subject(subject)]))
            record = self._context.store.record(subject)
            if not (record.identity.family_name or record.identity.given_name):
                self._nameless.add(record.tag)
            failed = [one for one in outcomes if one.status in ("rejected", "quarantined")]
            if worst := max(failed, key=lambda one: one.status == "rejected", default=None):
                self._report.sources[worst.status] += 1
                self._report._leave(ids, worst.reason or _CHANGED)
                return
            if self._deletes:
                marks = [f"emptied {origin}", *(_point_mark(source, *point) for point in fresh.items())]
                self._delete(record, points, outcomes, marks)
            self._report.sources[
                "indexed" if any(one.status == "indexed" for one in outcomes) else "unchanged"
            ] += 1
        except (InputError, SubjectError, PermissionDeniedError) as error:
            self._report.sources["rejected"] += 1
            self._report._leave(ids, Cause.of(error))

    def finish(self) -> ImportReport:
        report = self._report
        if self._unordered:
            report.notes.append(
                f"Documents whose chunks have no known order: {self._unordered}. Their passages may be out "
                "of sequence, and a name cut between two was read as two."
            )
        if self._nameless:
            report.notes.append(
                f"Subjects with no name to check their documents against: {len(self._nameless)}. "
                "`paravent subject correct` gives one."
            )
        if self._deletes:
            report.remaining = sum(1 for _ in self._clear.points(with_payload=False))
            report.notes.append(_REMNANTS)
        counts = {"points": report.points, "deleted": report.deleted, "remaining": report.remaining}
        self._context.log("import", None, **counts, sources=dict(report.sources))
        return report

    def _key(self, point: int | str, payload: dict[str, Any]) -> tuple[str, str] | Cause:
        """Returns a point's subject and a hash of its source, or why it has none."""
        text = _value(payload, self._fields.text)
        if not isinstance(text, str) or not text.strip():
            return _NO_TEXT
        written = _value(payload, self._fields.subject)
        if isinstance(written, list) and len(written) == 1:
            [written] = written
        try:
            subject = subject_id(str(written)) if type(written) in (str, int, float) else ""
        except InputError as error:
            return Cause.of(error)
        source = _value(payload, self._fields.source)
        name = [self._name, subject, {"point": point} if source in (None, "") else source]
        return (subject, _hash(name)) if subject else _NO_SUBJECT

    def _fetch(self, key: tuple[str, str], ids: Sequence[int | str]) -> _Points:
        points, characters = {}, 0
        for point, payload in self._clear.fetch(ids):
            if self._key(point, payload) != key:
                break
            points[point] = payload
            characters += len(_value(payload, self._fields.text))
            if characters > 2 * MAX_DOCUMENT_CHARACTERS:
                raise InputError(
                    f"A source has more than {2 * MAX_DOCUMENT_CHARACTERS:,} characters. Name a field that "
                    "tells its documents apart.",
                    code="source_too_large",
                )
        if len(points) < len(ids):
            raise InputError(_CHANGED, code=_CHANGED.code)
        return points

    def _documents(self, points: _Points, origin: str) -> list[SourceDocument]:
        parts = defaultdict(list)
        for point, payload in points.items():
            metadata = payload["metadata"] if isinstance(payload.get("metadata"), dict) else {}
            # As text of one width, so that page 10 comes after page 9.
            part = tuple(str(metadata.get(name)).rjust(12) for name in _PART_FIELDS)
            parts[part].append(Chunk(point, _value(payload, self._fields.text), metadata))
        documents = []
        for _, chunks in sorted(parts.items()):
            text, is_ordered, is_consistent = rejoin(chunks)
            self._unordered += not is_ordered
            dropped = (*ORDER_FIELDS, self._fields.subject.removeprefix("metadata.").partition(".")[0])
            metadata = {
                name: value
                for name, value in chunks[0].metadata.items()
                if name not in dropped and all(chunk.metadata.get(name) == value for chunk in chunks)
            }
            if "page_number" in metadata:  # Attribution keeps a letter's pages together by "page".
                metadata.setdefault("page", metadata["page_number"])
            needs_review = None if is_consistent else _DISAGREE
            documents.append(
                SourceDocument(page_content=text, metadata=metadata, origin=origin, needs_review=needs_review)
            )
        return documents

    def _delete(self, record: Record, points: _Points, outcomes: Sequence[Outcome], marks: list[str]) -> None:
        ids = list(points)
        # A reviewer may have released a part to another subject.
        parts = [self._marked(f"unassigned {one.id}") or [(record, str(one.id))] for one in outcomes]
        stored = [part for found in parts for part in found]
        if any(holder.legal_holds() for holder in {record, *(holder for holder, _ in stored)}):
            self._report._leave(ids, _UNDER_HOLD)
            return
        is_stored = all(holder.fingerprint(part) and not holder.is_held(part) for holder, part in stored)
        if not is_stored or dict(self._clear.fetch(ids)) != points:
            self._report._leave(ids, _CHANGED)
            return
        # Marked first: after a crash, the points that remain are known for the rest of an indexed source.
        for place, (holder, part) in enumerate(stored):
            holder.mark(part, marks[:1] if place else marks)
        self._context.log("import.delete", record, points=len(ids))
        self._clear.delete(ids)
        if still_there := [point for point, _ in self._clear.fetch(ids)]:
            self._report._leave(still_there, _NOT_DELETED)
        self._report.deleted += len(ids) - len(still_there)

    def _marked(self, mark: str) -> list[tuple[Record, str]]:
        return [part for part in self._context.store.marked(mark) if not part[0].is_unassigned]


def _value(payload: dict[str, Any], name: str) -> Any:
    """Reads a field. One that has two different values, in the metadata and beside it, has none."""
    found = []
    for value in (payload.get("metadata"), payload):
        for step in [name] if isinstance(value, dict) and name in value else name.split("."):
            value = value.get(step) if isinstance(value, dict) else None
        found += [] if value is None else [value]
    return found[0] if found and str(found[0]) == str(found[-1]) else None


def _point_mark(source: str, point: int | str, payload: dict[str, Any]) -> str:
    return f"point {_hash([source, point, payload])}"


def _hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
