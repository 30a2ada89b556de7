"""A BERT encoder run on texts laid end to end: the library's vectors, without its padding or its overhead."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

import torch
from torch.nn import functional

Linear = Callable[[torch.Tensor], torch.Tensor]


def is_plain_bert(model: Any) -> bool:
    """Says whether this sentence-transformers model is only a float32 BERT on a CPU, then a mean."""
    names = [type(module).__name__ for module in model]
    if names not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return False
    bert = model[0].auto_model
    return (
        type(bert).__name__ == "BertModel"
        and (bert.device.type, bert.dtype) == ("cpu", torch.float32)
        and getattr(bert.config, "position_embedding_type", "absolute") == "absolute"
        and not bert.config.is_decoder
        and model[1].pooling_mode == "mean"
        and model[1].include_prompt
        and not (model.default_prompt_name or model.truncate_dim)
    )


class PackedBert:
    def __init__(self, bert: Any) -> None:
        self._embeddings = bert.eval().embeddings
        self._layers = [_Layer(layer, bert.config.num_attention_heads) for layer in bert.encoder.layer]

    @torch.inference_mode()
    def means(self, texts: Sequence[Sequence[int]]) -> torch.Tensor:
        """Returns the mean output for each text, given as token ids."""
        lengths = [len(ids) for ids in texts]
        ids = torch.tensor([list(chain(*texts))])
        positions = torch.tensor([list(chain(*map(range, lengths)))])
        [states] = self._embeddings(ids, token_type_ids=torch.zeros_like(ids), position_ids=positions)
        for layer in self._layers:
            states = layer(states, lengths)
        return torch.stack([text.mean(dim=0) for text in states.split(lengths)])


class _Layer:
    def __init__(self, layer: Any, heads: int) -> None:
        attention = layer.attention.self
        self._layer, self._heads = layer, heads
        self._project = _linear(attention.query, attention.key, attention.value)
        self._mix = _linear(layer.attention.output.dense)
        self._widen = _linear(layer.intermediate.dense)
        self._narrow = _linear(layer.output.dense)

    def __call__(self, states: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        attended = torch.cat([self._attend(text) for text in self._project(states).split(lengths)])
        states = self._layer.attention.output.LayerNorm(self._mix(attended).add_(states))
        widened = self._layer.intermediate.intermediate_act_fn(self._widen(states))
        return self._layer.output.LayerNorm(self._narrow(widened).add_(states))

    def _attend(self, text: torch.Tensor) -> torch.Tensor:
        query, key, value = text.view(1, len(text), 3, self._heads, -1).permute(2, 0, 3, 1, 4)
        [heads] = functional.scaled_dot_product_attention(query, key, value)
        return heads.transpose(0, 1).flatten(1)


@torch.no_grad()
def _linear(*side_by_side: Any) -> Linear:
    weight = torch.cat([layer.weight for layer in side_by_side])
    bias = torch.cat([layer.bias for layer in side_by_side])
    if getattr(getattr(torch.backends, "quantized", None), "engine", None) not in ("x86", "fbgemm"):
        return lambda states: functional.linear(states, weight, bias)
    # A question's time goes in reading the weights: in half precision they are read twice as fast, and
    # the sums are still in float32. Int8 would be faster again, but it moves the vectors.
    packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
    return lambda states: torch.ops.quantized.linear_dynamic_fp16(states, packed)
