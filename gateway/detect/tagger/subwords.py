"""The default embedder's frozen table of subword vectors, read without loading the embedder."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from paravent.connectors.default_model import default_tokenizer, word_rows
from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

WIDTH = 384


class Subwords:
    def __init__(self) -> None:
        self._tokenizer = default_tokenizer()
        sample = word_rows(range(0, self._tokenizer.get_vocab_size(with_added_tokens=False), 5000))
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
            sums[word] = word_rows(own.tolist()).sum(0)
        return sums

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
