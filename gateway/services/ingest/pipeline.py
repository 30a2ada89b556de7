"""Ingest takes documents from clear text to sealed points, in seven steps.

1. Admit each document: say whose it is and which it is (admission.py).
2. Skip it if nothing that decides its result has changed.
3. Detect, over all the parts of its source together.
4. Rewrite and verify it, find its day and sections, and save the aliases and spellings that this gave out.
5. Hold it for a reviewer if anything is left, or if its source asked for one (quarantine.py).
6. Otherwise cut, embed, audit and seal it.
7. Remove what an earlier version of its source had, and this one has not (stale.py), and what its sender
   withdraws (revisions.py). Make the merges that it asks for (retirement.py).

Review enters at step 4, through `prepare` and `index`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

from langchain_core.documents import Document

from paravent.cause import Cause
from paravent.deadline import checkpoint
from paravent.errors import BlockedError, InputError, IntegrityError, ParaventError, UnknownSubjectError
from paravent.finding import Finding, Known
from paravent.pseudonymiser import Scope
from paravent.report import document_report
from paravent.services.audited import audited_first
from paravent.services.context import Context
from paravent.services.ingest.admission import Admission, Job, Prepared, mentions
from paravent.services.ingest.metadata import MetadataCleaner, with_fields
from paravent.services.ingest.outcome import Outcome
from paravent.services.ingest.quarantine import hold
from paravent.services.ingest.stale import StaleParts
from paravent.services.timeline import read_traits, stored_timeline
from paravent.spans import Range
from paravent.store import IndexedContent, Record, StaleAliasesError, StoredDocument
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable
from paravent.transform.chunks import cut_and_embed

_BATCH_CHARACTERS = 200_000
_BATCH_DOCUMENTS = 256
_STILL_HELD = Cause("still_held", "Still held. Settle it with `paravent review`.")

Result = TypeVar("Result")


def ingest_documents(
    context: Context,
    documents: Iterable[Document],
    subjects: Sequence[Subject] = (),
    *,
    reference: bool = False,
    stale: StaleParts | None = None,
) -> Iterator[Outcome]:
    """Yields each document's outcome once it is on disk, in order and in bounded memory.

    With no `subjects`, each SourceDocument brings its own. A bad document is rejected and the rest go on.
    `stale` counts what step 7 removes.
    """
    admission = Admission(context, subjects, reference)
    batch: list[Job | Outcome] = []
    characters = 0
    for position, document in enumerate(documents):
        checkpoint()
        # 1. Admit.
        for item in admission.admit(position, document):
            batch.append(item)
            characters += len(item.text) if isinstance(item, Job) else 0
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield from sorted(_run(context, batch), key=attrgetter("position"))
            batch, characters = [], 0
    yield from sorted(_run(context, batch), key=attrgetter("position"))
    # 7. Remove stale parts.
    admission.finish(stale or StaleParts())


def _run(context: Context, batch: Sequence[Job | Outcome]) -> Iterator[Outcome]:
    # A record's aliases are read and saved once for all its documents. Unassigned sources share nothing.
    records: defaultdict[object, list[Job]] = defaultdict(list)
    for item in batch:
        if isinstance(item, Job):
            records[item.record, item.record.is_unassigned and _source_of(item)].append(item)
        else:
            yield item

    verified: list[Prepared] = []
    for jobs in records.values():
        # 2. Skip what is unchanged.
        changed = []
        for job in jobs:
            checkpoint()
            try:
                if job.record.fingerprint(job.id) == job.fingerprint and job.record.is_intact(job.id):
                    yield _seen_before(job)
                else:
                    changed.append(job)
            except (UnknownSubjectError, IntegrityError) as error:
                yield _rejected(context, job, error)
        # 3 and 4. Detect, rewrite and verify.
        for job, result in _RecordBatch(context, jobs).pseudonymise(changed):
            checkpoint()
            if not isinstance(result, Prepared):
                yield _rejected(context, job, result)
            elif job.needs_review or result.draft.verdict.residues:
                # 5. Hold.
                try:
                    yield hold(context, result)
                except (InputError, UnknownSubjectError) as error:
                    yield _rejected(context, job, error)
            else:
                verified.append(result)

    # 6. Embed all together, and seal.
    redo: list[Job] = []
    yield from index(context, verified, redo)
    if redo:
        yield from _run(context, redo)


def _seen_before(job: Job) -> Outcome:
    if job.marks[1:]:  # The file may have changed elsewhere than in this part.
        job.record.mark(job.id, job.marks)
    if job.record.is_held(job.id):
        return Outcome(job.position, "quarantined", job.id, job.needs_review or _STILL_HELD)
    return Outcome(job.position, "unchanged", job.id)


def _rejected(context: Context, job: Job, error: ParaventError) -> Outcome:
    if isinstance(error, BlockedError):
        context.log("ingest.blocked", job.record, reason=str(error))
    return Outcome.rejection(job.position, error, job.id)


def _source_of(job: Job) -> str | int:
    return job.source or job.position


class _TaintedError(Exception):
    """The table may hold values of a document that was refused, which must not be saved."""


class _RecordBatch:
    """Runs steps 3 and 4 for one record. `jobs` include a source's unchanged parts, as context."""

    def __init__(self, context: Context, jobs: Sequence[Job]) -> None:
        # For its aliases only: a later job's record may know more of the subject's identity.
        self._context, self._record = context, jobs[0].record
        self._sources: defaultdict[str | int, list[Job]] = defaultdict(list)
        for job in jobs:
            self._sources[_source_of(job)].append(job)
        # Kept from one attempt to the next, since detection is most of the work.
        self._found: dict[Job, tuple[list[Finding], MetadataCleaner]] = {}
        self._refused: dict[Job, ParaventError] = {}

    def pseudonymise(self, jobs: Sequence[Job]) -> list[tuple[Job, Prepared | ParaventError]]:
        while wanted := [job for job in jobs if job not in self._refused]:
            try:
                done, era = with_aliases(self._context, self._record, partial(self._rewrite, wanted))
            except _TaintedError:
                continue  # From the stored table again, without the refused documents.
            except (UnknownSubjectError, IntegrityError) as error:
                self._refused |= dict.fromkeys(wanted, error)
            else:
                return [(job, self._refused.get(job) or replace(done[job], era=era)) for job in jobs]
        return [(job, self._refused[job]) for job in jobs]

    def _rewrite(self, jobs: Sequence[Job], table: AliasTable) -> dict[Job, Prepared]:
        done = {}
        for job in jobs:
            checkpoint()
            try:
                if job not in self._found:
                    self._detect(self._sources[_source_of(job)], table)
                done[job] = _rewritten(self._context, job, table, *self._found[job])
            except (BlockedError, InputError) as error:
                self._refused[job] = error
        if len(done) < len(jobs):
            raise _TaintedError
        return done

    def _detect(self, parts: Sequence[Job], table: AliasTable) -> None:
        pseudonymiser = self._context.models.pseudonymiser
        declared = list(dict.fromkeys(item for job in parts for item in job.known))
        found = pseudonymiser.find_together(
            [job.text for job in parts], scope_of(parts[0].record, table, declared)
        )
        cleaner = MetadataCleaner(pseudonymiser)
        for job, findings in zip(parts, found, strict=True):
            self._found[job] = with_fields(pseudonymiser, findings, job.fields, job.text), cleaner


def prepare(
    context: Context,
    job: Job,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    prepared, era = with_aliases(
        context, job.record, lambda table: _rewritten(context, job, table, findings, cleaner, cleared)
    )
    return replace(prepared, era=era)


def scope_of(record: Record, table: AliasTable, declared: Sequence[Known] = ()) -> Scope:
    return Scope(table, record.subject, declared, reference=not (record.subject or record.is_unassigned))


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


def _rewritten(
    context: Context,
    job: Job,
    table: AliasTable,
    findings: Sequence[Finding],
    cleaner: MetadataCleaner,
    cleared: Sequence[Range] = (),
) -> Prepared:
    pseudonymiser, scope = context.models.pseudonymiser, scope_of(job.record, table, job.known)
    draft = pseudonymiser.apply(job.text, findings, scope, cleared)
    # A held document keeps its clear text, and is read again when it is released.
    is_passing = not (draft.verdict.residues or job.needs_review)
    spellings: dict[str, Any] = {"metadata": {}}
    metadata = cleaner.clean(job.metadata, scope, spellings=spellings if is_passing else None)
    report = document_report(draft, pseudonymiser)
    report["operator"] = context.caller.name
    report["document"] = job.record.digest("report", job.id)[:32]
    report["hashes"]["source"] = job.fingerprint  # Keyed under the subject.
    if not is_passing:
        return Prepared(job, draft, metadata, report)
    spellings["text"] = [list(place) for place in pseudonymiser.keep_spellings(job.text, draft, scope)]
    traits = read_traits(job.text, job.metadata, scope.subject, job.day, job.kind)
    timeline = stored_timeline(traits, draft.text, context.policy, table, scope.subject)
    return Prepared(job, draft, metadata, report, timeline=timeline, spellings=spellings)


def index(
    context: Context, documents: Sequence[Prepared], redo: list[Job] | None = None
) -> Iterator[Outcome]:
    """Runs step 6. A job whose aliases an erasure has overtaken goes to `redo`, or else raises."""
    if not documents:
        return
    embedded = cut_and_embed((document.draft.text for document in documents), context.models.embedder)
    for document, (chunks, vectors) in zip(documents, embedded, strict=True):
        checkpoint()
        job = document.job
        content: IndexedContent = {
            "metadata": document.metadata,
            "report": document.report,
            "source": job.source,
            "shared": job.shared,
            "entries": job.entries,
        }
        if document.spellings:  # An amended document of the first release has none.
            content["timeline"], content["spellings"] = document.timeline, document.spellings
        try:
            with audited_first(context, "ingest", job.record, report=document.report):
                job.record.put(
                    StoredDocument(job.id, chunks, vectors, content),
                    job.fingerprint,
                    mentions(document),
                    inherit=document.amends,
                    marks=job.marks,
                    era=document.era,
                )
        except StaleAliasesError:
            if redo is None:
                raise
            redo.append(job)
        except UnknownSubjectError as error:
            yield Outcome.rejection(job.position, error, job.id)
        else:
            yield Outcome(job.position, "indexed", job.id, report=document.report)
