"""Two ways to run an embedder: the default one directly, any other through sentence-transformers."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch

from paravent.connectors import default_model
from paravent.connectors.packed_bert import EPSILON, PackedBert
from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

_E5 = re.compile(r"(?:^|[/-])e5-(?:small|base|large)(?:-v2)?/?$")  # They need prompts, and declare none.


class Prompts(NamedTuple):
    query: str = ""
    passage: str = ""


class DefaultEncoder:
    """Runs the default model on a CPU. Importing sentence-transformers would triple a command's time."""

    prompts, is_on_cpu = Prompts(), True
    room = default_model.LONGEST_INPUT - 2  # For a text's own tokens.

    def __init__(self) -> None:
        self._tokenizer = default_model.default_tokenizer()
        self._ends = self._tokenizer.encode("").ids
        read = default_model.default_weights("pt", "pread").get_tensor
        self._packed = PackedBert(read, default_model.word_rows, default_model.LAYERS, default_model.HEADS)

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        return [each.ids for each in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def inputs(self, texts: Sequence[str]) -> list[list[int]]:
        """Gives what the model reads of each text: its tokens, cut to the window, between two marks."""
        opening, closing = self._ends
        return [[opening, *ids[: self.room], closing] for ids in self.tokenise(texts)]

    def encode(self, texts: Sequence[str], inputs: Sequence[list[int]], prompt: str | None) -> np.ndarray:
        return self._packed.means(inputs)


class LibraryEncoder:
    def __init__(self, name: str) -> None:
        self._model = model = _load(name)
        if not callable(model.tokenizer):
            raise ConfigurationError(f'The embedder "{name}" is not a transformer model. Choose one that is.')
        default_model.forbid_word_cache(getattr(model.tokenizer, "backend_tokenizer", None))
        self.prompts, self.is_on_cpu = _prompts_of(name, model), model.device.type == "cpu"
        self.room: int = model.max_seq_length - model.tokenizer.num_special_tokens_to_add()
        self._packed = _packed(model)

    def tokenise(self, texts: Sequence[str]) -> list[list[int]]:
        return self._ids(texts, add_special_tokens=False)

    def inputs(self, texts: Sequence[str]) -> list[list[int]]:
        return self._ids(texts, truncation=True, max_length=self._model.max_seq_length)

    def encode(self, texts: Sequence[str], inputs: Sequence[list[int]], prompt: str | None) -> np.ndarray:
        if self._packed:
            return self._packed.means(inputs)
        return np.asarray(
            self._model.encode(texts, prompt=prompt, batch_size=len(texts), show_progress_bar=False)
        )

    def _ids(self, texts: Sequence[str], **options: Any) -> list[list[int]]:
        ids: list[list[int]] = self._model.tokenizer(list(texts), verbose=False, **options)["input_ids"]
        return ids


def load_encoder(name: str) -> DefaultEncoder | LibraryEncoder:
    is_direct = name == DEFAULT_EMBEDDER and not torch.accelerator.is_available()
    return DefaultEncoder() if is_direct else LibraryEncoder(name)


def _prompts_of(name: str, model: Any) -> Prompts:
    declared = model.prompts or {}
    default = declared.get(model.default_prompt_name, "")
    passage = next(filter(None, map(declared.get, ("document", "passage", "corpus"))), "")
    if declared.get("query") or passage:
        return Prompts(declared.get("query") or default, passage)
    return Prompts("query: ", "passage: ") if _E5.search(name) else Prompts()


def _packed(model: Any) -> PackedBert | None:
    """Takes the faster path for a model that is only a float32 BERT on a CPU, then a mean."""
    names = [type(module).__name__ for module in model]
    if names not in (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        return None
    bert = model[0].auto_model
    is_plain = (
        type(bert).__name__ == "BertModel"
        and (bert.device.type, bert.dtype) == ("cpu", torch.float32)
        and (bert.config.hidden_act, bert.config.layer_norm_eps) == ("gelu", EPSILON)
        and getattr(bert.config, "position_embedding_type", "absolute") == "absolute"
        and not bert.config.is_decoder
        and model[1].pooling_mode == "mean"
        and model[1].include_prompt
        and not (model.default_prompt_name or model.truncate_dim)
    )
    if not is_plain:
        return None
    read = bert.state_dict().__getitem__
    words = read(default_model.WORDS).numpy().__getitem__
    return PackedBert(read, words, bert.config.num_hidden_layers, bert.config.num_attention_heads)


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    revision = default_model.DEFAULT_EMBEDDER_REVISION if name == DEFAULT_EMBEDDER else None
    # The hub is asked only for a model that is not here yet.
    for local_files_only in (True, False):
        try:
            return SentenceTransformer(name, revision=revision, local_files_only=local_files_only)
        except Exception as error:  # noqa: BLE001 - the hub, torch and tokenizers share no error root
            cause = type(error).__name__
    raise ConfigurationError(
        f'The embedder "{name}" cannot be loaded ({cause}). Check its name and the access to the model hub, '
        "or set PARAVENT_EMBEDDER to a folder that holds it."
    )
