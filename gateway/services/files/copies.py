"""Pseudonymising files without a store. Aliases are shared across one run's files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from paravent.anonymizer import Result, passing_scope
from paravent.connectors.disk import replacing
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Edit
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.loader import SEVERAL_PATIENTS, SourceLoader, joined
from paravent.connectors.sources.office.docx import DocxLoader
from paravent.connectors.sources.office.docx_copy import copy_docx
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.copy import BATCH_CHARACTERS, copy_table
from paravent.connectors.sources.tables.rows import Columns, RowLoader, TableLoader
from paravent.connectors.sources.text.mail import MailboxLoader
from paravent.errors import BlockedError, InputError
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text
from paravent.names import identifiers
from paravent.policies.schema import Policy
from paravent.pseudonymiser import Draft, Pseudonymiser
from paravent.report import document_report
from paravent.services.ingest.metadata import with_fields
from paravent.settings import Settings
from paravent.subject import Subject

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_OTHER_FORMATS = (
    ".docx",
    ".doc",
    ".odt",
    ".pdf",
    ".rtf",
    ".xls",
    ".ods",
    ".msg",
    ".png",
    ".jpg",
    *_TABLE_SUFFIXES,
)


class FileAnonymizer:
    def __init__(self, policy: Policy, settings: Settings, subject: Subject | None, columns: Columns) -> None:
        self._policy, self._settings, self._columns = policy, settings, columns
        self._scope = passing_scope(subject)

    @cached_property
    def _pseudonymiser(self) -> Pseudonymiser:
        return Pseudonymiser(self._policy, self._settings)

    def loader(self, source: Source) -> SourceLoader:
        return loader_for(source, self._columns)

    def result(self, loader: SourceLoader) -> Result:
        """Pseudonymises the whole file as one text. Findings' offsets are in the text as it was read."""
        draft = self._settle(joined(_readable(loader)), isinstance(loader, RowLoader))
        return Result(draft.text, list(draft.findings), document_report(draft, self._pseudonymiser))

    def text(self, loader: SourceLoader) -> Iterator[str]:
        """Yields the text, a table's in pieces, so that its length does not matter."""
        if not isinstance(loader, RowLoader):
            yield self.result(loader).text
            return
        for _ in loader.lazy_load():
            pass  # A fault on the last row must show before the first is printed.
        for rank, rows in enumerate(_batches(loader.lazy_load())):
            yield ("\n" if rank else "") + self._settle(joined(rows), rows=True).text

    def suffix(self, loader: SourceLoader) -> str:
        """Gives the suffix of the copy that keeps most of this file's form."""
        if isinstance(loader, TableLoader):
            return ".xlsx" if loader.source.suffix in (".xlsm", ".xls", ".ods") else loader.source.suffix
        return ".docx" if isinstance(loader, DocxLoader) else ".txt"

    def write(self, loader: SourceLoader, path: Path) -> None:
        suffix = path.suffix.lower()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as output:
            if isinstance(loader, TableLoader) and suffix in _TABLE_SUFFIXES:
                rewrite = partial(self._edits, rows=True)
                loader.notes += copy_table(loader.source, output, suffix, self._columns, rewrite)
            elif isinstance(loader, DocxLoader) and suffix == ".docx":
                loader.notes += copy_docx(loader.source, output, self._edits)
            elif suffix in _OTHER_FORMATS:
                raise InputError(
                    f"It cannot be written as {suffix}. Give --out a {self.suffix(loader)} file."
                )
            else:
                for piece in self.text(loader):
                    output.write(piece.encode(errors="replace"))

    def _settle(self, document: SourceDocument, rows: bool) -> Draft:
        text, pseudonymiser = document.page_content, self._pseudonymiser
        require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
        declared = [*document.known, *(item for person in document.subjects for item in identifiers(person))]
        # A table's rows are many people's, so one row's values say nothing of the next.
        scope = replace(self._scope, declared=declared, declared_only=rows)
        # The alias table has room for one subject, so a header's patient only guides detection.
        patient = scope.subject or next(iter(document.subjects), None)
        findings = pseudonymiser.find(text, replace(scope, subject=patient))
        return pseudonymiser.settle(text, with_fields(pseudonymiser, findings, document.fields, text), scope)

    def _edits(self, document: SourceDocument, rows: bool = False) -> list[Edit]:
        return self._settle(document, rows).edits()


def _readable(loader: SourceLoader) -> Iterator[SourceDocument]:
    """Yields the parts that were read properly. Whose they are does not matter here."""
    is_empty = True
    for part in loader.lazy_load():
        if (
            not part.needs_review
            or part.needs_review.code == SEVERAL_PATIENTS.code
            or isinstance(loader, RowLoader)
        ):
            is_empty = False
            yield part
        elif isinstance(loader, MailboxLoader):
            loader.notes.append(f"{part.needs_review} It is left out.")
        else:
            raise BlockedError(f"Blocked: {part.needs_review}", code=part.needs_review.code)
    if is_empty:
        raise BlockedError(f"Blocked: no message could be read. {loader.notes[0]}")


def _batches(rows: Iterable[SourceDocument]) -> Iterator[list[SourceDocument]]:
    batch, characters = [], 0
    for row in rows:
        batch.append(row)
        characters += len(row.page_content)
        if characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
