"""An ingest that is admitted now, and may run later."""

from collections.abc import Iterable, Iterator, Sequence

from langchain_core.documents import Document

from paravent.connectors.sources.listing import Entry
from paravent.errors import InputError
from paravent.services.context import Context, require_whole_store
from paravent.services.files.ingest import ingest_files
from paravent.services.files.result import FileResult
from paravent.services.ingest.outcome import Outcome
from paravent.services.ingest.pipeline import ingest_documents
from paravent.services.ingest.stale import StaleParts
from paravent.services.subjects.enrolment import enrol
from paravent.subject import Subject


class Batch:
    """Pins the subjects' records on admission, so a batch that waited revives nobody erased since."""

    def __init__(self, context: Context, subjects: Sequence[Subject], *, reference: bool) -> None:
        if not subjects:
            require_whole_store(context.caller, "ingest")
        for subject in subjects:
            context.caller.require("ingest", subject.id)
        if reference and subjects:
            raise InputError("The reference collection is about nobody. Give no subject.")
        self._context, self._subjects, self._reference = context, subjects, reference
        self._records = [enrol(context, subject) for subject in subjects]
        self.stale = StaleParts()

    def documents(self, documents: Iterable[Document]) -> Iterator[Outcome]:
        self._ensure_live()
        yield from ingest_documents(
            self._context, documents, self._subjects, reference=self._reference, stale=self.stale
        )

    def files(self, entries: Iterable[Entry]) -> Iterator[FileResult]:
        for entry in entries:
            self._ensure_live()
            for result in ingest_files(self._context, [entry], reference=self._reference):
                self.stale.removed += result.removed
                yield result

    def _ensure_live(self) -> None:
        for record in self._records:
            record.ensure_live()
