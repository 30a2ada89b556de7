"""Routing a question to the subject that it names."""

from collections.abc import Sequence
from datetime import date

from paravent.dates import parse_date
from paravent.errors import SubjectError, UnknownSubjectError
from paravent.names import Name, full_name
from paravent.normalise import folded_words
from paravent.services.ask.history import Turn
from paravent.services.context import Context
from paravent.spans import Cover
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.cues import cues_before

_MOST_DETECTIONS = 4  # To route a question. Namesakes share their spans, so a few are enough.


def subject_record(
    context: Context,
    question: str,
    subject: Subject | str | None,
    reference: bool,
    history: Sequence[Turn] = (),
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
