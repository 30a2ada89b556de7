"""The default embedder's frozen table of subword vectors, read without loading the embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache

import numpy as np
import torch

from paravent.connectors.default_model import default_tokenizer, default_weights

WIDTH = 384


class Subwords:
    def __init__(self) -> None:
        self._tokenizer = default_tokenizer()
        self._table = default_weights("pt").get_tensor("embeddings.word_embeddings.weight")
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
    return Subwords()
