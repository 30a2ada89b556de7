"""Pseudonymised documents for a store that is not Paravent's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from paravent.errors import InputError
from paravent.gateway import Gateway
from paravent.langchain.subjects import SUBJECT_ID, split_subject
from paravent.services.documents import enrol
from paravent.services.ingest.external import pseudonymise_source
from paravent.store import Record
from paravent.subject import Subject, as_subject


class ParaventTransformer(BaseDocumentTransformer):
    """The subject is the one given, or each document's own. Without either, aliases have no way back.

    The other store keeps text and vectors unsealed, and `erase` destroys only the way back.
    """

    def __init__(self, gateway: Gateway, subject: Subject | str | None = None) -> None:
        self._context = gateway._context
        self._record = None if subject is None else enrol(self._context, as_subject(subject))

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        """Raises BlockedError, and returns nothing, if an identifier is certainly left in one."""
        sources: defaultdict[tuple[Record | None, str | int], dict[int, Document]] = defaultdict(dict)
        tags: dict[int, str] = {}
        for place, document in enumerate(documents):
            subject, metadata = split_subject(document)
            record = self._record_of(subject)
            if subject and record:
                tags[place] = record.tag
            source = str(metadata["source"]) if metadata.get("source") else place
            sources[record, source][place] = document.model_copy(update={"metadata": metadata})

        results: dict[int, Document] = {}
        for (record, _), parts in sources.items():
            results |= zip(parts, pseudonymise_source(self._context, [*parts.values()], record), strict=True)
        for place, tag in tags.items():
            results[place].metadata[SUBJECT_ID] = tag
        return [results[place] for place in sorted(results)]

    def tag(self, subject: Subject | str) -> str:
        """What stands for this subject's id in the metadata. Note it before erasing them."""
        return self._context.record(subject, "search").tag

    def _record_of(self, subject: Subject | None) -> Record | None:
        if self._record is None:
            return enrol(self._context, subject) if subject else None
        if subject and self._record.subject and subject.id != self._record.subject.id:
            raise InputError(
                "A document names another subject than the one given. Use an unbound transformer."
            )
        return self._record
