"""An embedder that receives pseudonymised text only."""

from collections.abc import Iterator, Sequence

from langchain_core.embeddings import Embeddings
from langchain_core.runnables.config import run_in_executor

from paravent.gateway import Gateway, context_of
from paravent.langchain.terms import Terms
from paravent.services import model_recipient
from paravent.subject import Subject

_BATCH_CHARACTERS = 50_000


class GuardedEmbeddings(Embeddings):
    """It guards what the embedder receives, not what a store saves: use ParaventTransformer for that."""

    def __init__(
        self,
        embeddings: Embeddings,
        gateway: Gateway,
        subject: Subject | str | None = None,
        *,
        recipient: str | None = None,
    ) -> None:
        model_recipient(context_of(gateway).policy, embeddings, recipient)  # A wrong name fails now.
        self._embeddings = embeddings
        self._terms = Terms(context_of(gateway), subject, recipient)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return self._embeddings.embed_documents(self._guarded(texts))

    def embed_query(self, text: str) -> list[float]:
        return self._embeddings.embed_query(self._guarded([text])[0])

    async def aembed_documents(self, texts: list[str]) -> list[list[float]]:
        return await self._embeddings.aembed_documents(await run_in_executor(None, self._guarded, texts))

    async def aembed_query(self, text: str) -> list[float]:
        return await self._embeddings.aembed_query((await run_in_executor(None, self._guarded, [text]))[0])

    def _guarded(self, texts: Sequence[str]) -> list[str]:
        guard = self._terms.guard(self._embeddings)
        return [text for batch in _batches(texts) for text in guard.send(batch)]


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
