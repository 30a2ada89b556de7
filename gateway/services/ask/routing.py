"""Routing a question to the subject that it names, and warning when it names someone else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from paravent.cause import Cause
from paravent.dates import parse_date
from paravent.errors import PermissionDeniedError, SubjectError, UnknownSubjectError
from paravent.guard.aliases import ConversationAliases, is_name_of
from paravent.guard.guesses import is_guess
from paravent.guard.name_slots import likely_names, trimmed
from paravent.limits import MAX_QUESTION_CHARACTERS, require_text
from paravent.names import Name, full_name
from paravent.normalise import fold, folded_words
from paravent.retrieval.vocabulary import clinical_vocabulary
from paravent.services.ask.history import History, Turn, read_history
from paravent.services.context import Context
from paravent.services.timeline import read_timeline
from paravent.spans import Cover
from paravent.store import Record
from paravent.subject import Subject
from paravent.transform.cues import Sex, cues_before

_MOST_DETECTIONS = 4  # To route a question. Namesakes share their spans, so a few are enough.
_MOST_TURNS = 30  # Of the user's, read backwards for the subject of a follow-up.
_NUMBERS = ("PATIENT_ID", "FR_NIR")
# With no label, it names a subject only if it is theirs. A shorter one may be a count of platelets.
_BARE_NUMBER = re.compile(r"(?<![\w-])[A-Za-z]{0,4}-?\d{8,20}(?![\w-])")
_MOST_NUMBERS = 8
_LONGEST_IDENTITY = 100  # In characters.
_INTRODUCES = re.compile(r"(?i)\A(?:(?:non|pardon),? )?(?:c['’]est|il s['’]agit d[e'’]|pour) ?")

_OTHER_SUBJECT = Cause(
    "other_subject_named",
    "The question names another patient, whose record was not read. Ask about each in turn.",
)
_OTHER_PERSON = Cause(
    "other_person_named",
    "The question names someone who is not the subject of the record that was read. Check that it is the "
    "right record.",
)


class _Mention(NamedTuple):
    name: Name
    sex: Sex | None  # From its title.
    is_guess: bool  # Only its place in the sentence makes it a name.
    written: str


@dataclass(frozen=True, repr=False)
class Thread:
    """Holds the part of a conversation that is about its present subject."""

    history: list[Turn]
    subject: str | None = None  # None if the user named nobody.
    named_as: str = ""  # The user's own words for them: nothing from the record.


@dataclass(repr=False)
class _Named:
    """Holds whom one message names, doctors and relatives apart, and which subjects they may be."""

    candidates: dict[Subject, Record]  # All within the caller's reach.
    people: list[_Mention] = field(default_factory=list)
    births: dict[date, str] = field(default_factory=dict)  # Each as it was written.
    numbers: set[str] = field(default_factory=set)

    def __bool__(self) -> bool:
        """Tells whether it names anyone. A guess that fits no subject may be a drug, and does not count."""
        fits = (is_name_of(person.name, subject) for person in self.people for subject in self.candidates)
        return bool(self.numbers) or not all(person.is_guess for person in self.people) or any(fits)


def subject_record(
    context: Context,
    question: str,
    subject: Subject | str | None,
    reference: bool,
    history: Sequence[Turn] = (),
) -> Record:
    """Returns the given subject's record, or else that of the last one whom the user named."""
    if subject is not None:
        return context.record(subject, "search")
    for _, named in _naming_turns(context, [*history, Turn(role="user", content=question)]):
        # Guidelines alone must not pass for an answer about someone who is unknown or erased.
        return _only_record(context, named)
    findings = context.models.pseudonymiser.detector.find(question) if reference else ()
    if not reference or any(finding.entity == "PERSON" for finding in findings):
        raise _no_subject()
    return context.store.reference()


def follow(context: Context, question: str, history: History) -> Thread:
    """Finds whom the user last named, and drops what was said before the conversation moved on to them.

    Every record has its own [PERSONNE_001], so an answer about the last patient would read as about this one.
    """
    context.caller.require("search")
    require_text(question, MAX_QUESTION_CHARACTERS, "question")
    turns = read_history(history)
    naming = _naming_turns(context, [*turns, Turn(role="user", content=question)])
    if (latest := next(naming, None)) is None:
        return Thread(turns)
    (start, named), record = latest, _only_record(context, latest[1])
    assert record.subject
    for place, earlier in naming:
        with suppress(SubjectError, PermissionDeniedError):
            if _only_record(context, earlier).tag == record.tag:
                start = place
                continue
        break
    else:
        is_read_whole = sum(turn["role"] == "user" for turn in turns) < _MOST_TURNS
        start = 0 if is_read_whole else start
    return Thread(turns[start:], record.subject.id, _as_typed(context, named, record.subject, record))


def as_identity(reply: str) -> str | None:
    """Labels a reply to "which patient?" so that it is read as one. None if it is a new question."""
    said = _INTRODUCES.sub("", reply.strip()).strip(" .")
    if not said or "?" in said or len(said) > _LONGEST_IDENTITY:
        return None
    if parse_date(said):
        return f"Date de naissance : {said}"
    if re.fullmatch(r"(?:[\w-]*\d[\w-]* ?)+", said):
        return f"IPP : {said}"
    words = [word for word in folded_words(said) if word.isalpha() and len(word) > 3]
    if len(words) > 5 or any(map(clinical_vocabulary().knows, words)):
        return None
    return f"Patient : {said}"


def _as_typed(context: Context, named: _Named, subject: Subject, record: Record) -> str:
    names = [person.written for person in named.people if _fits(context, person, subject, record)]
    numbers = sorted(number for number in named.numbers if _numbered(context, number))
    born = [written for day, written in named.births.items() if day == subject.birth_date]
    return ", ".join(dict.fromkeys([*names, *numbers, *born]))


def question_warnings(context: Context, question: str, record: Record | None) -> list[Cause]:
    """Warns of a name that is not the subject's. A patient beyond the caller's reach is any stranger."""
    if record is None or (subject := record.subject) is None:
        return []
    named = _read(context, question, record)
    numbered = [_numbered(context, number) for number in named.numbers]
    if any(other and other.tag != record.tag for other in numbered):
        return [_OTHER_SUBJECT]
    others = [person for person in named.people if not _fits(context, person, subject, record)]
    if not others:
        return []
    for person in others:
        rivals = (pair for pair in named.candidates.items() if pair[1].tag != record.tag)
        if any(_fits(context, person, *rival) for rival in rivals):
            return [_OTHER_SUBJECT]
    table = context.scope(record).table
    for person in others:
        # A record with no name cannot tell a stranger from its subject, and its doctors are no strangers.
        is_in_record = table.aliases_of(Subject("-", family_name=" ".join(person.name.words)))
        if full_name(subject) and not is_in_record and not (person.is_guess and _is_written(person, record)):
            return [_OTHER_PERSON]
    return []


def _is_written(person: _Mention, record: Record) -> bool:
    """Tells whether the record has these words in clear, which makes them no name."""
    words = " ".join(person.name.words)
    return any(words in fold(chunk) for document in record.documents() for chunk in document.chunks)


def _naming_turns(context: Context, turns: Sequence[Turn]) -> Iterator[tuple[int, _Named]]:
    """Yields the user's turns that name someone, with their places, the latest first."""
    places = [place for place, turn in enumerate(turns) if turn["role"] == "user"]
    for place in reversed(places[-_MOST_TURNS:]):
        if named := _read(context, turns[place]["content"][:MAX_QUESTION_CHARACTERS]):
            yield place, named


def _only_record(context: Context, named: _Named) -> Record:
    """Finds the subject, and never guesses: an answer from the wrong patient's record is worse than none."""
    matches = [
        {subject for subject, record in named.candidates.items() if _fits(context, person, subject, record)}
        for person in named.people
    ]
    matches = [subjects for subjects in matches if subjects]
    numbered = [_numbered(context, number) for number in named.numbers]
    if named.people and not matches:
        numbered = []  # The name is not that of the number's holder.
    matches += [{record.subject} for record in numbered if record and record.subject]
    if matches and not set.intersection(*matches):
        raise SubjectError(
            "The question names several subjects. Give one subject's id, or ask about each in turn.",
            code="several_subjects",
        )

    subjects = set.intersection(*matches) if matches else set()
    if named.births:
        subjects = {subject for subject in subjects if subject.birth_date in (None, *named.births)}
    if len(subjects) > 1:
        raise SubjectError(
            f"The name in the question matches {len(subjects)} subjects. "
            "Give the subject's id, or add the given name or birth date."
        )
    if not subjects:
        raise _no_subject()
    return context.record(subjects.pop().id, "search")


def _no_subject() -> UnknownSubjectError:
    return UnknownSubjectError(
        "The question names no known subject. Give the subject's id, or add the patient's name."
    )


def _read(context: Context, text: str, given: Record | None = None) -> _Named:
    """Lets the detector decide what is a name, so "intervention de Hartmann" leads to no Mme Hartmann."""
    records = [*context.store.records_named(folded_words(text)), *filter(None, [given])]
    named = _Named(
        {each.subject: each for each in records if each.subject and context.reaches(each, "search")}
    )
    asked = Name.parse(text)

    def words_in_common(subject: Subject) -> int:
        return len({*asked.respelt_as(subject).words} & {*Name.parse(full_name(subject)).words})

    spans, taken, slots = set(), [], likely_names(text)
    likeliest: Sequence[Subject | None] = sorted(named.candidates, key=words_in_common, reverse=True)
    for subject in likeliest[:_MOST_DETECTIONS] or [None]:
        for finding in context.models.pseudonymiser.detector.find(text, subject):
            written = text[finding.start : finding.end]
            if finding.entity != "ORGANIZATION" or not is_guess(finding):  # "Chez Fontanel" may be a person.
                taken.append((finding.start, finding.end))
            if finding.entity == "PERSON":
                spans.add(trimmed(text, (finding.start, finding.end), slots))
            elif finding.entity in _NUMBERS:
                named.numbers.add(written)
            elif finding.entity == "BIRTH_DATE" and (day := parse_date(written)):
                named.births[day] = written
    named.numbers.update(
        number for number in _BARE_NUMBER.findall(text)[:_MOST_NUMBERS] if _numbered(context, number)
    )
    longest = [span for span in spans if not any(Cover([other]).holds(*span) for other in spans - {span})]
    guessed = [(a, b) for a, b in slots if not any(a < end and start < b for start, end in taken)]
    for start, end in sorted([*longest, *guessed]):
        cues = cues_before(text, start)
        if not cues.is_doctor and not cues.is_relative:
            written = text[start:end]
            named.people.append(_Mention(Name.parse(written), cues.sex, (start, end) in guessed, written))
    return named


def _numbered(context: Context, number: str) -> Record | None:
    with suppress(SubjectError):
        record = context.store.record(number)
        return record if context.reaches(record, "search") else None
    return None


def _fits(context: Context, person: _Mention, subject: Subject, record: Record) -> bool:
    if not is_name_of(person.name, subject):
        return False
    if person.sex is None:
        return True
    try:
        table = context.scope(record).table
    except PermissionDeniedError:  # A restricted record is not opened, even for this.
        return True
    sex = read_timeline(record.documents(), table).sex
    return (sex or ConversationAliases(record.digest, record.aliases()).subject_sex()) in (None, person.sex)
