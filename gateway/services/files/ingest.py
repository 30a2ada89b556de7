"""Ingesting files and queries: read, say whose each part is, ingest, then clear out the earlier version."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path

from langchain_core.documents import Document

from paravent.cause import Cause, Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.health.fhir import FhirLoader
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader, joined
from paravent.connectors.sources.manifest import read_manifest
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns, RowLoader
from paravent.connectors.sources.tables.sql import SqlLoader
from paravent.deadline import checkpoint
from paravent.errors import (
    BlockedError,
    ErasedSubjectError,
    InputError,
    IntegrityError,
    ParaventError,
    PermissionDeniedError,
    SubjectError,
)
from paravent.limits import MAX_DOCUMENT_CHARACTERS
from paravent.names import full_name, identifiers
from paravent.services.context import Context, require_whole_store
from paravent.services.files.owner import FileOwner
from paravent.services.files.versions import (
    FileMarks,
    content_mark,
    earlier_parts,
    folder_marks,
    national_marks,
)
from paravent.services.ingest.admission import Filed, row_digest
from paravent.services.ingest.attribution import Attributed
from paravent.services.ingest.outcome import FileResult, Outcome
from paravent.services.ingest.pipeline import ingest_documents
from paravent.services.ingest.stale import StaleParts
from paravent.services.subjects.enrolment import enrol, enrolled_identity, identify
from paravent.services.subjects.matching import married_names
from paravent.subject import Subject, in_units, unit_names

_NAMELESS_RECORD = Note(
    "record_nameless",
    "No subject had this id, so a record was made, with no name to check its documents against. If the id is "
    "mistyped, erase that record; otherwise give the name and birth date.",
)
_ROWS_AT_ONCE = 256
_MAX_FILE_CHARACTERS = 4 * MAX_DOCUMENT_CHARACTERS
_SETTLED = {"known", "subjects", "needs_review"}
_REFUSALS = (InputError, BlockedError, SubjectError, PermissionDeniedError, IntegrityError)


def ingest_manifest(context: Context, manifest: Path) -> Iterator[FileResult]:
    return ingest_files(context, read_manifest(manifest))


def ingest_files(
    context: Context,
    entries: Iterable[FileEntry],
    *,
    reference: bool = False,
    by_folder: bool = False,
    columns: Columns | None = None,
    beside: Sequence[Source] = (),
    on_part: Callable[[], object] = lambda: None,
    on_file: Callable[[FileResult], object] = lambda _: None,
) -> Iterator[FileResult]:
    """Yields one result for each file, once it is on disk. A bad file is rejected and the rest go on.

    `beside` are the files of one upload, which may refer to each other. `on_file` gets each result as it
    begins to be counted."""
    context.caller.require("ingest")
    for entry in entries:
        intake = _Intake(context, entry, reference, by_folder, on_part)
        on_file(intake.result)
        try:
            checkpoint()
            if entry.fault:
                raise InputError(entry.fault, code=entry.fault.code)
            for subject in entry.subjects:
                context.require_reach(subject)
            is_nameless = _creates_nameless_record(context, entry.subjects)
            loader = loader_for(entry.source, columns)
            if isinstance(loader, FhirLoader):
                loader.beside = beside
            if isinstance(entry.source.content, Path):
                intake.marks += folder_marks(entry.source.origin)
            if isinstance(loader, RowLoader):
                intake.marks += (content_mark(entry.source),)
                intake.rows(loader, entry.source.origin)
            else:
                intake.file(loader)
            if is_nameless and _has_nameless_record(context, entry.subjects):
                intake.result.notes.append(_NAMELESS_RECORD)
        except _REFUSALS as error:
            intake.refuse(error)
        yield intake.result


def ingest_query(
    context: Context,
    loader: SqlLoader,
    subjects: tuple[Subject, ...] = (),
    *,
    reference: bool = False,
    replaces: bool = False,
    units: tuple[str, ...] = (),
    on_part: Callable[[], object] = lambda: None,
) -> FileResult:
    context.caller.require("ingest")
    entry = FileEntry(Source("query", Path()), subjects, replaces=replaces, units=units)
    intake = _Intake(context, entry, reference, False, on_part)
    try:
        intake.rows(loader, loader.origin)
    except _REFUSALS as error:
        intake.refuse(error)
    return intake.result


class ExportKeys:
    """Identifies an export's rows or messages by their content, so that a new one never takes the place of
    an old one: tomorrow's export often has the same name."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def of(self, part: SourceDocument, whose: Attributed) -> str:
        # Two rows that read the same and say of nobody whose they are may be two people's.
        owner = part.metadata.get("row") if whose.needs_review else [subject.id for subject in whose.subjects]
        digest = row_digest(owner, part.page_content)
        self._seen[digest] += 1
        return f"{digest} {self._seen[digest]}"


class _Intake:
    """Takes one file in."""

    def __init__(
        self,
        context: Context,
        entry: FileEntry,
        reference: bool,
        by_folder: bool,
        on_part: Callable[[], object],
    ) -> None:
        self._context, self._entry, self._reference, self._by_folder = context, entry, reference, by_folder
        self._on_part = on_part
        self._owner = FileOwner(context, entry, reference, by_folder)
        self._current: set[str] = set()
        self._stale = StaleParts()
        self.result = FileResult(entry.source.name)
        self.marks: tuple[str, ...] = ()  # For every part.

    def refuse(self, error: ParaventError) -> None:
        self.result.count(Outcome.rejection(0, error))

    def file(self, loader: SourceLoader) -> None:
        """Reads a file to its end, and only then stores it."""
        marks = FileMarks(self._context, self._entry, [self._reference, self._by_folder])
        if finished := marks.finished():
            for record, part in finished:
                self._count(Outcome(0, "unchanged", part), [record.subject] if record.subject else [])
            self._remove_stale(self._entry.source.origin)
            return
        units = [list(unit) for _, unit in groupby(self._read(loader), lambda part: part.metadata.get("row"))]
        self.result.notes += loader.notes
        self.result.total_parts = sum(map(len, units))
        settled = list(self._settled(units, marks if len(units) == 1 else None))
        copies = sum(
            len(unit) * (1 if whose.needs_review else len(whose.subjects) or 1) for unit, whose in settled
        )
        copies += self.result.parts["rejected"]
        is_export = len(units) > 1 and any(part.subjects for unit in units for part in unit)
        keys = ExportKeys() if is_export else None
        if any(part.retired or part.revises for unit in units for part in unit):
            copies = 0  # It never counts as finished: what it asks for is done after it is stored.
        replaces = not is_export and marks.has_earlier_version(
            each for _, whose in settled for each in whose.subjects
        )
        self._store(
            [
                _filed(
                    part,
                    whose,
                    keys,
                    (
                        *marks.of(() if whose.needs_review else whose.subjects, copies),
                        *national_marks(unit, () if whose.needs_review else whose.subjects),
                    ),
                )
                for unit, whose in settled
                for part in unit
            ]
        )
        if replaces and self.result.parts["indexed"]:
            self.result.notes.append(
                Note("file_replaced", "It replaces this subject's earlier file of the same name.")
            )
        self._remove_stale(self._entry.source.origin)

    def rows(self, loader: RowLoader | SqlLoader, origin: str) -> None:
        """Reads a table twice, without holding it in memory: first to find any fault, then to store."""
        has_subjects, births = False, set[str]()
        for row in loader.lazy_load():
            checkpoint()
            self.result.read_parts += 1
            has_subjects = has_subjects or bool(row.subjects or row.needs_review)
            if len(births) < 2:
                births |= {item.value for item in row.known if item.entity == "BIRTH_DATE"}
        whose = None if has_subjects else self._owner.of([SourceDocument(page_content="")])
        if whose and len(births) > max(len(whose.subjects), 1):
            whose = replace(whose, needs_review=SEVERAL_PATIENTS)
        if whose and whose.needs_review:  # One thing to review, not one for each row.
            table = joined(loader.lazy_load())
            table.origin, table.metadata = origin, {"source": self._entry.source.name}
            remedy = " For a table, say which column holds the subject's id."
            self._store(
                [
                    _filed(
                        table,
                        replace(
                            whose, needs_review=Cause(whose.needs_review.code, whose.needs_review + remedy)
                        ),
                    )
                ]
            )
        else:
            self.result.total_parts = self.result.read_parts
            rows, keys = loader.lazy_load(), ExportKeys() if has_subjects else None
            while units := [[row] for row in islice(rows, _ROWS_AT_ONCE)]:
                settled = [(unit, whose) for unit in units] if whose else self._settled(units, None)
                self._store([_filed(row, owner, keys) for [row], owner in settled])
        self.result.notes += loader.notes if isinstance(loader, RowLoader) else ()
        self._remove_stale(origin)

    def _read(self, loader: SourceLoader) -> Iterator[SourceDocument]:
        characters = 0
        for part in loader.lazy_load():
            checkpoint()
            self.result.read_parts += 1
            characters += len(part.page_content)
            if characters > _MAX_FILE_CHARACTERS or len(part.page_content) > MAX_DOCUMENT_CHARACTERS:
                limit = _MAX_FILE_CHARACTERS if characters > _MAX_FILE_CHARACTERS else MAX_DOCUMENT_CHARACTERS
                raise InputError(f"It has more than the limit of {limit:,} characters of text. Split it.")
            self._on_part()
            yield part

    def _settled(
        self, units: Iterable[list[SourceDocument]], marks: FileMarks | None
    ) -> Iterator[tuple[list[SourceDocument], Attributed]]:
        """Says whose each unit is. An erased subject's rows are refused, and the others go on."""
        for unit in units:
            checkpoint()
            try:
                whose = self._owner.of(unit)
            except (ErasedSubjectError, PermissionDeniedError, IntegrityError) as error:
                self.result.count(Outcome.rejection(0, error), _place(unit[0]))
                continue
            if marks and whose.subjects and not whose.needs_review:
                whose = self._owner.unless_held_elsewhere(unit, whose, marks)
            yield unit, whose

    def _store(self, parts: Sequence[Filed]) -> None:
        for part in parts:
            part.marks += self.marks
            part.known += tuple(married_names(part.subjects, self._entry.subjects))
        for outcome in ingest_documents(self._context, parts, reference=self._reference, stale=self._stale):
            part = parts[outcome.position]
            subjects = () if part.is_unassigned else part.subjects
            self._count(outcome, [self._as_stored(each) for each in subjects], _place(part))

    def _as_stored(self, subject: Subject) -> Subject:
        """Returns the subject under their record's id, which may be another of their numbers."""
        if subject.identifiers:
            with suppress(SubjectError, PermissionDeniedError, InputError, IntegrityError):
                if record := identify(self._context, subject):
                    return record.identity
        return subject

    def _count(self, outcome: Outcome, subjects: Sequence[Subject], place: str = "") -> None:
        self.result.count(outcome, place)
        self._current.add(outcome.id or "")
        self._on_part()
        for subject in subjects:
            self.result.belongs_to(subject.id)

    def _remove_stale(self, origin: str) -> None:
        context, subjects = self._context, self.result.subjects
        parts, kept = earlier_parts(context, self._entry, origin, self._current, subjects, self._reference)
        self._stale.remove(context, parts)
        self.result.replaced(self._stale, kept)


def _filed(
    part: SourceDocument, whose: Attributed, keys: ExportKeys | None = None, marks: tuple[str, ...] = ()
) -> Filed:
    fields = {name: getattr(part, name) for name in SourceDocument.model_fields.keys() - _SETTLED}
    known = (*part.known, *(item for subject in part.subjects for item in identifiers(subject)))
    needs_review, is_unassigned = whose.with_part(part.needs_review)
    return Filed(
        **fields,
        known=known,
        subjects=whose.subjects,
        needs_review=needs_review,
        marks=marks,
        export_key=keys.of(part, whose) if keys else None,
        is_unassigned=is_unassigned,
        declared=part.subjects,
    )


def _creates_nameless_record(context: Context, subjects: Sequence[Subject]) -> bool:
    return any(not full_name(each) and not enrolled_identity(context, each.id) for each in subjects)


def _has_nameless_record(context: Context, subjects: Sequence[Subject]) -> bool:
    stored = (enrolled_identity(context, each.id) for each in subjects)
    return any(each and not full_name(each) for each in stored)


def _place(part: SourceDocument) -> str:
    return next(
        (f"{key.title()} {part.metadata[key]}" for key in ("row", "page") if key in part.metadata), ""
    )


class Batch:
    """Pins the subjects' records on admission, so a batch that waited revives nobody erased since."""

    def __init__(
        self, context: Context, subjects: Sequence[Subject], *, reference: bool, units: Sequence[str] = ()
    ) -> None:
        self._units = unit_names(units)
        subjects = in_units(subjects, self._units)
        if not subjects:
            require_whole_store(context.caller, "ingest")
        for subject in subjects:
            context.caller.require("ingest")
            context.require_reach(subject)
        if reference and subjects:
            raise InputError("The reference collection is about nobody. Give no subject.")
        self._context, self._subjects, self._reference = context, subjects, reference
        self._is_nameless = _creates_nameless_record(context, subjects)
        self._records = [enrol(context, subject) for subject in subjects]
        self.stale = StaleParts()
        self.current: FileResult | None = None  # That of the file under way, as far as it has come.

    def documents(self, documents: Iterable[Document]) -> Iterator[Outcome]:
        self._ensure_live()
        yield from ingest_documents(
            self._context, documents, self._subjects, reference=self._reference, stale=self.stale
        )

    def files(self, entries: Iterable[FileEntry]) -> Iterator[FileResult]:
        entries = [replace(entry, units=self._units) for entry in entries]
        beside = [entry.source for entry in entries]
        for entry in entries:
            self._ensure_live()
            for result in ingest_files(
                self._context, [entry], reference=self._reference, beside=beside, on_file=self._begin
            ):
                self.current = None
                result.notes += self.notes()
                self.stale.removed += result.removed
                yield result

    def notes(self) -> list[Note]:
        """Returns what to say with each result."""
        is_nameless = self._is_nameless and _has_nameless_record(self._context, self._subjects)
        return [_NAMELESS_RECORD] if is_nameless else []

    def _begin(self, result: FileResult) -> None:
        self.current = result

    def _ensure_live(self) -> None:
        for record in self._records:
            record.ensure_live()
