"""The default embedder's frozen table of subword vectors, read without loading the embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from paravent.connectors.embedder import DEFAULT_EMBEDDER_REVISION
from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

WIDTH = 384


class Subwords:
    def __init__(self, tokenizer_file: str, weights_file: str) -> None:
        self._tokenizer = Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # It would remember the words that it has seen, and an erased name must not live on.
        self._tokenizer.model._resize_cache(0)
        with safe_open(weights_file, framework="pt") as weights:
            self._table = weights.get_tensor("embeddings.word_embeddings.weight")
        self.fingerprint = hashlib.sha256(self._table[::5000].numpy().tobytes()).hexdigest()[:12]

    def vectors(self, words: Sequence[str]) -> tuple[torch.Tensor, np.ndarray]:
        """Returns the mean vector of each word's subwords, and how many subwords it has."""
        encoding = self._tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)
        counts = np.bincount(np.array(encoding.word_ids, dtype=np.int64), minlength=len(words))
        ids = torch.from_numpy(np.array(encoding.ids, dtype=np.int64))
        offsets = torch.from_numpy(counts.cumsum() - counts)
        # PyTorch has a fast path for sums, and none for means.
        sums = torch.nn.functional.embedding_bag(ids, self._table, offsets, mode="sum")
        return sums.div_(torch.from_numpy(counts.clip(1)[:, None].astype(np.float32))), counts

    def whole_words(self) -> list[str]:
        """Returns the vocabulary's entries that can open a word, in a fixed order."""
        return sorted(entry[1:] for entry in self._tokenizer.get_vocab() if entry.startswith("▁"))


@cache
def load_subwords() -> Subwords:
    files = _hub_file("tokenizer.json"), _hub_file("model.safetensors")
    try:
        return Subwords(*files)
    except Exception as error:
        # tokenizers raises a bare Exception for a damaged file.
        if not isinstance(error, OSError | SafetensorError) and type(error) is not Exception:
            raise
        raise ConfigurationError(
            f"The copy of {DEFAULT_EMBEDDER} is damaged. Delete it from the Hugging Face cache and try again."
        ) from None


def _hub_file(name: str) -> str:
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(DEFAULT_EMBEDDER, name, revision=DEFAULT_EMBEDDER_REVISION)
    if isinstance(cached, str):
        return cached
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(DEFAULT_EMBEDDER, name, revision=DEFAULT_EMBEDDER_REVISION)
    except Exception as error:  # noqa: BLE001 - the hub passes on the errors of whichever HTTP client it uses.
        raise ConfigurationError(
            f"The tagger needs {DEFAULT_EMBEDDER}, which is not in the cache and could not be downloaded "
            f"({type(error).__name__}). Connect once, or set HF_HOME to a cache that holds it."
        ) from None
