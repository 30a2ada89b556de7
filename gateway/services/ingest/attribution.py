"""Whose a document is, at every door. In the wrong record it would escape erasure, so any doubt holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from paravent.cause import Cause
from paravent.connectors.sources.identity import is_nir
from paravent.connectors.sources.loader import SEVERAL_PATIENTS
from paravent.errors import ErasedSubjectError, InputError, SubjectError
from paravent.names import full_name
from paravent.normalise import fold, folded_words
from paravent.services.context import Context
from paravent.services.ingest.heading import Heading, is_a_strangers_name, is_named_in
from paravent.services.subjects.enrolment import enrolled_identity, identify
from paravent.services.subjects.matching import (
    are_alike,
    completed,
    fields_agree,
    has_another_ins,
    has_no_number,
    is_compatible,
    is_same,
)
from paravent.subject import Subject, identifiers_of

NO_SUBJECT = Cause(
    "no_subject",
    "It has no subject. Say whose it is, or ingest it as a reference document if it is about nobody.",
)
NAMESAKE = Cause(
    "namesakes", "A subject has its patient's name and birth date, but another NIR. Give its subject's id."
)
_SAY_WHOSE = "Correct it and ingest again, or say whose it is with `paravent review`."
_MOST_CANDIDATES = 100


@dataclass(frozen=True, repr=False)
class Attributed:
    subjects: tuple[Subject, ...]  # If it needs review, whose it might be.
    needs_review: Cause | None = None

    def with_part(self, needs_review: Cause | None) -> tuple[Cause | None, bool]:
        """Adds a reader's doubt. Returns why the part is held, and whether that is in nobody's record."""
        # That the part cannot be read explains why it names no subject.
        causes = filter(None, (self.needs_review, needs_review))
        cause = max(causes, key=lambda each: each.code != NO_SUBJECT.code, default=None)
        return cause, bool(self.needs_review or (cause and cause.code == SEVERAL_PATIENTS.code))


def require_nobody(declared: Sequence[Subject]) -> None:
    if declared:
        raise InputError("It names a patient, so it is no reference document. Ingest it under its subject.")


class Attribution:
    """Looks up only the caller's own subjects, so that its verdict says nothing of the others."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def settle(
        self, claimed: Sequence[Subject], folder: Subject | None, declared: Sequence[Subject], text: str
    ) -> Attributed:
        """Weighs what the caller `claimed`, the folder, what the header `declared`, and the text."""
        if folder and claimed and self._is_someone_else(folder.id, claimed):
            why = "Its folder is named for another subject than the one given."
            return _held([*claimed, folder], "subject_disputed", why)
        named = [folder] if folder and not claimed and not is_nir(folder.id) else claimed
        for subject in named:
            self._context.require_reach(subject)
        patients = _distinct(declared)
        try:
            filed = [self._as_enrolled(subject) for subject in named]
            if len(patients) > 1:
                return self._several([*filed, *patients])
            whose = self._with_header(filed, patients[0]) if patients else Attributed(tuple(filed))
        except ErasedSubjectError:
            raise
        except SubjectError as error:
            return Attributed(self._with_holders([*named, *patients]), Cause.of(error))
        if not whose.subjects:
            return Attributed((), NO_SUBJECT)
        return (
            whose if whose.needs_review else self.by_text(whose.subjects, text, any(map(full_name, patients)))
        )

    def by_text(self, filed: Sequence[Subject], text: str, has_header: bool = False) -> Attributed:
        """Holds a text that is about another patient. Under a header, only a plain contradiction counts."""
        heading = Heading(text)
        others = self._designated(heading, filed)
        foreign = sorted(heading.numbers - _numbers(filed))[:_MOST_CANDIDATES]
        owners = sum(bool(heading.numbers & _numbers([subject])) for subject in filed)
        if not has_header and foreign and len(foreign) + owners > len(filed):
            return self._several([*filed, *others, *map(Subject, foreign)])
        is_disputed = bool(others) or _names_a_stranger(heading, filed)
        if not has_header and (foreign or heading.births) and not any(map(heading.mentions, filed)):
            others += (Subject(n) for n in foreign if any(are_alike(n, subject.id) for subject in filed))
            is_described = all(one.birth_date and one.family_name for one in filed)
            is_disputed = is_disputed or bool(others or (heading.births and is_described))
        if is_disputed:
            return _held(
                [*filed, *others], "other_patient", "Its text names another patient than its subject."
            )
        return Attributed(tuple(filed))

    def contradicts(
        self, subject: Subject, declared: Sequence[Subject], text: str, people: Sequence[str]
    ) -> bool:
        """Tells whether a document is plainly someone else's, which no reviewer may overrule.

        `people` are the names in it that are not said to be a relative's or a professional's."""
        if described := [each for each in declared if full_name(each) or are_alike(each.id, subject.id)]:
            return not any(self._may_be(subject, patient) for patient in described)
        heading = Heading(text)
        if _numbers([subject]) & heading.numbers or any(is_named_in(subject, name) for name in heading.names):
            return False
        if self._designated(heading, [subject]) or _names_a_stranger(heading, [subject]):
            return True
        if heading.mentions(subject):
            return False
        names = map(folded_words, people[:_MOST_CANDIDATES])
        return any(one.id != subject.id for name in names for one in self._called(name))

    def _may_be(self, subject: Subject, patient: Subject) -> bool:
        if not is_compatible(subject, patient) or has_another_ins(subject, patient):
            return False
        if _numbers([subject]) & _numbers([patient]):
            return True
        holders = self._with_holders([patient])[1:]
        return not holders or any(one.id == subject.id for one in holders) or is_same(subject, patient)

    def _designated(self, heading: Heading, filed: Sequence[Subject]) -> list[Subject]:
        """Finds the other subjects whom the text gives as its patient: by number, by name, or by birth."""
        found: list[Subject] = []
        for number in sorted(heading.numbers - _numbers(filed))[:_MOST_CANDIDATES]:
            found += filter(None, map(self._holder, dict.fromkeys((number, number.upper()))))
        for name in heading.names:
            found += [] if any(is_named_in(subject, name) for subject in filed) else self._called(name)
        if heading.introduced and not any(map(heading.mentions, filed)):
            surnames = {word for subject in filed for word in folded_words(subject.family_name or "")}
            if surnames.isdisjoint(heading.words):
                found += (one for name in heading.introduced for one in self._called(name))
        if not any(subject.birth_date in heading.births for subject in filed):
            for day, words in heading.births.items():
                found += (
                    one for one in self._named(words) if one.birth_date == day and is_named_in(one, words)
                )
        return [one for one in dict.fromkeys(found) if all(one.id != subject.id for subject in filed)]

    def _with_header(self, filed: list[Subject], patient: Subject) -> Attributed:
        known = self._as_enrolled(patient)
        if not filed:
            is_new = has_no_number(known) and not self._holder(known.id)
            if is_new and (namesakes := self._namesakes(patient)):
                return Attributed((patient, *namesakes), NAMESAKE)
            return Attributed((known,))
        for place, subject in enumerate(filed):
            is_unopposed = (
                has_no_number(known) and not self._holder(known.id) and not self._namesakes(patient)
            )
            is_numbered = bool(_numbers([subject]) & _numbers([known]))
            if is_same(subject, known) or (is_compatible(subject, known) and (is_numbered or is_unopposed)):
                joined = completed(subject, replace(known, id=subject.id) if has_no_number(known) else known)
                if not self._context.reaches_id(known.id):  # A limited caller takes no further number.
                    joined = replace(joined, identifiers=subject.identifiers)
                if self._context.caller.subjects is not None:  # Nor does a header open the record to others.
                    joined = replace(joined, units=subject.units)
                return Attributed((*filed[:place], self._as_enrolled(joined), *filed[place + 1 :]))
        why = "It names another patient than the subject that it is filed under."
        if any(not full_name(subject) and not are_alike(subject.id, patient.id) for subject in filed):
            why = (
                "It gives its patient another id than the subject's, who has no name to compare: "
                "give the name and birth date too, or no subject."
            )
        return _held([*filed, known, patient], "other_patient", why)

    def _as_enrolled(self, subject: Subject) -> Subject:
        """Completes the subject from their record, if they have one. It raises if the two disagree."""
        if not any(self._context.reaches_id(each) for each in (subject.id, *subject.identifiers)):
            return subject
        record = identify(self._context, subject)
        if record and has_no_number(subject):
            subject = replace(subject, id=record.identity.id)
        return completed(record.identity, subject) if record else subject

    def _several(self, patients: Sequence[Subject]) -> Attributed:
        return Attributed(self._with_holders(patients), SEVERAL_PATIENTS)

    def _with_holders(self, patients: Sequence[Subject]) -> tuple[Subject, ...]:
        """Adds the subjects that they may be enrolled as, so that erasing any of them reaches it."""
        found: list[Subject | None] = [*patients]
        for patient in patients:
            found += [self._holder(each) for each in (patient.id, *patient.identifiers)]
            found += self._namesakes(patient)
        return tuple(dict.fromkeys(filter(None, found)))

    def _is_someone_else(self, folder: str, claimed: Sequence[Subject]) -> bool:
        if fold(folder) in _numbers([*claimed, *filter(None, (self._holder(each.id) for each in claimed))]):
            return False
        return any(are_alike(folder, subject.id) for subject in claimed) or bool(self._holder(folder))

    def _namesakes(self, patient: Subject) -> list[Subject]:
        if not (patient.birth_date and patient.family_name):
            return []
        namesakes = self._named(folded_words(f"{patient.family_name} {patient.birth_name or ''}"))
        return [one for one in namesakes if all(fields_agree(one, patient)) and is_same(one, patient)]

    def _called(self, name: Sequence[str]) -> list[Subject]:
        return [
            one for one in self._named(name) if one.given_name and one.family_name and is_named_in(one, name)
        ]

    def _named(self, words: Sequence[str]) -> list[Subject]:
        records = filter(self._context.reaches, self._context.store.records_named(words))
        return [record.subject for record in records if record.subject]

    def _holder(self, identifier: str) -> Subject | None:
        """Returns who has this identifier. An erased subject's raises, and an ambiguous one is nobody's."""
        try:
            in_reach = self._context.reaches_id(identifier)
            return enrolled_identity(self._context, identifier) if in_reach else None
        except ErasedSubjectError:
            raise
        except SubjectError:
            return None


def _numbers(subjects: Sequence[Subject]) -> set[str]:
    return {fold(each.number) for subject in subjects for each in identifiers_of(subject)}


def _names_a_stranger(heading: Heading, filed: Sequence[Subject]) -> bool:
    return any(all(is_a_strangers_name(name, subject) for subject in filed) for name in heading.names)


def _held(candidates: Sequence[Subject], code: str, why: str) -> Attributed:
    return Attributed(tuple(dict.fromkeys(candidates)), Cause(code, f"{why} {_SAY_WHOSE}"))


def _distinct(declared: Sequence[Subject]) -> list[Subject]:
    """Lists the people, each with all that the header and the embedded files say of them."""
    people: list[Subject] = []
    for subject in sorted(dict.fromkeys(declared), key=has_no_number):
        for place, person in enumerate(people[:10]):
            if is_same(person, subject) and not has_another_ins(person, subject):
                people[place] = completed(
                    person, replace(subject, id=person.id) if has_no_number(subject) else subject
                )
                break
        else:
            people.append(subject)
    return people
