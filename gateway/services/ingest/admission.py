"""Admission says of documents whose they are, which document each is, and whether it has changed."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import count, takewhile
from typing import Any

from langchain_core.documents import Document
from pydantic import Field

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import (
    InputError,
    PermissionDeniedError,
    SubjectError,
    UnknownSubjectError,
)
from paravent.finding import Known
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.names import identifiers
from paravent.pseudonymiser import Draft
from paravent.services.context import Context
from paravent.services.ingest.metadata import as_json
from paravent.services.ingest.outcome import Outcome
from paravent.services.subjects.enrolment import enrol
from paravent.store import Record
from paravent.subject import Subject

_PART_KEYS = ("sheet", "page", "row", "start_index", "attachment")


class Filed(SourceDocument):
    """This is a part of a file whose subject has been looked into."""

    marks: tuple[str, ...] = Field(default=(), repr=False)
    is_unassigned: bool = False  # It is not known whose it is, so its `subjects` are only candidates.
    export_key: str | None = Field(default=None, repr=False)  # Identifies it in an export, whatever its row.


@dataclass(repr=False, eq=False)
class Job:
    """Carries one document on its way into one record."""

    position: int
    record: Record
    id: str
    text: str
    metadata: dict[str, Any]
    source: str | None = None  # A keyed hash. Parts of one source are detected together.
    origin: str | None = None  # What `source` is the hash of.
    known: list[Known] = field(default_factory=list)
    shared: bool = False
    needs_review: Cause | None = None
    candidates: Sequence[Subject] = ()
    fingerprint: str = ""
    fields: Sequence[tuple[int, int, str]] = ()
    marks: Sequence[str] = ()  # For `Store.marked`.
    day: date | None = None  # This and `kind` are what a structured header says of the document.
    kind: str | None = None


@dataclass(frozen=True, repr=False)
class Prepared:
    job: Job
    draft: Draft
    metadata: dict[str, Any]
    report: dict[str, Any]
    amends: bool = False  # Made from the indexed text, whose names are already hidden.
    era: str | None = None  # Of the alias table that it was rewritten with.
    timeline: dict[str, Any] = field(default_factory=dict)
    spellings: dict[str, Any] = field(default_factory=dict)


def mentions(document: Prepared) -> list[str]:
    """Lists the names in it, so that erasing one of those people can find this record."""
    job = document.job
    found = (job.text[f.start : f.end] for f in document.draft.findings if f.entity == "PERSON")
    return list(dict.fromkeys([*found, *(item.value for item in job.known if item.entity == "PERSON")]))


def derived_id(record: Record, origin: str, part: str = "", rank: int = 0) -> str:
    """Makes an id for a document that has none. File names often carry a name, so they are hashed."""
    return record.digest("document", json.dumps([origin, part, rank]))[:32]


def source_hash(record: Record, origin: str) -> str:
    return record.digest("source", json.dumps(origin))[:32]


def source_mark(origin: str, *, of_export: bool = False) -> str:
    return f"{'export' if of_export else 'source'} {hashlib.sha256(json.dumps(origin).encode()).hexdigest()}"


class Admission:
    def __init__(self, context: Context, subjects: Sequence[Subject], reference: bool) -> None:
        context.caller.require("ingest")
        if reference and (subjects or context.caller.subjects is not None):
            raise InputError(
                "The reference collection is about nobody: give no subject, and no limited caller."
            )
        self._context = context
        self._subjects = subjects
        self._reference = context.store.reference() if reference else None
        self._records: dict[Subject, Record] = {}
        self._seen: Counter[tuple[Record, str, str]] = Counter()
        for subject in subjects:
            self._enrol(subject)

    def admit(self, position: int, document: Document) -> Iterator[Job | Outcome]:
        try:
            jobs = self._jobs(position, document)
        except (InputError, SubjectError, PermissionDeniedError) as error:
            yield Outcome.rejection(position, error)
        else:
            yield from map(self._unless_released, jobs)

    def surplus(self) -> Iterator[tuple[Record, str]]:
        """Yields the old parts of each source that now came in fewer unnumbered parts than before."""
        for (record, origin, part), first in self._seen.items():
            with suppress(UnknownSubjectError):  # An erasure has left none.
                ids = (derived_id(record, origin, part, rank) for rank in count(first))
                yield from ((record, old) for old in takewhile(record.fingerprint, ids))

    def _jobs(self, position: int, document: Document) -> list[Job]:
        if not isinstance(document, Document):
            raise InputError(f"Expected a LangChain Document, not {type(document).__name__}.")
        require_text(document.page_content, MAX_DOCUMENT_CHARACTERS, "document")
        source = document if isinstance(document, SourceDocument) else SourceDocument(page_content="")
        metadata = as_json(document.metadata)
        origin = source.origin or (str(metadata["source"]) if metadata.get("source") else None)
        export_key = source.export_key if isinstance(source, Filed) else None
        part = export_key or json.dumps([metadata.get(key) for key in _PART_KEYS])
        subjects = self._subjects or source.subjects
        needs_review = source.needs_review or self._disagreement(source)
        if not document.page_content.strip() and not needs_review:
            raise InputError("The document is empty. Check how it was read, or leave it out.", code="empty")

        is_unassigned = isinstance(source, Filed) and source.is_unassigned
        jobs = []
        for record in self._destinations(() if is_unassigned else subjects, needs_review):
            others = [subject for subject in (*subjects, *source.subjects) if not _is(record, subject)]
            job = Job(position, record, document.id or "", document.page_content, metadata)
            job.known = [*source.known, *(item for other in others for item in identifiers(other))]
            job.needs_review, job.candidates, job.shared = needs_review, others, len(subjects) > 1
            job.fields, job.day, job.kind = source.fields, source.day, source.kind
            if isinstance(source, Filed) and origin:
                job.marks = [source_mark(origin, of_export=bool(export_key)), *source.marks]
            if origin:
                job.origin, job.source = origin, source_hash(record, origin)
            if not job.id:
                job.id = self._id(job, origin, part)
            job.fingerprint = fingerprint(self._context, job)
            jobs.append(job)
        return jobs

    def _unless_released(self, job: Job) -> Job | Outcome:
        """Skips a document whose subject a reviewer has already given."""
        if job.record.is_unassigned and job.marks:
            job.marks = [*job.marks, f"unassigned {job.id}"]
            if any(not record.is_unassigned for record, _ in self._context.store.marked(job.marks[-1])):
                return Outcome(job.position, "unchanged", job.id)
        return job

    def _disagreement(self, source: SourceDocument) -> Cause | None:
        if self._subjects and {s.id for s in source.subjects} - {s.id for s in self._subjects}:
            return Cause(
                "other_patient", "The document names another subject than the one given. Say whose it is."
            )
        return None

    def _destinations(self, subjects: Sequence[Subject], needs_review: Cause | None) -> list[Record]:
        if self._reference:
            return [self._reference]
        if needs_review and len(subjects) != 1:
            return [self._context.store.unassigned()]
        if not subjects:
            raise InputError(
                "The document has no subject. Pass subject=, or reference=True if it is about nobody.",
                code="no_subject",
            )
        return [self._enrol(subject) for subject in subjects]

    def _enrol(self, subject: Subject) -> Record:
        # Once for the whole run: enrolling again later could revive a subject who was erased meanwhile.
        if subject not in self._records:
            self._context.caller.require("ingest", subject.id)
            self._records[subject] = enrol(self._context, subject)
        return self._records[subject]

    def _id(self, job: Job, origin: str | None, part: str) -> str:
        if origin is None:
            return derived_id(job.record, job.text, json.dumps(job.metadata, sort_keys=True))
        if job.record.is_unassigned:  # Two people's files may have one name.
            return derived_id(job.record, origin, part + job.text)
        self._seen[job.record, origin, part] += 1
        return derived_id(job.record, origin, part, self._seen[job.record, origin, part] - 1)


def fingerprint(context: Context, job: Job) -> str:
    """Hashes all that decides the result, so that a new policy, model or identity has it read again."""
    identity = identifiers(job.record.subject) if job.record.subject else []
    known = [[item.entity, item.value] for item in (*identity, *job.known)]
    method = [context.policy.hash, context.models.pseudonymiser.detector.method]
    header = [str(job.day), job.kind] if job.day or job.kind else []
    decisive = [job.text, job.metadata, known, method, job.fields, job.needs_review, *header]
    return job.record.digest("fingerprint", json.dumps(decisive, sort_keys=True))


def _is(record: Record, subject: Subject) -> bool:
    return record.subject is not None and record.subject.id == subject.id
