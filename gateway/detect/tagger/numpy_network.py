"""The network of network.py in NumPy, for reading only. It is slower, and spares importing PyTorch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from paravent.detect.tagger.decode import sigmoid
from paravent.detect.tagger.features import describe
from paravent.detect.tagger.folder import WEIGHTS
from paravent.detect.tagger.subwords import load_subwords
from paravent.detect.tagger.tokens import GAPS


class NumpyNetwork:
    def __init__(self, folder: Path) -> None:
        self._weights = {name: each.astype(np.float32) for name, each in load_file(folder / WEIGHTS).items()}

    def embed(self, words: Sequence[str]) -> np.ndarray:
        features = describe(words, load_subwords(), self.hints)
        parts = (
            self._linear("vectors", _standardised(features.vectors)),
            self._linear("widen_spellings", self._bag("spellings", features.spellings)),
            self._linear("hints", features.hints),
            self._bag("forms", features.forms),
        )
        return np.asarray(np.sum(parts, axis=0))

    def logits(self, words: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        weights = self._weights
        tokens = _standardised(words + weights["gaps.weight"][gaps[:, :-1] * len(GAPS) + gaps[:, 1:]])
        tokens = tokens * weights["norm.weight"] + weights["norm.bias"]
        padded = np.pad(tokens, ((0, 0), (1, 1), (0, 0)))
        threes = np.stack([padded[:, :-2], tokens, padded[:, 2:]], axis=3).reshape(*tokens.shape[:2], -1)
        tokens = tokens + np.maximum(self._linear("neighbours", threes), 0)
        lower = self._both_ways("lower", tokens)
        return self._linear("output", np.concatenate([self._both_ways("upper", lower) + lower, tokens], 2))

    def hints(self, ngrams: np.ndarray) -> np.ndarray:
        hidden = self._linear("spelling_model.head.0", self._bag("spelling_model.ngrams", ngrams))
        return sigmoid(self._linear("spelling_model.head.2", np.maximum(hidden, 0)))

    def _bag(self, name: str, rows: np.ndarray) -> np.ndarray:
        return np.asarray(self._weights[f"{name}.weight"][rows].sum(1))

    def _linear(self, name: str, inputs: np.ndarray) -> np.ndarray:
        weight = self._weights[f"{name}.weight"]
        return np.asarray(inputs @ weight.reshape(len(weight), -1).T + self._weights.get(f"{name}.bias", 0))

    def _both_ways(self, name: str, sequences: np.ndarray) -> np.ndarray:
        backwards = self._lstm(f"{name}.{{}}_l0_reverse", sequences[:, ::-1])[:, ::-1]
        return np.concatenate([self._lstm(f"{name}.{{}}_l0", sequences), backwards], 2)

    def _lstm(self, names: str, sequences: np.ndarray) -> np.ndarray:
        of_input, of_state, *biases = (
            self._weights[names.format(part)] for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        size = of_state.shape[1]
        state = cell = np.zeros((len(sequences), size), np.float32)
        states = []
        for step in (sequences @ of_input.T + biases[0] + biases[1]).swapaxes(0, 1):
            gates = (step + state @ of_state.T).reshape(-1, 4, size).swapaxes(0, 1)
            admit, keep, _, show = sigmoid(gates)
            cell = keep * cell + admit * np.tanh(gates[2])
            state = show * np.tanh(cell)
            states.append(state)
        return np.stack(states, axis=1)


def _standardised(rows: np.ndarray) -> np.ndarray:
    return np.asarray((rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + 1e-5))
