"""Search: resolve the subject, guard the question, rank, audit."""

from dataclasses import dataclass

import numpy as np

from paravent.alias_format import ALIAS
from paravent.anonymizer import passing_scope
from paravent.errors import InputError, UnknownSubjectError
from paravent.finding import SafeText
from paravent.limits import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, require_text
from paravent.names import full_name
from paravent.pseudonymiser import Scope
from paravent.services.cohort_search import Cohort, cohort_hits
from paravent.services.context import Context
from paravent.services.lexical import frequent_words
from paravent.services.ranking import Hit, Query, Where, best_hits
from paravent.services.routing import route
from paravent.store.record import Record
from paravent.subject import Subject
from paravent.transform.cues import Cues


@dataclass(frozen=True, repr=False)
class Found:
    """`record` is None for a cohort. The hits' aliases are each those of their own record."""

    question: SafeText
    scope: Scope
    record: Record | None
    hits: list[Hit]
    vector: np.ndarray  # Of the question.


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

    try:
        if record is None:
            hits = cohort_hits(context, cohort, Query(vector), k, where, reference)
        else:
            frequent = frequent_words(guarded, context.models.embedder.count_tokens)
            query = Query(vector, guarded, _telling_aliases(context, guarded, scope), frequent)
            also = [context.store.reference()] if reference and record.subject else []
            hits = best_hits([record, *also], query, k, where)
    finally:
        # Another process may have re-indexed the store since this one loaded its embedder.
        context.store.require_embedder(context.models.embedder.name)

    read = {record.tag: record} if record else {hit.record.tag: hit.record for hit in hits}
    if is_cohort:
        context.log("search.cohort", passages=len(hits), subjects=len(read))
    for each in read.values():
        context.log("search", each, passages=len(hits), cohort=is_cohort)
        each.ensure_live()
    return Found(guarded, scope, record, hits, vector)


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
            raise InputError(
                "A cohort is all subjects or a list of them. Give a cohort or a subject, not both."
            )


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


def _telling_aliases(context: Context, question: str, scope: Scope) -> set[str]:
    """The subject's own name and numbers say whose record to search, not what to look for in it."""
    entities = context.policy.entities
    own_labels = {entities[entity].label for entity in ("BIRTH_DATE", "PATIENT_ID", "FR_NIR")}
    aliases = {alias["name"] for alias in ALIAS.finditer(question) if alias["label"] not in own_labels}
    if aliases and scope.subject and (name := full_name(scope.subject)):
        label = entities["PERSON"].label
        aliases -= {*scope.table.aliases_for_people([(name, Cues())], label, scope.subject, None)}
    return aliases
