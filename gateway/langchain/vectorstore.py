"""The sealed index as a LangChain vector store."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import VectorStore
from langchain_core.vectorstores.utils import maximal_marginal_relevance

from paravent.connectors.document import SourceDocument
from paravent.errors import BlockedError, ErasedSubjectError, InputError, ParaventError, SubjectError
from paravent.gateway import Gateway, context_of
from paravent.langchain.retriever import Header, ParaventRetriever
from paravent.langchain.subjects import SUBJECT_ID, split_subject, subject_id
from paravent.services import (
    Cohort,
    Filter,
    Found,
    History,
    Outcome,
    PinnedSubject,
    as_documents,
    as_json,
    delete_documents,
    fetch_documents,
    ingest_documents,
    search,
)
from paravent.subject import Subject, as_subject


class ParaventVectorStore(VectorStore):
    """Stores documents in a gateway. Bound to a `subject`, it enrols them and holds theirs alone.

    Unbound, it takes each document's subject from the "subject_id" metadata, and a question must name one.
    The async forms are LangChain's own, which run these in a thread.
    """

    def __init__(self, gateway: Gateway, subject: Subject | str | None = None) -> None:
        self._context = context_of(gateway)
        self._bound = None if subject is None else PinnedSubject.of(self._context, subject)

    @classmethod
    def from_texts(  # type: ignore[override]
        cls,
        texts: list[str],
        embedding: Embeddings | None = None,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        gateway: Gateway,
        subject: Subject | str | None = None,
    ) -> Self:
        """`embedding` is not used: the gateway embeds, with the model that its store was made with."""
        store = cls(gateway, subject)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    def add_documents(  # type: ignore[override]
        self,
        documents: list[Document],
        ids: Sequence[str | None] | None = None,
        batch_size: int | None = None,
    ) -> list[str]:
        """Raises if one is held or rejected, after indexing the others. `batch_size` is not used."""
        documents = list(documents)
        if ids is not None and len(ids) != len(documents):
            raise InputError(f"There are {len(ids)} ids for {len(documents)} documents. Give one each.")
        admitted: dict[int, SourceDocument] = {}
        failures: dict[int, ParaventError] = {}
        for place, document in enumerate(documents):
            try:
                admitted[place] = self._admit(document, ids[place] if ids else None)
            except (InputError, SubjectError) as error:
                failures[place] = error
        places = list(admitted)
        for outcome in ingest_documents(self._context, admitted.values()):
            if outcome.status in ("quarantined", "rejected"):
                failures[places[outcome.position]] = _failure(outcome)
        if failures:
            first = min(failures, key=lambda place: (not isinstance(failures[place], BlockedError), place))
            count = f"{len(failures)} of {len(documents)} documents not indexed"
            raise type(failures[first])(
                f"{count}; at index {first}: {failures[first]}", code=failures[first].code
            )
        return [str(document.id) for document in admitted.values()]

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        return fetch_documents(self._context, ids, self._subject(None))

    def delete(self, ids: list[str] | None = None, subject: Subject | str | None = None) -> bool:  # type: ignore[override]
        if ids is None:
            raise InputError("delete takes the ids of documents. To remove a subject, use Gateway.erase.")
        delete_documents(self._context, ids, self._subject(subject))
        return True

    def key_encoder(self, document: Document) -> str:
        """Makes a keyed id for `index()`, whose own hash lets a reader of its records confirm a document."""
        owner, metadata = self._owner(document)
        return owner.keyed_id("document", [document.page_content, as_json(metadata)])

    def source_id_key(self, document: Document) -> str:
        """Makes a keyed source id for `index()`, which would otherwise write file names in its records."""
        owner, metadata = self._owner(document)
        if not metadata.get("source"):
            raise InputError('A document has no "source" metadata, which this cleanup mode needs. Add it.')
        return owner.keyed_id("source", str(metadata["source"]))

    def without_erased(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Leaves out the documents of erased subjects, which would stop `index()`."""
        for document in documents:
            try:
                self._owner(document)
            except ErasedSubjectError:
                continue
            yield document

    def similarity_search(
        self, query: str, k: int = 4, *, header: Header = None, **kwargs: Any
    ) -> list[Document]:
        """Finds the best passages. It also takes `filter`, `history`, `subject`, `reference` and `cohort`."""
        return as_documents(self._context, self._search(query, k, **kwargs), header)

    def similarity_search_with_score(
        self,
        query: str,
        k: int = 4,
        score_threshold: float | None = None,
        *,
        header: Header = None,
        **kwargs: Any,
    ) -> list[tuple[Document, float]]:
        """Scores go from -1 to 1: higher is closer."""
        found = self._search(query, k, **kwargs)
        scored = zip(
            as_documents(self._context, found, header), (hit.score for hit in found.hits), strict=True
        )
        return [pair for pair in scored if score_threshold is None or pair[1] >= score_threshold]

    def max_marginal_relevance_search(
        self,
        query: str,
        k: int = 4,
        fetch_k: int = 20,
        lambda_mult: float = 0.5,
        *,
        header: Header = None,
        **kwargs: Any,
    ) -> list[Document]:
        found = self._search(query, max(k, fetch_k), **kwargs)
        vector = found.vector
        chosen = maximal_marginal_relevance(
            vector, [hit.vector.tolist() for hit in found.hits], lambda_mult, k
        )
        return as_documents(
            self._context, replace(found, hits=[found.hits[place] for place in chosen]), header
        )

    def as_retriever(self, **kwargs: Any) -> ParaventRetriever:
        """Makes a retriever. `subject`, `filter`, `reference` and `cohort` hold for each of its questions."""
        if unknown := sorted(kwargs.keys() - ParaventRetriever.model_fields.keys()):
            # LangChain drops it in silence. Unless the store is bound, it may have been meant as a scope.
            message = f"as_retriever has no argument {unknown[0]}. See docs/langchain.md."
            if self._bound is None:
                raise InputError(message)
            warnings.warn(message, stacklevel=2)
        if self._bound is not None:
            self._bound.require(kwargs.get("subject"))
        tags = kwargs.pop("tags", None) or self._get_retriever_tags()
        return ParaventRetriever(vectorstore=self, tags=tags, **kwargs)

    def _select_relevance_score_fn(self) -> Callable[[float], float]:
        return lambda cosine: min(max((cosine + 1) / 2, 0.0), 1.0)

    def _search(
        self,
        query: str,
        k: int,
        filter: Filter = None,
        subject: Subject | str | None = None,
        reference: bool = False,
        cohort: Cohort = None,
        history: History = (),
    ) -> Found:
        if isinstance(filter, Mapping) and SUBJECT_ID in filter and self._bound is None:
            filter = dict(filter)
            if subject is not None:
                raise InputError('Pass subject= or a filter on "subject_id", not both.')
            subject = as_subject(subject_id(filter.pop(SUBJECT_ID)))
        subject = self._subject(subject)
        return search(
            self._context,
            query,
            subject,
            k=k,
            reference=reference,
            cohort=cohort,
            history=history,
            filter=filter,
        )

    def _subject(self, asked: Subject | str | None) -> Subject | str | None:
        if self._bound is None:
            return asked
        self._bound.require(asked)
        return self._bound.id

    def _owner(self, document: Document) -> tuple[PinnedSubject, dict[str, Any]]:
        subject, metadata = split_subject(document)
        if self._bound is not None:
            self._subject(subject)
            return self._bound, {k: v for k, v in document.metadata.items() if not isinstance(v, Subject)}
        if subject is None:
            raise InputError('It has no "subject_id" metadata. Add it, or bind the store with subject=.')
        self._context.caller.require("ingest")
        self._context.require_reach(subject.id)
        return PinnedSubject.of(self._context, subject), metadata

    def _admit(self, document: Document, given_id: str | None) -> SourceDocument:
        owner, metadata = self._owner(document)
        if isinstance(document, SourceDocument) and {s.id for s in document.subjects} - {owner.id}:
            raise InputError("It names another subject. Ingest it with Gateway.ingest.")
        source = (
            document
            if isinstance(document, SourceDocument)
            else SourceDocument(page_content=document.page_content)
        )
        # Always with an id: without one, a source's chunks would replace those of an earlier call.
        own_id = given_id or document.id or self.key_encoder(document)
        subjects = (Subject(owner.id),)
        return source.model_copy(update={"id": str(own_id), "metadata": metadata, "subjects": subjects})


def _failure(outcome: Outcome) -> ParaventError:
    is_stopped = outcome.blocked or outcome.status == "quarantined"
    return (BlockedError if is_stopped else InputError)(outcome.reason, code=outcome.code)
