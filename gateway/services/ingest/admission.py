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
from pydantic import Field, SkipValidation

from paravent.cause import Cause, Note
from paravent.connectors.document import SourceDocument
from paravent.errors import (
    InputError,
    IntegrityError,
    PermissionDeniedError,
    SubjectError,
    UnknownSubjectError,
)
from paravent.finding import Known
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.names import identifiers
from paravent.pseudonymiser import Draft
from paravent.services.context import Context
from paravent.services.ingest.attribution import Attributed, Attribution, require_nobody
from paravent.services.ingest.metadata import as_json
from paravent.services.ingest.outcome import Outcome
from paravent.services.ingest.retirement import obstacle_to_merge, retire
from paravent.services.ingest.revisions import WITHDRAWN, Revisions
from paravent.services.ingest.stale import StaleParts
from paravent.services.subjects.enrolment import enrol
from paravent.services.subjects.matching import married_names
from paravent.store import Record
from paravent.subject import Subject

_PART_KEYS = ("sheet", "page", "row", "start_index", "attachment")


class Filed(SourceDocument):
    """This is a part of a file whose subject has been looked into."""

    marks: tuple[str, ...] = Field(default=(), repr=False)
    is_unassigned: bool = False  # It is not known whose it is, so its `subjects` are only candidates.
    export_key: str | None = Field(default=None, repr=False)  # Identifies it in an export, whatever its row.
    declared: SkipValidation[tuple[Subject, ...]] = Field(default=(), repr=False)  # By its own header.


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
    declared: Sequence[Subject] = ()  # By its own header.
    given_id: str | None = None  # The caller's id for it, while it waits in nobody's record.
    entries: list[list[Any]] = field(default_factory=list)  # Its statements, as revisions.py keeps them.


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


def row_digest(owner: object, text: str) -> str:
    return hashlib.sha256(json.dumps([owner, text]).encode()).hexdigest()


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
        self._reference = context.store.reference() if reference else None
        self._records: dict[Subject, Record] = {}
        self._seen: Counter[tuple[Record, str, str]] = Counter()
        self._attribution, self._revisions = Attribution(context), Revisions(context)
        self._merged: dict[Record, list[Record]] = {}
        self._disputed: dict[str, Attributed] = {}
        self._merges: list[tuple[Record, Sequence[Subject]]] = []
        records = dict.fromkeys([self._enrol(subject) for subject in subjects])
        self._records |= {record.identity: record for record in records}
        self._subjects = [record.identity for record in records]
        self._married = married_names(self._subjects, subjects)

    def admit(self, position: int, document: Document) -> Iterator[Job | Outcome]:
        try:
            yield from list(self._jobs(position, document))
        except (InputError, SubjectError, PermissionDeniedError, IntegrityError) as error:
            yield Outcome.rejection(position, error)

    def finish(self, stale: StaleParts) -> None:
        """Removes what the stored documents supersede, and then makes the merges that they ask for."""
        stale.remove(self._context, self._surplus())
        self._revisions.apply(stale)
        for record, retired in self._merges:
            try:
                retire(self._context, record, retired)
            except (InputError, SubjectError, PermissionDeniedError) as error:
                stale.notes.append(
                    Note(
                        "merge_not_made",
                        f"The merge that it asks for was not made. {error}",
                        because=error.code,
                    )
                )

    def _surplus(self) -> Iterator[tuple[Record, str]]:
        """Yields the old parts of each source that now came in fewer unnumbered parts than before."""
        for (record, origin, part), first in self._seen.items():
            with suppress(UnknownSubjectError):  # An erasure has left none.
                ids = (derived_id(record, origin, part, rank) for rank in count(first))
                yield from ((record, old) for old in takewhile(record.fingerprint, ids))

    def _jobs(self, position: int, document: Document) -> Iterator[Job | Outcome]:
        if not isinstance(document, Document):
            raise InputError(f"Expected a LangChain Document, not {type(document).__name__}.")
        require_text(document.page_content, MAX_DOCUMENT_CHARACTERS, "document")
        source = document if isinstance(document, SourceDocument) else SourceDocument(page_content="")
        if not document.page_content.strip() and not source.needs_review:
            raise InputError("The document is empty. Check how it was read, or leave it out.", code="empty")
        metadata = as_json(document.metadata)
        origin = source.origin or (str(metadata["source"]) if metadata.get("source") else None)
        export_key = source.export_key if isinstance(source, Filed) else None
        part = export_key or json.dumps([metadata.get(key) for key in _PART_KEYS])
        if isinstance(source, Filed):
            subjects, declared = source.subjects, source.declared
            needs_review, is_unassigned = source.needs_review, source.is_unassigned
        else:
            whose = self._whose(source, document.page_content, origin, metadata)
            subjects, declared = whose.subjects, source.subjects
            needs_review, is_unassigned = whose.with_part(source.needs_review)

        for record in dict.fromkeys(self._destinations(() if is_unassigned else subjects, needs_review)):
            others = [subject for subject in subjects if self._records.get(subject) != record]
            job = Job(position, record, document.id or "", document.page_content, metadata)
            job.known = [*source.known, *(item for other in others for item in identifiers(other))]
            job.known += [
                one for one in (*self._married, *married_names(subjects, declared)) if one not in job.known
            ]
            job.needs_review, job.candidates, job.shared = needs_review, others, len(subjects) > 1
            job.fields, job.day, job.kind = source.fields, source.day, source.kind
            job.declared = declared
            if isinstance(source, Filed) and origin:
                job.marks = [source_mark(origin, of_export=bool(export_key)), *source.marks]
            if origin:
                job.origin, job.source = origin, source_hash(record, origin)
            if record.is_unassigned and job.id:  # Two people's documents may have one id.
                job.given_id, job.id = job.id, derived_id(record, job.id, job.text)
            job.id = job.id or self._id(job, origin, part, bool(export_key))
            if source.retired and record.subject and not needs_review:
                job.needs_review = obstacle_to_merge(self._context, record, source.retired)
                self._merges += [] if job.needs_review else [(record, source.retired)]
            job.fingerprint = fingerprint(self._context, job)
            if self._revisions.screen(job, source.statements):
                yield self._unless_released(job)
            else:
                yield Outcome(position, "unchanged", job.id, WITHDRAWN)

    def _whose(
        self, source: SourceDocument, text: str, origin: str | None, metadata: dict[str, Any]
    ) -> Attributed:
        """Applies the rule of attribution to a document that no file's intake has looked into."""
        claimed, declared = self._subjects, source.subjects
        if self._reference:
            require_nobody(declared)
            return Attributed(())
        if not claimed and declared[1:] and not source.needs_review and "attachment" not in metadata:
            claimed, declared = list(declared), ()  # A program's way to share a document.
        if not (claimed or declared):
            return Attributed(())
        if self._subjects and not declared:
            whose = self._attribution.by_text(claimed, text)
        else:
            whose = self._attribution.settle(claimed, None, declared, text)
        if origin and metadata.keys() & {"page", "start_index", "attachment"}:
            # Only the first page of another patient's letter may say whose it is.
            unit = json.dumps([origin, metadata.get("row"), [each.id for each in (*claimed, *declared)]])
            whose = (
                self._disputed.setdefault(unit, whose)
                if whose.needs_review
                else self._disputed.get(unit, whose)
            )
        return whose

    def _unless_released(self, job: Job) -> Job | Outcome:
        """Skips a document whose subject a reviewer has already given."""
        if job.record.is_unassigned:
            job.marks = [*job.marks, f"unassigned {job.id}"]
            if any(not record.is_unassigned for record, _ in self._context.store.marked(job.marks[-1])):
                return Outcome(job.position, "unchanged", job.id)
        return job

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
            self._records[subject] = enrol(self._context, subject)
        return self._records[subject]

    def _id(self, job: Job, origin: str | None, part: str, is_export: bool) -> str:
        if origin is None:
            return derived_id(job.record, job.text, json.dumps(job.metadata, sort_keys=True))
        if job.record.is_unassigned:  # Two people's files may have one name.
            return derived_id(job.record, origin, part + job.text)
        self._seen[job.record, origin, part] += 1
        rank = self._seen[job.record, origin, part] - 1
        if job.record not in self._merged:
            self._merged[job.record] = job.record.merged()
        # A document keeps the id that it had before a merge, or a row before its subject's id changed.
        ids = []
        for each in (job.record, *self._merged[job.record]):
            owners = each.scope_ids if is_export else []
            parts = [part, *(f"{row_digest([owner], job.text)} {part.split()[-1]}" for owner in owners)]
            ids += [derived_id(each, origin, one, rank) for one in dict.fromkeys(parts)]
        return next(filter(job.record.fingerprint, ids if ids[1:] else ()), ids[0])


def fingerprint(context: Context, job: Job) -> str:
    """Hashes all that decides the result, so that a new policy, model or identity has it read again."""
    identity = identifiers(job.record.subject) if job.record.subject else []
    known = [[item.entity, item.value] for item in (*identity, *job.known)]
    method = [context.policy.hash, context.models.pseudonymiser.detector.method]
    header = [str(job.day), job.kind] if job.day or job.kind else []
    decisive = [job.text, job.metadata, known, method, job.fields, job.needs_review, *header]
    return job.record.digest("fingerprint", json.dumps(decisive, sort_keys=True))
