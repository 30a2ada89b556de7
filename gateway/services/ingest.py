"""Ingest: admit, detect, rewrite, verify, then index or hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from langchain_core.documents import Document

from paravent.errors import BlockedError, InputError, UnknownSubjectError
from paravent.finding import Finding
from paravent.pseudonymiser import Scope, within
from paravent.services.admission import Admission, Job
from paravent.services.context import Context
from paravent.services.declared import with_fields
from paravent.services.indexing import Prepared, index, prepare
from paravent.services.metadata import MetadataCleaner
from paravent.services.outcome import Outcome
from paravent.services.quarantine import hold
from paravent.subject import Subject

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
    sources: defaultdict[tuple[str, str | int], list[Job]] = defaultdict(list)
    for item in batch:
        if isinstance(item, Job):
            sources[item.record.tag, item.source or item.position].append(item)
        else:
            yield item

    verified: list[Prepared] = []
    for jobs in sources.values():
        for result in _read_source(context, jobs):
            if isinstance(result, Outcome):
                yield result
            else:
                verified.append(result)
    redo: list[Job] = []
    yield from index(context, verified, redo)
    if redo:
        yield from _run(context, redo)


def _read_source(context: Context, jobs: Sequence[Job]) -> Iterator[Prepared | Outcome]:
    cleaner = MetadataCleaner(context.models.pseudonymiser)
    findings: list[list[Finding]] = []
    for place, job in enumerate(jobs):
        try:
            if job.record.fingerprint(job.id) == job.fingerprint:
                yield _seen_before(job)
                continue
            findings = findings or _detect_together(context, jobs)
            prepared = prepare(context, job, findings[place], cleaner)
            yield hold(context, prepared) if job.doubt or prepared.draft.verdict.residues else prepared
        except (BlockedError, InputError, UnknownSubjectError) as error:
            blocked = isinstance(error, BlockedError)
            if blocked:
                context.log("ingest.blocked", job.record, reason=str(error))
            yield Outcome(job.position, "rejected", job.id, str(error), blocked=blocked)


def _seen_before(job: Job) -> Outcome:
    if job.marks[1:]:  # The file may have changed elsewhere than in this part.
        job.record.mark(job.id, job.marks)
    if job.record.is_held(job.id):
        reason = job.doubt or "Still held. Settle it with `paravent review`."
        return Outcome(job.position, "quarantined", job.id, reason)
    return Outcome(job.position, "unchanged", job.id)


def _detect_together(context: Context, jobs: Sequence[Job]) -> list[list[Finding]]:
    """Pages and chunks are read as the one text that they are: a name on the first is hidden on the last."""
    record = jobs[0].record
    declared = list(dict.fromkeys(item for job in jobs for item in job.known))
    scope = Scope(context.aliases(record, record.aliases()), record.subject, declared)
    findings = context.models.pseudonymiser.find("\n".join(job.text for job in jobs), scope)
    parts, start = [], 0
    for job in jobs:
        own = within(findings, start, start + len(job.text))
        parts.append(with_fields(context.models.pseudonymiser, own, job.fields, job.text))
        start += len(job.text) + 1
    return parts
