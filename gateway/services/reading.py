"""Pseudonymising a batch of one record's documents, with one reading and one saving of its aliases."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from paravent.errors import BlockedError, InputError, ParaventError, UnknownSubjectError
from paravent.finding import Finding
from paravent.pseudonymiser import Scope
from paravent.services.admission import Job
from paravent.services.context import Context
from paravent.services.declared import with_fields
from paravent.services.indexing import Prepared, rewritten, with_aliases
from paravent.services.metadata import MetadataCleaner
from paravent.transform.aliases import AliasTable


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
