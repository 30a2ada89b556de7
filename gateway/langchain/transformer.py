"""Pseudonymised documents for a store that is not Paravent's."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from paravent.gateway import Gateway, context_of
from paravent.langchain.subjects import SUBJECT_ID, split_subject
from paravent.services import PinnedSubject, pseudonymise_source
from paravent.subject import Subject


class ParaventTransformer(BaseDocumentTransformer):
    """Pseudonymises documents under the subject given, or each one's own. With neither, no mapping is kept.

    The other store keeps text and vectors unsealed, and `erase` destroys only the way back.
    """

    def __init__(self, gateway: Gateway, subject: Subject | str | None = None) -> None:
        self._context = context_of(gateway)
        self._bound = None if subject is None else PinnedSubject.of(self._context, subject)

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        """Raises BlockedError, and returns nothing, if an identifier is certainly left in one."""
        sources: defaultdict[tuple[PinnedSubject | None, str | int], dict[int, Document]] = defaultdict(dict)
        tags: dict[int, str] = {}
        for place, document in enumerate(documents):
            subject, metadata = split_subject(document)
            owner = self._owner(subject)
            if subject and owner:
                tags[place] = owner.tag
            source = str(metadata["source"]) if metadata.get("source") else place
            sources[owner, source][place] = document.model_copy(update={"metadata": metadata})

        results: dict[int, Document] = {}
        for (owner, _), parts in sources.items():
            results |= zip(parts, pseudonymise_source(self._context, [*parts.values()], owner), strict=True)
        for place, tag in tags.items():
            results[place].metadata[SUBJECT_ID] = tag
        return [results[place] for place in sorted(results)]

    def tag(self, subject: Subject | str) -> str:
        """Returns what stands for this subject's id in the metadata. Note it before erasing them."""
        return self._context.record(subject, "search").tag

    def _owner(self, subject: Subject | None) -> PinnedSubject | None:
        if self._bound is None:
            return PinnedSubject.of(self._context, subject) if subject else None
        self._bound.require(subject)
        return self._bound
