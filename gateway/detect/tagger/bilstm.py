"""Paravent's own tagger, reading a text of any length."""

import math
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from paravent.deadline import checkpoint
from paravent.detect.span import Span
from paravent.detect.tagger.decode import THRESHOLD, to_probabilities
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.numpy_network import NumpyNetwork
from paravent.detect.tagger.opinion import Opinion
from paravent.detect.tagger.subwords import require_subwords
from paravent.detect.tagger.tokens import Tokens, tokenise

if TYPE_CHECKING:
    from paravent.detect.tagger.torch_network import TorchNetwork

# A window answers for at most _CORE tokens, and reads _MARGIN more on each side of them.
_CORE = 640
_MARGIN = 32
# Words are described once for many windows. The network reads fewer together, to stay in the CPU's cache.
_WINDOWS_AT_ONCE, _WINDOWS_IN_A_PASS = 20, 4
# By then NumPy has lost about the time that it takes to prepare PyTorch's network, or to import PyTorch too.
_TOKENS_WORTH_PREPARING, _TOKENS_WORTH_IMPORTING = 1_000, 30_000


class BiLstmTagger:
    """Reads with NumPy, so that a short job starts at once, and with PyTorch once that pays."""

    def __init__(self, folder: Path, manifest: dict[str, Any]) -> None:
        require_subwords(folder, manifest)
        self.version: str = manifest["version"]
        self._folder = folder
        self._network: NumpyNetwork | TorchNetwork = NumpyNetwork(folder)
        self._tokens_read = 0
        self._choosing = threading.Lock()

    def tag(self, text: str, threshold: float = THRESHOLD) -> list[Span]:
        return self.read(text).spans(threshold)

    def read(self, text: str) -> Opinion:
        tokens = tokenise(text)
        self._choose_network(len(tokens.words))
        probabilities = self._probabilities(tokens) if tokens.words else np.empty((0, len(CLASSES) + 1))
        return Opinion(tokens, probabilities, self._network.hints)

    def _choose_network(self, tokens: int) -> None:
        with self._choosing:
            self._tokens_read += tokens
            worth = _TOKENS_WORTH_PREPARING if "torch" in sys.modules else _TOKENS_WORTH_IMPORTING
            if self._tokens_read > worth and isinstance(self._network, NumpyNetwork):
                from paravent.detect.tagger.torch_network import TorchNetwork

                self._network = TorchNetwork(self._folder)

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

    def _read(self, tokens: Tokens, starts: np.ndarray, width: int) -> np.ndarray:
        distinct: dict[str, int] = {}
        words = tokens.words[starts[0] : starts[-1] + width]
        rows = np.array([distinct.setdefault(word, len(distinct)) for word in words])
        embedded = self._network.embed(list(distinct))
        positions = starts[:, None] + np.arange(width + 1)
        logits = [
            self._network.logits(embedded[rows[together[:, :-1] - starts[0]]], tokens.gaps[together])
            for together in np.split(positions, range(_WINDOWS_IN_A_PASS, len(starts), _WINDOWS_IN_A_PASS))
        ]
        return to_probabilities(np.concatenate(logits))
