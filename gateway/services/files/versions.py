"""What the store remembers of a file: keyed marks on its parts, which are erased with them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from importlib.metadata import version
from io import BufferedReader
from typing import cast

from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.identity import TRAITS_PREFIX
from paravent.connectors.sources.listing import FileEntry, folders_listing
from paravent.connectors.sources.source import Source
from paravent.names import identifiers
from paravent.services.context import Context
from paravent.services.ingest.admission import source_mark
from paravent.store import Record
from paravent.subject import Subject, every_id


def content_mark(source: Source) -> str:
    with source.open() as stream:
        return f"content {hashlib.file_digest(cast(BufferedReader, stream), 'sha256').hexdigest()}"


def folder_mark(folder: str) -> str:
    return f"under {source_mark(folder)}"


def folder_marks(origin: str) -> tuple[str, ...]:
    """Marks a file with each folder above it, so that synchronising any of them finds it once it is gone."""
    return tuple(map(folder_mark, folders_listing(origin)))


class FileMarks:
    """Marks every part with its file's version and its number of parts, so a finished file is skipped."""

    def __init__(self, context: Context, entry: FileEntry, options: object) -> None:
        self._store, self._origin = context.store, entry.source.origin
        self._content = content_mark(entry.source)
        method = [version("paravent"), context.policy.hash, context.models.pseudonymiser.detector.method]
        place: list[object] = [
            entry.source.origin,
            entry.source.name,
            entry.folders,
            entry.needs_review,
            options,
        ]
        place += filter(None, (entry.units, *(one.units for one in entry.subjects)))
        told = json.dumps([self._content, method, place, [_identity(one) for one in entry.subjects]])
        self._version = "version " + hashlib.sha256(told.encode()).hexdigest()

    def of(self, subjects: Sequence[Subject], copies: int) -> tuple[str, ...]:
        owners: Sequence[Subject | None] = subjects or [None]
        whole = (f"{self._version} {copies} {_identity(subject)}" for subject in owners)
        return self._content, self._version, *whole

    def finished(self) -> list[tuple[Record, str]]:
        """Returns its parts, if all are indexed under the identities that their subjects have now."""
        parts = list(self._store.marked(self._version))
        for record in {record for record, _ in parts}:
            # Without an identity, it was released from review or is about nobody.
            marks = (f"{self._version} {len(parts)} {_identity(each)}" for each in (record.subject, None))
            if not any(next(self._store.marked(mark), None) for mark in marks):
                return []
        is_whole = all(not record.is_held(part) and record.is_intact(part) for record, part in parts)
        return parts if is_whole else []

    def has_earlier_version(self, subjects: Iterable[Subject]) -> bool:
        """Tells whether one of these subjects has other bytes indexed under this file's name."""
        ids = {subject.id for subject in subjects}
        earlier = set(self._store.marked(source_mark(self._origin), ids))
        return any(
            record.subject and record.subject.id in ids and not record.is_held(part)
            for record, part in (earlier - set(self._store.marked(self._content, ids)) if earlier else ())
        )

    def other_holders(self, subjects: Sequence[Subject]) -> list[Record]:
        """Finds those who have the very same bytes."""
        holders = {record for record, _ in self._store.marked(self._content)}
        ids = {subject.id for subject in subjects}
        return [record for record in holders if record.subject and ids.isdisjoint(every_id(record.subject))]


def _identity(subject: Subject | None) -> str:
    return json.dumps(subject and [item.value for item in identifiers(subject)])


def earlier_parts(
    context: Context,
    entry: FileEntry,
    origin: str,
    current: Collection[str],
    subjects: Collection[str],
    reference: bool,
) -> tuple[list[tuple[Record, str]], int]:
    """Finds what earlier files of this path left and this one has not: those to remove, and how many stay.

    One path is often used again for another patient's file or for the next export, so only a file's own
    earlier version goes unasked.
    """
    exported = list(context.store.marked(source_mark(origin, of_export=True)))
    is_export = any(part in current for _, part in exported)
    superseded, uncertain = [], exported
    is_subjects_upload = isinstance(entry.source.content, bytes) and not (reference or is_export)
    for record, part in context.store.marked(source_mark(origin), subjects if is_subjects_upload else None):
        if record.is_unassigned:
            is_own = not isinstance(entry.source.content, bytes)  # Two people's uploads may have one name.
        else:
            is_own = reference
            if record.subject:
                is_own = not is_export and any(each in subjects for each in every_id(record.subject))
        if is_own:
            superseded.append((record, part))
        elif is_export and record.subject:
            uncertain.append((record, part))

    def stale(parts: Sequence[tuple[Record, str]]) -> list[tuple[Record, str]]:
        return [(record, part) for record, part in parts if part not in current and context.reaches(record)]

    if entry.replaces:
        superseded, uncertain = superseded + uncertain, []
    return stale(superseded), len(stale(uncertain))


def national_marks(unit: Sequence[SourceDocument], subjects: Sequence[Subject]) -> tuple[str, ...]:
    """Marks a header's NIR, which is never an id but tells apart namesakes born on one day."""
    patient, known = next(iter(unit[0].subjects), None), unit[0].known
    nir = next((item.value for item in known if item.entity == "FR_NIR"), None)
    if not (nir and patient and patient.id.startswith(TRAITS_PREFIX) and len(subjects) == 1):
        return ()
    return f"nir {subjects[0].id}", f"nir {subjects[0].id} {nir.replace(' ', '')[:13]}"


def has_a_namesake(context: Context, unit: Sequence[SourceDocument], subjects: Sequence[Subject]) -> bool:
    seen = [next(context.store.marked(mark), None) is not None for mark in national_marks(unit, subjects)]
    return seen == [True, False]
