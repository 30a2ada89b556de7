"""Whose a file is. In the wrong subject's record it would escape erasure, so any disagreement holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.identity import is_nir
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.loader import SEVERAL_PATIENTS
from paravent.errors import InputError
from paravent.names import full_name
from paravent.normalise import fold, folded_words
from paravent.services.context import Context
from paravent.services.files.clues import Heading, folder_identity, folder_subject, is_named_in
from paravent.services.files.versions import FileMarks, has_a_namesake
from paravent.services.ingest.admission import source_mark
from paravent.services.subjects.enrolment import enrolled_identity
from paravent.services.subjects.matching import (
    are_alike,
    completed,
    fields_agree,
    has_no_number,
    is_another_person,
    is_compatible,
    is_same,
)
from paravent.store import updated
from paravent.subject import Subject

NO_SUBJECT = Cause(
    "no_subject",
    "It has no subject. Say whose it is, or ingest it as a reference document if it is about nobody.",
)
_SAY_WHOSE = "Correct it and ingest again, or say whose it is with `paravent review`."


@dataclass(frozen=True, repr=False)
class Attributed:
    subjects: tuple[Subject, ...]  # If it needs review, whose it might be.
    needs_review: Cause | None = None


class Attribution:
    def __init__(self, context: Context) -> None:
        self._context = context

    def settle(
        self, claimed: Sequence[Subject], folder: Subject | None, declared: Sequence[Subject], text: str
    ) -> Attributed:
        """Weighs what a flag or a manifest `claimed`, the folder, and what the file itself `declared`."""
        if folder and claimed and self._is_someone_else(folder.id, claimed):
            return _held(
                [*claimed, folder],
                "subject_disputed",
                "Its folder is named for another subject than the one given.",
            )
        by_folder = [folder] if folder and not claimed and not is_nir(folder.id) else []
        for subject in (*claimed, *by_folder):
            self._context.caller.require("ingest", subject.id)
            stored = self._stored(subject.id)
            if stored and is_another_person(stored, subject):
                return _held(
                    [stored, subject],
                    "identity_differs",
                    "The subject's id is enrolled under another name or birth date.",
                )
        filed = [updated(self._stored(subject.id) or subject, subject) for subject in claimed]
        filed += (completed(self._stored(subject.id) or subject, subject) for subject in by_folder)
        patients = _distinct(declared)
        if len(patients) > 1:
            return self._several([*filed, *patients])
        if patients:
            return self._with_header(filed, patients[0])
        return self._with_text(filed, Heading(text)) if filed else Attributed((), NO_SUBJECT)

    def _with_header(self, filed: list[Subject], patient: Subject) -> Attributed:
        enrolled = self._enrolled_as(patient)
        candidates = [*filed, *enrolled, patient]
        if any(one.id == patient.id and not is_compatible(one, patient) for one in enrolled):
            return _held(
                candidates,
                "identity_differs",
                "Its patient's id is enrolled under another name or birth date.",
            )
        if not filed:
            if len(enrolled) > 1:
                return _held(
                    candidates, "namesakes", "Several subjects have its patient's name and birth date."
                )
            return Attributed((completed(enrolled[0], patient) if enrolled else patient,))
        for place, subject in enumerate(filed):
            is_unopposed = has_no_number(patient) and not enrolled and is_compatible(subject, patient)
            if is_same(subject, patient) or is_unopposed:
                return Attributed((*filed[:place], completed(subject, patient), *filed[place + 1 :]))
        if any(not full_name(subject) and not are_alike(subject.id, patient.id) for subject in filed):
            return _held(
                candidates,
                "other_patient",
                "It gives its patient another id than the subject's, who has no name to compare: "
                "give the name and birth date too, or no subject.",
            )
        return _held(
            candidates, "other_patient", "It names another patient than the subject that it is filed under."
        )

    def _with_text(self, filed: list[Subject], heading: Heading) -> Attributed:
        if len(heading.numbers) > len(filed):
            return self._several([*filed, *map(Subject, sorted(heading.numbers)[:100])])
        if any(map(heading.mentions, filed)):
            return Attributed(tuple(filed))
        others = [Subject(n) for n in heading.numbers if any(are_alike(n, subject.id) for subject in filed)]
        for day, words in heading.births.items():
            others += (one for one in self._named(words) if one.birth_date == day and is_named_in(one, words))
        if others or (heading.births and all(one.birth_date and one.family_name for one in filed)):
            return _held(
                [*filed, *others], "other_patient", "Its text names another patient, and not its subject."
            )
        return Attributed(tuple(filed))

    def _several(self, patients: Sequence[Subject]) -> Attributed:
        """Holds it under the ids that they are enrolled with too, so that erasing any of them reaches it."""
        enrolled = [subject for patient in patients for subject in self._enrolled_as(patient)]
        return Attributed(tuple(dict.fromkeys([*patients, *enrolled])), SEVERAL_PATIENTS)

    def _is_someone_else(self, folder: str, claimed: Sequence[Subject]) -> bool:
        if any(fold(folder) == fold(subject.id) for subject in claimed):
            return False
        return any(are_alike(folder, subject.id) for subject in claimed) or bool(self._stored(folder))

    def _enrolled_as(self, patient: Subject) -> list[Subject]:
        if stored := self._stored(patient.id):
            return [stored]
        if not (patient.birth_date and patient.family_name):
            return []
        namesakes = self._named(folded_words(patient.family_name))
        return [one for one in namesakes if all(fields_agree(one, patient)) and is_same(one, patient)]

    def _named(self, words: Sequence[str]) -> list[Subject]:
        subjects = (record.subject for record in self._context.store.records_named(words))
        return [subject for subject in subjects if subject and self._context.caller.reaches(subject.id)]

    def _stored(self, subject_id: str) -> Subject | None:
        in_reach = self._context.caller.reaches(subject_id)
        return enrolled_identity(self._context, subject_id) if in_reach else None


def _held(candidates: Sequence[Subject], code: str, why: str) -> Attributed:
    return Attributed(tuple(dict.fromkeys(candidates)), Cause(code, f"{why} {_SAY_WHOSE}"))


def _distinct(declared: Sequence[Subject]) -> list[Subject]:
    people: list[Subject] = []
    for subject in sorted(dict.fromkeys(declared), key=has_no_number):
        if not any(is_same(person, subject) for person in people[:10]):
            people.append(subject)
    return people


_NAMESAKE = Cause(
    "namesakes", "A subject has its patient's name and birth date, but another NIR. Give its subject's id."
)
_HELD_ELSEWHERE = Cause(
    "in_another_record",
    "The same file is in another subject's record. If it is misfiled, erase it there; "
    "if it is shared, give both subjects.",
)


class FileOwner:
    """Says whose each unit is. A unit is a whole file, a row, or a message with its attachments."""

    def __init__(self, context: Context, entry: FileEntry, reference: bool, by_folder: bool) -> None:
        self._context, self._entry, self._reference, self._by_folder = context, entry, reference, by_folder
        self._attribution = Attribution(context)

    def of(self, unit: Sequence[SourceDocument]) -> Attributed:
        entry, declared = self._entry, [subject for part in unit for subject in part.subjects]
        if self._reference:
            if declared:
                raise InputError(
                    "It names a patient, so it is no reference document. Ingest it under its subject."
                )
            return Attributed(())
        text = "\n".join(part.page_content for part in unit)
        name = folder_subject(entry.folders, text, self._by_folder)
        folder = folder_identity(name, self._by_folder) if name else None
        whose = self._attribution.settle(entry.subjects, folder, declared, text)
        if not whose.needs_review and has_a_namesake(self._context, unit, whose.subjects):
            return Attributed(whose.subjects, _NAMESAKE)
        return replace(whose, needs_review=entry.needs_review) if entry.needs_review else whose

    def unless_held_elsewhere(
        self, unit: Sequence[SourceDocument], whose: Attributed, marks: FileMarks
    ) -> Attributed:
        """Holds a letter that another subject has too. A leaflet may well be in every patient's folder."""
        holders = marks.other_holders(whose.subjects)
        if not holders:
            return whose
        heading = Heading("\n".join(part.page_content for part in unit))
        same_path = {
            record for record, _ in self._context.store.marked(source_mark(self._entry.source.origin))
        }
        others = [
            record.subject
            for record in holders
            if record.subject
            and (heading.births or heading.numbers or heading.mentions(record.subject) or record in same_path)
        ]
        return Attributed((*whose.subjects, *others), _HELD_ELSEWHERE) if others else whose
