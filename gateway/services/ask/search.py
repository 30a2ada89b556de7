"""Search: from a question to the passages of a record or of a cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from paravent.anonymizer import passing_scope
from paravent.cause import Cause
from paravent.errors import InputError
from paravent.finding import SafeText
from paravent.limits import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, require_text
from paravent.pseudonymiser import Scope
from paravent.retrieval.prompt import RecordFacts
from paravent.retrieval.question import ReadQuestion
from paravent.services.ask.cohort import cohort_hits
from paravent.services.ask.filters import Filter, where_of
from paravent.services.ask.history import History, read_history
from paravent.services.ask.ranking import Cohort, Hit, OpenRecord, fitting
from paravent.services.ask.reading import QuestionReader
from paravent.services.ask.routing import subject_record
from paravent.services.context import Context
from paravent.store import Record
from paravent.subject import Subject

DAMAGED_RECORDS = "damaged_records"
_SMALLEST_BUDGET, LARGEST_BUDGET = 200, 2_000_000
_PASSAGES = 4  # Where there is no history to select from: in a cohort, or among reference documents.
_SLACK = 0.99  # The guard reads the passages again, and may lengthen one by an alias.


@dataclass(frozen=True, repr=False)
class Found:
    """Holds the hits, best first, each with the aliases of its own record. `record` is None for a cohort."""

    question: SafeText
    scope: Scope
    record: Record | None
    hits: list[Hit]
    vector: np.ndarray  # Of the question.
    outline: RecordFacts | None = None  # Of a subject's record.
    warnings: list[Cause] = field(default_factory=list)


def search(
    context: Context,
    question: str,
    subject: Subject | str | None = None,
    *,
    k: int | None = _PASSAGES,
    budget: int | None = None,
    reference: bool = False,
    cohort: Cohort = None,
    history: History = (),
    filter: Filter = None,
) -> Found:
    """Resolves the subject, pseudonymises the question, ranks the passages, and audits what was read.

    It finds `k` passages, or fewer if `budget` holds no more. With a budget alone, it fills that.
    """
    is_cohort = cohort is not None and cohort is not False
    _check_request(context, question, k, budget)
    turns = read_history(history)
    if is_cohort:
        context.caller.require("cohort")
        if subject is not None or isinstance(cohort, str):
            raise InputError(
                "A cohort is all subjects or a list of them. Give a cohort or a subject, not both."
            )
    record = None if is_cohort else subject_record(context, question, subject, reference, turns)
    where = where_of(context, filter, record)
    scope = context.scope(record) if record else passing_scope()
    guarded = context.models.pseudonymiser.pseudonymise(question, scope, has_aliases=True)
    embedder, room = context.models.embedder, None if budget is None else int(budget * _SLACK)

    outline, warnings, damaged = None, [], 0
    try:
        if record is None:
            vector = embedder.embed_question(guarded)
            hits, damaged = cohort_hits(context, cohort, vector, k or _PASSAGES, where, reference)
        else:
            opened = OpenRecord(context, record, scope.table, where, reference)
            asked, to_embed = QuestionReader(context, scope, opened.days).read(question, guarded, turns)
            vector = embedder.embed_question(to_embed)
            if k is None and room and record.subject:
                hits, outline = opened.within(asked, vector, room)
            else:
                hits = opened.best(asked, vector, k or _PASSAGES)
                outline = opened.outline(asked.periods) if record.subject and room else None
            warnings = _warnings(asked, opened) if record.subject else []
    finally:
        # Another process may have re-indexed the store since this one loaded its embedder.
        context.store.require_embedder(embedder.name)

    if room and not any(hit.excerpt for hit in hits):
        hits = fitting(hits, room, outline)
    if outline and outline.held:
        message = f"{outline.held} document(s) wait for review, and were not read. See `paravent review`."
        warnings.append(Cause("held_documents", message))
    if damaged:
        message = f"{damaged} damaged record(s) were left out of this search. `paravent doctor` names them."
        warnings.append(Cause(DAMAGED_RECORDS, message))
    _audit(context, record, hits, damaged)
    return Found(guarded, scope, record, hits, vector, outline, warnings)


def _check_request(context: Context, question: str, k: int | None, budget: int | None) -> None:
    context.caller.require("search")
    require_text(question, MAX_QUESTION_CHARACTERS, "question")
    if not question.strip():
        raise InputError("The question is empty.")
    if (k is not None or budget is None) and not (isinstance(k, int) and 1 <= k <= MAX_PASSAGES):
        raise InputError(f"k must be a whole number from 1 to {MAX_PASSAGES}.")
    if budget is not None and not (isinstance(budget, int) and _SMALLEST_BUDGET <= budget <= LARGEST_BUDGET):
        raise InputError(
            f"budget must be a whole number of characters from {_SMALLEST_BUDGET} to {LARGEST_BUDGET:,}."
        )


def _warnings(question: ReadQuestion, opened: OpenRecord) -> list[Cause]:
    warnings = []
    if opened.undated and (question.periods or question.intent in ("latest", "first", "series")):
        message = (
            f"The question is about time, and {opened.undated} document(s) have no known day. "
            'Give them a "date" in their metadata or, in an older store, run `paravent store refresh`.'
        )
        warnings.append(Cause("undated_documents", message))
    if any(period.reveals_today for period in question.periods):
        message = (
            "The model is not told which documents are of the last few days. Ask for the latest instead."
        )
        warnings.append(Cause("period_withheld", message))
    return warnings


def _audit(context: Context, record: Record | None, hits: Sequence[Hit], damaged: int) -> None:
    read: dict[Record, list[Hit]] = {record: []} if record else {}
    for hit in hits:
        if record is None or hit.record == record:
            read.setdefault(hit.record, []).append(hit)
    if record is None:
        context.log("search.cohort", passages=len(hits), subjects=len(read), damaged=damaged)
    for each, own in read.items():
        # An id is often a file's name. Its keyed hash says which document, and no longer once that is erased.
        documents = sorted({each.document_digest(hit.document.id) for hit in own})
        context.log("search", each, passages=len(hits), cohort=record is None, documents=documents)
        each.ensure_live()
