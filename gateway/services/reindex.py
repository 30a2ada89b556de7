"""Moving a store to another embedder, without its source files."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from paravent.connectors.embedder import load_embedder
from paravent.finding import SafeText
from paravent.services.context import Context
from paravent.services.permissions import require_whole_store
from paravent.store import reindex as stored
from paravent.store.document import StoredDocument
from paravent.transform.chunks import split


def reindex(context: Context, name: str) -> Iterator[int]:
    """Lazy: yields the number of documents in each batch. Only pseudonymised text is read."""
    require_whole_store(context.caller, "ingest")
    embedder = load_embedder(name)  # First, so that a misspelt name stops nobody's search.

    def embed(documents: Sequence[StoredDocument]) -> list[StoredDocument]:
        texts = (SafeText("".join(document.chunks)) for document in documents)
        chunked = [split(text, embedder.count_tokens, embedder.window) for text in texts]
        vectors = embedder.embed([chunk for chunks in chunked for chunk in chunks])
        renewed = []
        for document, chunks in zip(documents, chunked, strict=True):
            own, vectors = vectors[: len(chunks)], vectors[len(chunks) :]
            renewed.append(replace(document, chunks=list(chunks), vectors=own))
        return renewed

    context.log("store.reindex", embedder=name)
    yield from stored.reindex(context.store, name, embed)
