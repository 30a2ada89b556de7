"""A local sentence-transformers model, on a GPU when there is one."""

import re
import threading
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from paravent.alias_format import DEFAULT_MASK, placeholders
from paravent.deadline import checkpoint
from paravent.errors import UnavailableError
from paravent.finding import SafeText

_BLACKED_OUT = re.compile("█+")
# A CPU is fastest while a batch stays in its cache, a GPU when it is kept full.
_CPU_TOKENS, _GPU_TOKENS = 768, 16_384
_TEXTS_AT_ONCE = 512  # A tokenizer's output is a hundred times the size of its input.
_LONGEST_PASSAGE = 126  # In tokens, whatever the model's window: a prompt pays for each passage whole.
_PROMPTED = " with its prompts"


class Embedder:
    def __init__(self, name: str) -> None:
        from paravent.connectors.encoders import Prompts, load_encoder

        self.name = name  # What a store knows its vectors by.
        self._encoder, self._prompts, self._mask = load_encoder(name), Prompts(), DEFAULT_MASK
        self._lock = threading.Lock()  # The library's tokenizer changes its own settings during a call.
        self._budget = _CPU_TOKENS if self._encoder.is_on_cpu else _GPU_TOKENS
        prompt = self.count_tokens([self._encoder.prompts.passage])[0]
        self.window = min(self._encoder.room - prompt, _LONGEST_PASSAGE)

    def for_store(self, recorded: str | None) -> "Embedder":
        """Applies the model's query and passage prompts, unless the store was indexed without them."""
        if recorded == self.name or not any(self._encoder.prompts):
            return self
        other = copy(self)
        other.name, other._prompts = self.name + _PROMPTED, self._encoder.prompts
        return other

    def with_mask(self, mask: str) -> "Embedder":
        """Returns an embedder that shares this one's model, for the text of a policy with this mask."""
        other = copy(self)
        other._mask = mask
        return other

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """Counts an alias as one token, so that a run of them still fills a window."""
        counts = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            checkpoint()
            plain, aliases = zip(*map(self._plain, texts[start : start + _TEXTS_AT_ONCE]), strict=True)
            with self._lock:
                tokens = self._encoder.tokenise(plain)
            counts += [len(ids) + count for ids, count in zip(tokens, aliases, strict=True)]
        return counts

    def embed(self, texts: Sequence[SafeText]) -> np.ndarray:
        """Returns a unit row for each passage. They are still personal data: seal them before storing."""
        return self._embed_all(texts, self._prompts.passage)

    def embed_question(self, question: SafeText) -> np.ndarray:
        return np.asarray(self._embed_all([question], self._prompts.query)[0])

    def _embed_all(self, texts: Sequence[str], prompt: str) -> np.ndarray:
        try:
            starts = range(0, len(texts), _TEXTS_AT_ONCE)
            parts = [self._embed(texts[start : start + _TEXTS_AT_ONCE], prompt) for start in starts]
            return np.concatenate(parts) if parts else np.empty((0, 0), np.float32)
        except (RuntimeError, ValueError, MemoryError) as error:
            cause = type(error).__name__
        raise UnavailableError(f"The embedder failed ({cause}). Check the machine's memory, and try again.")

    def _embed(self, texts: Sequence[str], prompt: str) -> np.ndarray:
        plain = [self._plain(text)[0] for text in texts]
        with self._lock:
            tokens = self._encoder.inputs([prompt + text for text in plain])
        # Without any, the library applies the model's default prompt, as it did for the first stores.
        own_prompt = prompt if any(self._prompts) else None
        rows: dict[int, np.ndarray] = {}
        for batch in _batches([len(ids) for ids in tokens], self._budget):
            checkpoint()
            # Taken for each batch, so that a question does not wait for a whole ingest.
            with self._lock:
                vectors = self._encoder.encode(
                    [plain[place] for place in batch], [tokens[place] for place in batch], own_prompt
                )
            rows.update(zip(batch, vectors, strict=True))
        ordered = np.array([rows[place] for place in range(len(texts))], dtype=np.float32)
        ordered /= np.linalg.norm(ordered, axis=1, keepdims=True).clip(1e-12)
        return ordered

    def _plain(self, text: str) -> tuple[str, int]:
        """Removes aliases and masks, and counts them. Each takes up to 12 tokens and says nothing."""
        text, count = placeholders(self._mask).subn(" ", text)
        text, blacked_out = _BLACKED_OUT.subn(" ", text)
        return text.strip().encode(errors="replace").decode(), count + blacked_out


def _batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yields the places of texts of like length, at most `budget` tokens together once padded."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[place] > budget:
            yield batch
            batch = []
        batch.append(place)
    yield batch


@lru_cache(maxsize=2)
def load_embedder(name: str) -> Embedder:
    return Embedder(name)
