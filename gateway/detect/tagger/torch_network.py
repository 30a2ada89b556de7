"""The network of network.py, prepared for reading much text quickly."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_lowercase, punctuation

import numpy as np
import torch

from paravent.connectors.default_model import WORDS, default_weights
from paravent.detect.tagger.features import describe
from paravent.detect.tagger.network import load_network
from paravent.detect.tagger.packed_lstm import packed
from paravent.detect.tagger.subwords import Subwords
from paravent.policies.words import written_words


class TorchSubwords(Subwords):
    """Maps the whole table into memory, which is quicker than reading its rows one by one."""

    def __init__(self) -> None:
        super().__init__()
        self._mapped = default_weights("pt").get_tensor(WORDS)

    def _sums(self, ids: np.ndarray, counts: np.ndarray) -> np.ndarray:
        firsts = torch.from_numpy(counts.cumsum() - counts)
        sums = torch.nn.functional.embedding_bag(torch.from_numpy(ids), self._mapped, firsts, mode="sum")
        return np.asarray(sums.numpy())


class TorchNetwork:
    def __init__(self, folder: Path) -> None:
        self._subwords = TorchSubwords()
        self._network = load_network(folder).eval()
        self._network.lower, self._network.upper = packed(self._network.lower), packed(self._network.upper)
        # Half of any text. From a fixed list, since a cache would keep the words that it had read.
        self._common = self._vectors(_common_tokens())

    def embed(self, words: Sequence[str]) -> np.ndarray:
        vectors = {word: self._common[word] for word in words if word in self._common}
        if rare := [word for word in words if word not in vectors]:
            vectors |= self._vectors(rare)
        return np.array([vectors[word] for word in words])

    def hints(self, ngrams: np.ndarray) -> np.ndarray:
        return np.asarray(self._network.spelling_model.hints(ngrams))

    @torch.inference_mode()
    def logits(self, words: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return np.asarray(self._network(torch.from_numpy(words), torch.from_numpy(gaps)).numpy())

    @torch.inference_mode()
    def _vectors(self, words: list[str]) -> dict[str, np.ndarray]:
        features = describe(words, self._subwords, self.hints)
        return dict(zip(words, self._network.embed(features).numpy(), strict=True))


def _common_tokens() -> list[str]:
    words = [word for word in (*written_words("common"), *ascii_lowercase) if word.isalpha()]
    numbers = [f"{number:0{width}}" for number in range(100) for width in (1, 2)]
    return sorted({*words, *map(str.capitalize, words), *numbers, *punctuation})
