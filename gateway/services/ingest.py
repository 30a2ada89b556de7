"""Ingest: admit, detect, rewrite, verify, then index or hold."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from langchain_core.documents import Document

from paravent.errors import BlockedError, InputError, ParaventError, UnknownSubjectError
from paravent.services.admission import Admission, Job
from paravent.services.context import Context
from paravent.services.indexing import Prepared, index
from paravent.services.outcome import Outcome
from paravent.services.quarantine import hold
from paravent.services.reading import Reading, source_of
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
                yield hold(context, result) if job.doubt or result.draft.verdict.residues else result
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
        reason = job.doubt or "Still held. Settle it with `paravent review`."
        return Outcome(job.position, "quarantined", job.id, reason)
    return Outcome(job.position, "unchanged", job.id)
