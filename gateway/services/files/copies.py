"""Pseudonymises files as text, or as copies that keep their form. One run's files share their aliases."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import IO, Any

from paravent.anonymizer import Result, passing_scope
from paravent.cause import Note
from paravent.connectors.document import SourceDocument
from paravent.connectors.sources.form import Edit, JoinedDocument
from paravent.connectors.sources.formats import loader_for
from paravent.connectors.sources.limits import MAX_COPIED_PAGES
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
from paravent.normalise import folded_words
from paravent.policies.schema import Policy
from paravent.pseudonymiser import Draft, Pseudonymiser
from paravent.report import document_report
from paravent.services.files.calendars import Calendars
from paravent.services.ingest.metadata import with_fields
from paravent.settings import Settings
from paravent.subject import Subject

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx")
_OTHER_FORMATS = (*".docx .doc .odt .pdf .rtf .xls .ods .msg .png .jpg".split(), *_TABLE_SUFFIXES)  # noqa: SIM905
_SHORTEST_VALUE = 4  # OCR makes shorter ones out of anything.


class FileAnonymizer:
    """Holds what one run's files share. `subject` is whose they all are, if that is known."""

    def __init__(
        self,
        policy: Policy,
        settings: Settings,
        subject: Subject | None,
        columns: Columns,
        pseudonymiser: Pseudonymiser | None = None,
    ) -> None:
        self.policy, self.columns = policy, columns
        self.scope, self.calendars = passing_scope(subject), Calendars(policy)
        self.pseudonymiser: Callable[[], Pseudonymiser] = cache(
            lambda: pseudonymiser or Pseudonymiser(policy, settings)
        )

    def open(self, source: Source, subjects: Sequence[Subject] = ()) -> "FileCopy":
        """Takes a file, and those whose it is by its manifest or by the store."""
        return FileCopy(self, loader_for(source, self.columns), subjects)


class FileCopy:
    """Pseudonymises one file, and counts what it hid."""

    def __init__(self, run: FileAnonymizer, loader: SourceLoader, subjects: Sequence[Subject] = ()) -> None:
        self.loader, self._run = loader, run
        self._given = [*subjects, *filter(None, [run.scope.subject])]
        self.subjects = {subject.id: subject for subject in reversed(self._given)}  # And those that it names.
        self.origins: set[int] = set()
        self.report: dict[str, Any] = {}
        self.read = ""  # The last text that was rewritten.
        self._draft: Draft | None = None

    @property
    def has_pages(self) -> bool:
        return self.loader.kind in ("a PDF", "an image")

    def suffix(self, as_pdf: bool = False) -> str:
        """Gives the suffix of the copy that keeps most of this file's form. A PDF is made on request."""
        loader = self.loader
        if isinstance(loader, TableLoader):
            return loader.source.suffix if loader.source.suffix in _TABLE_SUFFIXES else ".xlsx"
        return ".docx" if isinstance(loader, DocxLoader) else ".pdf" if as_pdf and self.has_pages else ".txt"

    def result(self) -> Result:
        """Pseudonymises the whole file as one text. Findings' offsets are in `read`."""
        self._settle(joined(_readable(self.loader)))
        return self.last_result()

    def last_result(self) -> Result:
        assert self._draft
        return Result(self._draft.text, list(self._draft.findings), self.report)

    def text(self) -> Iterator[str]:
        """Yields the text, a table's in pieces, so that its length does not matter."""
        if not isinstance(self.loader, RowLoader):
            yield self.result().text
            return
        for _ in self.loader.lazy_load():
            pass  # A fault on the last row must show before the first is printed.
        for rank, rows in enumerate(_batches(self.loader.lazy_load())):
            yield ("\n" if rank else "") + self._settle(joined(rows)).text

    def write(self, output: IO[bytes], suffix: str, most_pages: int = MAX_COPIED_PAGES) -> None:
        loader, self.report = self.loader, {}
        if isinstance(loader, TableLoader) and suffix in _TABLE_SUFFIXES:
            loader.notes += copy_table(loader.source, output, suffix, self._run.columns, self._edits)
        elif isinstance(loader, DocxLoader) and suffix == ".docx":
            loader.notes += copy_docx(loader.source, output, self._edits)
        elif self.has_pages and suffix == ".pdf":
            from paravent.connectors.sources.pdf.copy.build import copy_pdf

            loader.notes += copy_pdf(loader, output, self._edits, self._still_showing, most_pages)
        elif suffix in _OTHER_FORMATS:
            raise InputError(
                f"It cannot be written as {suffix}. Give --out a {self.suffix(as_pdf=True)} file."
            )
        else:
            for piece in self.text():
                output.write(piece.encode(errors="replace"))

    def _edits(self, document: JoinedDocument) -> list[Edit]:
        return self._settle(document).edits()

    def _settle(self, document: JoinedDocument) -> Draft:
        text, run, pseudonymiser = document.page_content, self._run, self._run.pseudonymiser()
        require_text(text, MAX_DOCUMENT_CHARACTERS, "text")
        people = [*self._given, *document.subjects]
        declared = [
            *document.known,
            *(item for one in people if one is not run.scope.subject for item in identifiers(one)),
        ]
        # A table's rows are many people's, so one row's values say nothing of the next.
        scope = replace(run.scope, declared=declared, declared_only=isinstance(self.loader, RowLoader))
        # The alias table has room for one subject, so any other only guides detection.
        findings = pseudonymiser.find(text, replace(scope, subject=scope.subject or next(iter(people), None)))
        findings = with_fields(pseudonymiser, findings, document.fields, text)
        owners = [(start, self._owner(named)) for start, named in document.owners or [(0, None)]]
        hide = partial(run.calendars.rewrite, text, scope=scope, owners=owners)
        self.read, self._draft = text, pseudonymiser.settle(text, findings, scope, hide=hide)
        self.report = _added(self.report, document_report(self._draft, pseudonymiser))
        return self._draft

    def _owner(self, named: Subject | None) -> Hashable:
        """Says whose origin of dates a row or a message takes, and notes it."""
        if named:
            self.subjects.setdefault(named.id, named)
        subject = named or next(iter(self._given), None)
        owner = subject.id if subject else ("file", self.loader.source.origin)
        self.origins.add(self._run.calendars.number(owner))
        return owner

    def _still_showing(self, seen: str) -> list[str]:
        """Returns the types of the identifiers that OCR sees on a page more often than the text kept them."""
        assert self._draft
        verifier, subject = self._run.pseudonymiser().verifier, next(iter(self._given), None)
        suspects = [
            (seen[each.start : each.end], each.entity)
            for each in verifier.inspect(seen, subject).residues
            if each.certain or each.entity == "PERSON"
        ]
        for finding, _, _ in self._draft.replacements():
            value = self.read[finding.start : finding.end]
            words = value.split() if finding.entity == "PERSON" else []
            suspects += ((each, finding.entity) for each in (value, *words))
        page, kept = _spaced(seen), _spaced(self._draft.text)
        return [
            entity
            for value, entity in dict.fromkeys(suspects)
            if len((words_of := _spaced(value)).strip()) >= _SHORTEST_VALUE
            and words_of in page
            and page.count(words_of) > kept.count(words_of)
        ]


def _spaced(text: str) -> str:
    return f" {'  '.join(folded_words(text))} "


def _added(total: dict[str, Any], report: dict[str, Any]) -> dict[str, Any]:
    """Adds up the reports of a file that is rewritten in pieces."""
    if not total:
        return report
    counts = {
        kind: dict(Counter(total["counts"][kind]) + Counter(own)) for kind, own in report["counts"].items()
    }
    return report | {"counts": counts, "doubts_hidden": total["doubts_hidden"] + report["doubts_hidden"]}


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
            loader.notes.append(
                Note(
                    "message_left_out", f"{part.needs_review} It is left out.", because=part.needs_review.code
                )
            )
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
