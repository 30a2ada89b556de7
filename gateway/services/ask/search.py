"""Search: from a question to the passages of a record or of a cohort."""

from dataclasses import dataclass

import numpy as np

from paravent.alias_format import ALIAS
from paravent.anonymizer import passing_scope
from paravent.errors import InputError
from paravent.finding import SafeText
from paravent.limits import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, require_text
from paravent.names import full_name
from paravent.pseudonymiser import Scope
from paravent.services.ask.filters import Filter, where_of
from paravent.services.ask.history import History, read_history
from paravent.services.ask.lexical import frequent_words
from paravent.services.ask.ranking import Cohort, Hit, Query, Where, best_hits, cohort_hits
from paravent.services.ask.routing import route as route, subject_record
from paravent.services.context import Context
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.cues import Cues


@dataclass(frozen=True, repr=False)
class Found:
    """Holds the hits, each with the aliases of its own record. `record` is None for a cohort."""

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
    history: History = (),
    filter: Filter = None,
) -> Found:
    """Resolves the subject, pseudonymises the question, ranks the passages, and audits what was read."""
    is_cohort = cohort is not None and cohort is not False
    _check_request(context, question, k)
    turns = read_history(history)
    if is_cohort:
        context.caller.require("cohort")
        if subject is not None or isinstance(cohort, str):
            raise InputError(
                "A cohort is all subjects or a list of them. Give a cohort or a subject, not both."
            )
    record = None if is_cohort else subject_record(context, question, subject, reference, turns)
    where = where or where_of(context, filter, record)
    scope = context.scope(record) if record else passing_scope()
    guarded = context.models.pseudonymiser.pseudonymise(question, scope, has_aliases=True)
    [vector] = context.models.embedder.embed([guarded])

    try:
        if record is None:
            hits = cohort_hits(context, cohort, Query(vector), k, where, reference)
        else:
            frequent = frequent_words(guarded, context.models.embedder.count_tokens)
            query = Query(
                vector, guarded, _telling_aliases(context, guarded, scope), frequent, context.policy.mask
            )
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


def _check_request(context: Context, question: str, k: int) -> None:
    context.caller.require("search")
    require_text(question, MAX_QUESTION_CHARACTERS, "question")
    if not question.strip():
        raise InputError("The question is empty.")
    if not isinstance(k, int) or not 1 <= k <= MAX_PASSAGES:
        raise InputError(f"k must be a whole number from 1 to {MAX_PASSAGES}.")


def _telling_aliases(context: Context, question: str, scope: Scope) -> set[str]:
    """Leaves out the subject's own name and numbers, which say whose record to search, not what for."""
    entities = context.policy.entities
    own_labels = {entities[entity].label for entity in ("BIRTH_DATE", "PATIENT_ID", "FR_NIR")}
    aliases = {alias["name"] for alias in ALIAS.finditer(question) if alias["label"] not in own_labels}
    if aliases and scope.subject and (name := full_name(scope.subject)):
        label = entities["PERSON"].label
        aliases -= {*scope.table.aliases_for_people([(name, Cues())], label, scope.subject, None)}
    return aliases
