"""Paravent's own tagger: storing it, and reading a text of any length with it."""

import math
from pathlib import Path
from string import ascii_lowercase, punctuation
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save

from paravent.deadline import checkpoint
from paravent.detect.span import Span
from paravent.detect.tagger.decode import THRESHOLD, to_probabilities
from paravent.detect.tagger.features import describe
from paravent.detect.tagger.folder import WEIGHTS, read_manifest, write_manifest
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.network import Network
from paravent.detect.tagger.opinion import Opinion
from paravent.detect.tagger.packed_lstm import packed
from paravent.detect.tagger.subwords import load_subwords
from paravent.detect.tagger.tokens import Tokens, tokenise
from paravent.errors import ConfigurationError
from paravent.policies.words import written_words
from paravent.settings import DEFAULT_EMBEDDER

# A window answers for at most _CORE tokens, and reads _MARGIN more on each side of them.
_CORE = 640
_MARGIN = 32
# Words are described once for many windows. The network reads fewer together, to stay in the CPU's cache.
_WINDOWS_AT_ONCE, _WINDOWS_IN_A_PASS = 20, 4


class BiLstmTagger:
    def __init__(self, network: Network, version: str) -> None:
        self.version = version
        self._network = network.eval()
        self._network.lower, self._network.upper = packed(network.lower), packed(network.upper)
        self._subwords = load_subwords()
        # Half of any text. From a fixed list, since a cache would keep the words that it had read.
        self._common = self._vectors(_common_tokens())

    def tag(self, text: str, threshold: float = THRESHOLD) -> list[Span]:
        return self.read(text).spans(threshold)

    def read(self, text: str) -> Opinion:
        tokens = tokenise(text)
        return Opinion(
            tokens, self._probabilities(tokens) if tokens.words else np.empty((0, len(CLASSES) + 1))
        )

    def _probabilities(self, tokens: Tokens) -> np.ndarray:
        count = len(tokens.words)
        core = math.ceil(count / math.ceil(count / _CORE))
        width = min(count, core + 2 * _MARGIN)
        probabilities = np.empty((count, len(CLASSES) + 1), dtype=np.float32)
        for block in range(0, count, core * _WINDOWS_AT_ONCE):
            checkpoint()
            cores = np.arange(block, min(count, block + core * _WINDOWS_AT_ONCE), core)
            starts = np.clip(cores - _MARGIN, 0, count - width)
            for first, start, window in zip(cores, starts, self._read(tokens, starts, width), strict=True):
                probabilities[first : first + core] = window[first - start : first - start + core]
        return probabilities

    @torch.inference_mode()
    def _read(self, tokens: Tokens, starts: np.ndarray, width: int) -> np.ndarray:
        distinct: dict[str, int] = {}
        words = tokens.words[starts[0] : starts[-1] + width]
        rows = np.array([distinct.setdefault(word, len(distinct)) for word in words])
        embedded = self._embed(list(distinct))
        positions = starts[:, None] + np.arange(width + 1)
        windows = torch.from_numpy(rows[positions[:, :-1] - starts[0]]).split(_WINDOWS_IN_A_PASS)
        gaps = torch.from_numpy(tokens.gaps[positions]).split(_WINDOWS_IN_A_PASS)
        logits = [self._network(embedded[own], between) for own, between in zip(windows, gaps, strict=True)]
        return to_probabilities(torch.cat(logits))

    def _embed(self, words: list[str]) -> torch.Tensor:
        vectors = {word: self._common[word] for word in words if word in self._common}
        if rare := [word for word in words if word not in vectors]:
            vectors |= self._vectors(rare)
        return torch.from_numpy(np.array([vectors[word] for word in words]))

    @torch.inference_mode()
    def _vectors(self, words: list[str]) -> dict[str, np.ndarray]:
        features = describe(words, self._subwords, self._network.spelling_model)
        return dict(zip(words, self._network.embed(features).numpy(), strict=True))


def _common_tokens() -> list[str]:
    words = [word for word in (*written_words("common"), *ascii_lowercase) if word.isalpha()]
    numbers = [f"{number:0{width}}" for number in range(100) for width in (1, 2)]
    return sorted({*words, *map(str.capitalize, words), *numbers, *punctuation})


def save_network(network: Network, folder: Path, **details: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save({name: value.half() for name, value in network.state_dict().items()}))
    write_manifest(folder, "bilstm", subwords=load_subwords().fingerprint, **details)


def load_network(folder: Path) -> Network:
    if read_manifest(folder).get("subwords") != load_subwords().fingerprint:
        raise ConfigurationError(
            f"The tagger in {folder} was trained on another revision of {DEFAULT_EMBEDDER} than the one in "
            "the Hugging Face cache. Restore that revision, or rebuild the tagger."
        )
    network = Network()
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
