"""Search, and the routing of a question to the subject that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from paravent.alias_format import ALIAS
from paravent.anonymizer import passing_scope
from paravent.dates import parse_date
from paravent.errors import InputError, SubjectError, UnknownSubjectError
from paravent.finding import SafeText
from paravent.limits import MAX_PASSAGES, MAX_QUESTION_CHARACTERS, require_text
from paravent.names import Name, full_name
from paravent.normalise import folded_words
from paravent.pseudonymiser import Scope
from paravent.services.ask.lexical import frequent_words
from paravent.services.ask.ranking import Cohort, Hit, Query, Where, best_hits, cohort_hits
from paravent.services.context import Context
from paravent.spans import Cover
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.cues import Cues, cues_before

_MOST_DETECTIONS = 4  # To route a question. Namesakes share their spans, so a few are enough.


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
) -> Found:
    """Resolves the subject, pseudonymises the question, ranks the passages, and audits what was read."""
    is_cohort = cohort is not None and cohort is not False
    _check_request(context, question, k)
    if is_cohort:
        context.caller.require("cohort")
        if subject is not None or isinstance(cohort, str):
            raise InputError(
                "A cohort is all subjects or a list of them. Give a cohort or a subject, not both."
            )
    record = None if is_cohort else _subject_record(context, question, subject, reference)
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
    """Leaves out the subject's own name and numbers, which say whose record to search, not what for."""
    entities = context.policy.entities
    own_labels = {entities[entity].label for entity in ("BIRTH_DATE", "PATIENT_ID", "FR_NIR")}
    aliases = {alias["name"] for alias in ALIAS.finditer(question) if alias["label"] not in own_labels}
    if aliases and scope.subject and (name := full_name(scope.subject)):
        label = entities["PERSON"].label
        aliases -= {*scope.table.aliases_for_people([(name, Cues())], label, scope.subject, None)}
    return aliases


def route(context: Context, question: str) -> Record:
    """Finds the subject, and never guesses: an answer from the wrong patient's record is worse than none."""
    candidates = {
        record.subject: record
        for record in context.store.records_named(folded_words(question))
        if record.subject and context.caller.reaches(record.subject.id)
    }
    names, births = _mentions(context, question, list(candidates))
    matches = [{subject for subject in candidates if _is_name_of(name, subject)} for name in names]
    matches = [subjects for subjects in matches if subjects]
    if matches and not set.intersection(*matches):
        raise SubjectError(
            "The question names several subjects. Give one subject's id, or ask about each in turn."
        )

    subjects = set.intersection(*matches) if matches else set()
    if births:
        subjects = {subject for subject in subjects if subject.birth_date in (None, *births)}
    if len(subjects) > 1:
        raise SubjectError(
            f"The name in the question matches {len(subjects)} subjects. "
            "Give the subject's id, or add the given name or birth date."
        )
    if not subjects:
        raise UnknownSubjectError(
            "The question names no known subject. Give the subject's id, or add the patient's name."
        )
    return candidates[subjects.pop()]


def _mentions(context: Context, question: str, subjects: Sequence[Subject]) -> tuple[list[Name], list[date]]:
    """Lets the detector decide what is a name, so "intervention de Hartmann" leads to no Mme Hartmann."""
    asked = Name.parse(question)

    def words_in_common(subject: Subject) -> int:
        return len({*asked.respelt_as(subject).words} & {*Name.parse(full_name(subject)).words})

    spans, births = set(), []
    for subject in sorted(subjects, key=words_in_common, reverse=True)[:_MOST_DETECTIONS]:
        for finding in context.models.pseudonymiser.detector.find(question, subject):
            written = question[finding.start : finding.end]
            if finding.entity == "PERSON" and not cues_before(question, finding.start).is_doctor:
                spans.add((finding.start, finding.end))
            elif finding.entity == "BIRTH_DATE" and (day := parse_date(written)):
                births.append(day)
    longest = [span for span in spans if not any(Cover([other]).holds(*span) for other in spans - {span})]
    return [Name.parse(question[start:end]) for start, end in longest], births


def _is_name_of(name: Name, subject: Subject) -> bool:
    said = set(name.respelt_as(subject).words)
    given, family = (Name.parse(part or "").words for part in (subject.given_name, subject.family_name))
    if name.initials and given and name.initials[0] not in {word[0] for word in (*given, *family)}:
        return False
    if family and said.issuperset([*given, *family]):
        return True
    return bool(said) and said.issubset([*given, *family])
