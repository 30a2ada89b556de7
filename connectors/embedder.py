"""A local sentence-transformers model."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from paravent.errors import ConfigurationError, UnavailableError
from paravent.finding import SafeText

_BATCH = 8  # On a CPU, small batches of like length waste less on padding than large ones.


class Embedder:
    def __init__(self, name: str) -> None:
        self.name = name
        self._model = _load(name)
        self._lock = threading.Lock()  # A fast tokenizer changes its own settings during a call.
        tokenizer = self._model.tokenizer
        self.window: int = self._model.max_seq_length - tokenizer.num_special_tokens_to_add()

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        if not texts:
            return []
        with self._lock:
            encoded = self._model.tokenizer(_encodable(texts), add_special_tokens=False, verbose=False)
        return [len(ids) for ids in encoded["input_ids"]]

    def embed(self, texts: Sequence[SafeText]) -> np.ndarray:
        """Unit rows. The vectors are still personal data: seal them before they are stored."""
        with self._lock:
            try:
                vectors = self._model.encode(
                    _encodable(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
                )
                return np.asarray(vectors, dtype=np.float32)
            except (RuntimeError, ValueError, MemoryError) as error:
                cause = type(error).__name__
        raise UnavailableError(f"The embedder failed ({cause}). Check the machine's memory, and try again.")


def _encodable(texts: Sequence[str]) -> list[str]:
    return [text.encode(errors="replace").decode() for text in texts]


@lru_cache(maxsize=2)
def load_embedder(name: str) -> Embedder:
    return Embedder(name)


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    # The hub is asked only for a model that is not here yet.
    for local_files_only in (True, False):
        try:
            return SentenceTransformer(name, local_files_only=local_files_only)
        except Exception as error:  # noqa: BLE001 - the hub, torch and tokenizers share no error root
            cause = type(error).__name__
    raise ConfigurationError(
        f'The embedder "{name}" cannot be loaded ({cause}). Check its name and the access to the model hub, '
        "or set PARAVENT_EMBEDDER to a folder that holds it."
    )
