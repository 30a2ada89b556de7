"""The default embedder's frozen table of subword vectors, read without loading the embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from paravent.connectors.default_model import default_tokenizer, default_weights
from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

WIDTH = 384
TABLE = "embeddings.word_embeddings.weight"


class Subwords:
    def __init__(self) -> None:
        self._tokenizer = default_tokenizer()
        # Rows are read as they are needed: the whole table takes 380 MB.
        self._table = default_weights("numpy").get_slice(TABLE)
        sample = self._rows(range(0, self._table.get_shape()[0], 5000))
        self.fingerprint = hashlib.sha256(sample.tobytes()).hexdigest()[:12]

    def vectors(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Returns the mean vector of each word's subwords, and how many subwords it has."""
        encoding = self._tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)
        counts = np.bincount(np.array(encoding.word_ids, dtype=np.int64), minlength=len(words))
        sums = self._sums(np.array(encoding.ids, dtype=np.int64), counts)
        sums /= counts.clip(1)[:, None].astype(np.float32)
        return sums, counts

    def _sums(self, ids: np.ndarray, counts: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(counts), WIDTH), np.float32)
        for word, own in enumerate(np.split(ids, counts.cumsum()[:-1])):
            sums[word] = self._rows(own.tolist()).sum(0)
        return sums

    def _rows(self, ids: Sequence[int]) -> np.ndarray:
        return np.array([self._table[each] for each in ids])

    def whole_words(self) -> list[str]:
        """Returns the vocabulary's entries that can open a word, in a fixed order."""
        return sorted(entry[1:] for entry in self._tokenizer.get_vocab() if entry.startswith("▁"))


@cache
def load_subwords() -> Subwords:
    return Subwords()


def require_subwords(folder: Path, manifest: dict[str, Any]) -> None:
    if manifest.get("subwords") != load_subwords().fingerprint:
        raise ConfigurationError(
            f"The tagger in {folder} was trained on another revision of {DEFAULT_EMBEDDER} than the one in "
            "the Hugging Face cache. Restore that revision, or rebuild the tagger."
        )
