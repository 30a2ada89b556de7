"""Search: resolve the subject, guard the question, rank, audit."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from paravent.anonymizer import passing_scope
from paravent.errors import InputError, UnknownSubjectError
from paravent.finding import SafeText
from paravent.limits import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, require_text
from paravent.pseudonymiser import Scope
from paravent.services.context import Context
from paravent.services.ranking import Hit, Where, best_hits
from paravent.services.routing import route
from paravent.store.record import Record
from paravent.subject import Subject

Cohort = bool | Sequence[Subject | str] | None


@dataclass(frozen=True, repr=False)
class Found:
    """`record` is None for a cohort. The hits' aliases are each those of their own record."""

    question: SafeText
    scope: Scope
    record: Record | None
    hits: list[Hit]


def search(
    context: Context,
    question: str,
    subject: Subject | str | None = None,
    *,
    k: int = 4,
    reference: bool = False,
    cohort: Cohort = None,
    where: Where | None = None,
) -> Found:
    _check_request(context, question, subject, k, cohort)
    is_cohort = cohort is not None and cohort is not False
    record = None if is_cohort else _subject_record(context, question, subject, reference)
    scope = context.scope(record) if record else passing_scope()
    guarded = context.models.pseudonymiser.pseudonymise(question, scope, has_aliases=True)
    [vector] = context.models.embedder.embed([guarded])

    hits = list(best_hits(record, vector, k, where)) if record else []
    for other in _other_records(
        context, cohort if is_cohort else (), reference and not _is_reference(record)
    ):
        with suppress(UnknownSubjectError):  # Erased during the scan.
            hits = heapq.nlargest(k, [*hits, *best_hits(other, vector, k, where)], key=lambda hit: hit.score)

    read = {record.tag: record} if record else {hit.record.tag: hit.record for hit in hits}
    if is_cohort:
        context.log("search.cohort", passages=len(hits), subjects=len(read))
    for each in read.values():
        context.log("search", each, passages=len(hits), cohort=is_cohort)
        each.ensure_live()
    return Found(guarded, scope, record, hits)


def _check_request(context: Context, question: str, subject: object, k: int, cohort: Cohort) -> None:
    context.caller.require("search")
    require_text(question, MAX_QUESTION_CHARACTERS, "question")
    if not question.strip():
        raise InputError("The question is empty.")
    if not isinstance(k, int) or not 1 <= k <= MAX_PASSAGES:
        raise InputError(f"k must be a whole number from 1 to {MAX_PASSAGES}.")
    if cohort is not None and cohort is not False:
        context.caller.require("cohort")
        if subject is not None or isinstance(cohort, str):
            raise InputError("cohort= takes True or a list of subjects, and does not go with subject=.")


def _subject_record(
    context: Context, question: str, subject: Subject | str | None, reference: bool
) -> Record:
    if subject is not None:
        return context.record(subject, "search")
    try:
        return route(context, question)
    except UnknownSubjectError:
        # Guidelines alone must not pass for an answer about someone who is unknown or erased.
        findings = context.models.pseudonymiser.detector.find(question) if reference else ()
        if not reference or any(finding.entity == "PERSON" for finding in findings):
            raise
        return context.store.reference()


def _is_reference(record: Record | None) -> bool:
    return record is not None and record.subject is None


def _other_records(context: Context, cohort: Cohort, reference: bool) -> Iterator[Record]:
    if reference:
        yield context.store.reference()
    if cohort is True:
        records = context.store.records()
        yield from (r for r in records if r.subject and context.caller.reaches(r.subject.id))
    elif cohort:
        records_named = (context.record(subject, "cohort") for subject in cohort)
        yield from {record.tag: record for record in records_named}.values()
