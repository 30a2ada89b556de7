"""The steps that ingest and review share: giving out aliases, then chunking, embedding and sealing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from langchain_core.documents import Document

from paravent.errors import BlockedError, InputError, ParaventError, UnknownSubjectError
from paravent.finding import Finding
from paravent.pseudonymiser import Range, Scope
from paravent.report import document_report
from paravent.services.context import Context
from paravent.services.ingest.admission import Admission, Job, Prepared, mentions
from paravent.services.ingest.metadata import MetadataCleaner, with_fields
from paravent.services.ingest.outcome import Outcome
from paravent.services.ingest.quarantine import hold
from paravent.store import Record, StaleAliasesError, StoredDocument
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.chunks import split

_BATCH_CHARACTERS = 200_000
_BATCH_DOCUMENTS = 256


def ingest(
    context: Context,
    documents: Iterable[Document],
    subjects: Sequence[Subject] = (),
    *,
    reference: bool = False,
) -> Iterator[Outcome]:
    """Lazy, in bounded memory. An outcome is yielded once it is on disk, in the order of the documents.

    With no `subjects`, each SourceDocument brings its own. A bad document is rejected and the rest go on.
    """
    admission = Admission(context, subjects, reference)
    for batch in _batches(admission, documents):
        yield from sorted(_run(context, batch), key=lambda outcome: outcome.position)
    admission.drop_surplus()


def _batches(admission: Admission, documents: Iterable[Document]) -> Iterator[list[Job | Outcome]]:
    batch: list[Job | Outcome] = []
    characters = 0
    for position, document in enumerate(documents):
        for item in admission.admit(position, document):
            batch.append(item)
            characters += len(item.text) if isinstance(item, Job) else 0
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    yield batch


def _run(context: Context, batch: Sequence[Job | Outcome]) -> Iterator[Outcome]:
    # 1. Group by record, whose aliases are read and saved once. Unassigned sources have nothing in common.
    records: defaultdict[object, list[Job]] = defaultdict(list)
    for item in batch:
        if isinstance(item, Job):
            records[item.record, item.record.is_unassigned and source_of(item)].append(item)
        else:
            yield item
    # 2. Detect, rewrite and verify. What is in doubt is held.
    verified: list[Prepared] = []
    for jobs in records.values():
        for result in _read_record(context, jobs):
            if isinstance(result, Outcome):
                yield result
            else:
                verified.append(result)
    # 3. Embed all together, and seal.
    redo: list[Job] = []
    yield from index(context, verified, redo)
    if redo:
        yield from _run(context, redo)


def _read_record(context: Context, jobs: Sequence[Job]) -> Iterator[Prepared | Outcome]:
    changed = []
    for job in jobs:
        try:
            if job.record.fingerprint(job.id) == job.fingerprint:
                yield _seen_before(job)
            else:
                changed.append(job)
        except UnknownSubjectError as error:
            yield _rejected(context, job, error)
    for job, result in Reading(context, jobs).of(changed):
        try:
            if isinstance(result, Prepared):
                yield hold(context, result) if job.needs_review or result.draft.verdict.residues else result
            else:
                yield _rejected(context, job, result)
        except (InputError, UnknownSubjectError) as error:
            yield _rejected(context, job, error)


def _rejected(context: Context, job: Job, error: ParaventError) -> Outcome:
    blocked = isinstance(error, BlockedError)
    if blocked:
        context.log("ingest.blocked", job.record, reason=str(error))
    return Outcome(job.position, "rejected", job.id, str(error), blocked=blocked)


def _seen_before(job: Job) -> Outcome:
    if job.marks[1:]:  # The file may have changed elsewhere than in this part.
        job.record.mark(job.id, job.marks)
    if job.record.is_held(job.id):
        reason = job.needs_review or "Still held. Settle it with `paravent review`."
        return Outcome(job.position, "quarantined", job.id, reason)
    return Outcome(job.position, "unchanged", job.id)


class _TaintedError(Exception):
    """The table may hold values of a document that was refused, which must not be saved."""


def source_of(job: Job) -> str | int:
    return job.source or job.position


class Reading:
    """`jobs` include the unchanged parts of a source, which are context for the others."""

    def __init__(self, context: Context, jobs: Sequence[Job]) -> None:
        # For its aliases only: a later job's record may know more of the subject's identity.
        self._context, self._record = context, jobs[0].record
        self._sources: defaultdict[str | int, list[Job]] = defaultdict(list)
        for job in jobs:
            self._sources[source_of(job)].append(job)
        # Kept from one attempt to the next, since detection is most of the work.
        self._found: dict[Job, tuple[list[Finding], MetadataCleaner]] = {}
        self._refused: dict[Job, ParaventError] = {}

    def of(self, jobs: Sequence[Job]) -> list[tuple[Job, Prepared | ParaventError]]:
        while wanted := [job for job in jobs if job not in self._refused]:
            try:
                done, era = with_aliases(self._context, self._record, partial(self._rewrite, wanted))
            except _TaintedError:
                continue  # From the stored table again, without the refused documents.
            except UnknownSubjectError as error:
                self._refused |= dict.fromkeys(wanted, error)
            else:
                return [(job, self._refused.get(job) or replace(done[job], era=era)) for job in jobs]
        return [(job, self._refused[job]) for job in jobs]

    def _rewrite(self, jobs: Sequence[Job], table: AliasTable) -> dict[Job, Prepared]:
        done = {}
        for job in jobs:
            try:
                if job not in self._found:
                    self._detect(self._sources[source_of(job)], table)
                done[job] = rewritten(self._context, job, table, *self._found[job])
            except (BlockedError, InputError) as error:
                self._refused[job] = error
        if len(done) < len(jobs):
            raise _TaintedError
        return done

    def _detect(self, parts: Sequence[Job], table: AliasTable) -> None:
        pseudonymiser = self._context.models.pseudonymiser
        declared = list(dict.fromkeys(item for job in parts for item in job.known))
        found = pseudonymiser.find_together(
            [job.text for job in parts], Scope(table, parts[0].record.subject, declared)
        )
        cleaner = MetadataCleaner(pseudonymiser)
        for job, findings in zip(parts, found, strict=True):
            self._found[job] = with_fields(pseudonymiser, findings, job.fields, job.text), cleaner


Result = TypeVar("Result")


def prepare(
    context: Context,
    job: Job,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    prepared, era = with_aliases(
        context, job.record, lambda table: rewritten(context, job, table, findings, cleaner, cleared)
    )
    return replace(prepared, era=era)


def with_aliases(
    context: Context, record: Record, work: Callable[[AliasTable], Result]
) -> tuple[Result, str | None]:
    """Saves the aliases that `work` gives out, and returns its result with their era. They are saved before
    any text that uses them, so no alias is ever given to two values. If another writer came first, `work`
    runs again. If it raises, nothing is saved."""
    if record.is_unassigned:  # Nobody's erasure would reach aliases kept here.
        return work(context.aliases(record, None)), None
    results: list[Result] = []

    def change(stored: bytes | None) -> bytes:
        table = context.aliases(record, stored)
        results[:] = [work(table)]
        return table.to_bytes()

    era = record.update_aliases(change)
    return results[0], era


def rewritten(
    context: Context,
    job: Job,
    table: AliasTable,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    pseudonymiser, scope = context.models.pseudonymiser, Scope(table, job.record.subject, job.known)
    draft = pseudonymiser.apply(job.text, findings, scope, cleared)
    metadata = cleaner.clean(job.metadata, scope)
    report = document_report(draft, pseudonymiser)
    report["operator"] = context.caller.name
    report["document"] = job.record.digest("report", job.id)[:32]
    report["hashes"]["source"] = job.fingerprint  # Keyed under the subject.
    return Prepared(job, draft, metadata, report)


def index(
    context: Context, documents: Sequence[Prepared], redo: list[Job] | None = None
) -> Iterator[Outcome]:
    """A job whose aliases an erasure has overtaken goes to `redo`, with no outcome, or else raises."""
    if not documents:
        return
    embedder = context.models.embedder
    chunked = [split(document.draft.text, embedder.count_tokens, embedder.window) for document in documents]
    vectors = embedder.embed([chunk for chunks in chunked for chunk in chunks])
    for document, chunks in zip(documents, chunked, strict=True):
        job, own, vectors = document.job, vectors[: len(chunks)], vectors[len(chunks) :]
        content = {
            "metadata": document.metadata,
            "report": document.report,
            "source": job.source,
            "shared": job.shared,
        }
        try:
            job.record.put(
                StoredDocument(job.id, list(chunks), own, content),
                job.fingerprint,
                mentions(document),
                inherit=document.amends,
                marks=job.marks,
                era=document.era,
            )
            context.log("ingest", job.record, report=document.report)
        except StaleAliasesError:
            if redo is None:
                raise
            redo.append(job)
        except UnknownSubjectError as error:
            yield Outcome(job.position, "rejected", job.id, str(error))
        else:
            yield Outcome(job.position, "indexed", job.id, report=document.report)
