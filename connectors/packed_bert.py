"""A BERT encoder run on texts laid end to end: the library's vectors, without its padding or its overhead."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch
from torch.nn import functional

Step = Callable[[torch.Tensor], torch.Tensor]
Weights = Callable[[str], torch.Tensor]  # By the names that transformers' BertModel gives them.
Rows = Callable[[list[int]], np.ndarray]  # Gives a new array with the vectors of these tokens.
EPSILON = 1e-12


class PackedBert:
    def __init__(self, weights: Weights, words: Rows, layers: int, heads: int) -> None:
        self._words = words
        first_type = weights("embeddings.token_type_embeddings.weight")[0]
        self._places = weights("embeddings.position_embeddings.weight") + first_type
        self._normalise = _norm(weights, "embeddings.LayerNorm")
        self._layers = [_Layer(weights, f"encoder.layer.{number}", heads) for number in range(layers)]

    def means(self, texts: Sequence[Sequence[int]]) -> np.ndarray:
        """Returns the mean output for each text, given as token ids."""
        lengths = [len(ids) for ids in texts]
        with torch.inference_mode():
            words = torch.from_numpy(self._words(list(chain(*texts))))
            states = self._normalise(words.add_(self._places[list(chain(*map(range, lengths)))]))
            for layer in self._layers:
                states = layer(states, lengths)
            return np.asarray(torch.stack([text.mean(dim=0) for text in states.split(lengths)]).numpy())


class _Layer:
    def __init__(self, weights: Weights, name: str, heads: int) -> None:
        self._heads = heads
        self._project = _linear(weights, *(f"{name}.attention.self.{n}" for n in ("query", "key", "value")))
        self._mix = _linear(weights, f"{name}.attention.output.dense")
        self._normalise_mixed = _norm(weights, f"{name}.attention.output.LayerNorm")
        self._widen = _linear(weights, f"{name}.intermediate.dense")
        self._narrow = _linear(weights, f"{name}.output.dense")
        self._normalise = _norm(weights, f"{name}.output.LayerNorm")

    def __call__(self, states: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        attended = torch.cat([self._attend(text) for text in self._project(states).split(lengths)])
        states = self._normalise_mixed(self._mix(attended).add_(states))
        return self._normalise(self._narrow(functional.gelu(self._widen(states))).add_(states))

    def _attend(self, text: torch.Tensor) -> torch.Tensor:
        query, key, value = text.view(1, len(text), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        [heads] = functional.scaled_dot_product_attention(query, key, value)
        return heads.transpose(0, 1).flatten(1)


def _norm(weights: Weights, name: str) -> Step:
    weight, bias = weights(f"{name}.weight"), weights(f"{name}.bias")
    return lambda states: functional.layer_norm(states, weight.shape, weight, bias, EPSILON)


def _linear(weights: Weights, *side_by_side: str) -> Step:
    weight = torch.cat([weights(f"{name}.weight") for name in side_by_side])
    bias = torch.cat([weights(f"{name}.bias") for name in side_by_side])
    if getattr(getattr(torch.backends, "quantized", None), "engine", None) not in ("x86", "fbgemm"):
        return lambda states: functional.linear(states, weight, bias)
    # A question's time goes in reading the weights: in half precision they are read twice as fast, and
    # the sums are still in float32. Int8 would be faster again, but it moves the vectors.
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda states: torch.ops.quantized.linear_dynamic_fp16(states, packed)
