"""Reading a text of any length with a Hugging Face token classifier."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from paravent.deadline import checkpoint
from paravent.detect.span import Span
from paravent.detect.tagger.decode import THRESHOLD, decode, to_probabilities
from paravent.detect.tagger.tokens import Tokens, tokenise
from paravent.errors import ConfigurationError

_LONGEST_WINDOW = 256


class Encoder:
    def __init__(self, name: str, **options: Any) -> None:
        self.model, self.tokenizer = _load(name, options)
        self._backend = self.tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # "</s>" in a document is text.
        if hasattr(self._backend.model, "_resize_cache"):
            self._backend.model._resize_cache(0)  # An erased name must not live on in it.
        frame = self._backend.encode("").ids
        self._opening, self._closing = frame[:1], frame[1:]
        positions = getattr(self.model.config, "max_position_embeddings", _LONGEST_WINDOW)
        self.width = min(_LONGEST_WINDOW, positions, self.tokenizer.model_max_length) - 4

    def split(self, text: str, tokens: Tokens) -> tuple[list[int], np.ndarray]:
        """Returns the text's subwords, and for each token the first subword that covers it."""
        encoding = self._backend.encode(text, add_special_tokens=False)
        ends = [end for _, end in encoding.offsets]
        return encoding.ids, np.searchsorted(ends, tokens.starts, side="right").clip(max=len(ends) - 1)

    def logits(self, ids: list[int]) -> torch.Tensor:
        """Returns one row for each subword. Overlapping windows each answer for their middle."""
        margin = self.width // 8
        core = self.width if len(ids) <= self.width else self.width - 2 * margin
        rows = []
        for first in range(0, len(ids), core):
            checkpoint()
            start = max(0, min(first - margin, len(ids) - self.width))
            window = ids[start : start + self.width]
            output = self.model(input_ids=torch.tensor([self._opening + window + self._closing])).logits[0]
            rows.append(output[len(self._opening) :][: len(window)][first - start :][:core])
        return torch.cat(rows).float()

    @torch.inference_mode()
    def read(self, text: str) -> tuple[Tokens, torch.Tensor]:
        """Returns the text's tokens, and a row of logits for each."""
        tokens = tokenise(text)
        ids, firsts = self.split(text, tokens)
        if not ids or not tokens.words:
            return tokenise(""), torch.zeros(0, self.model.config.num_labels)
        return tokens, self.logits(ids)[torch.from_numpy(firsts)]


class EncoderTagger:
    """Tags with an encoder that `paravent train` taught Paravent's classes."""

    def __init__(self, folder: Path, version: str) -> None:
        self.version = version
        self._encoder = Encoder(str(folder))

    def tag(self, text: str, threshold: float = THRESHOLD) -> list[Span]:
        tokens, logits = self._encoder.read(text)
        return decode(tokens, to_probabilities(logits.numpy()), threshold)


@contextmanager
def quiet_transformers() -> Iterator[None]:
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _load(name: str, options: dict[str, Any]) -> tuple[Any, Any]:
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    def attempt(offline: bool) -> tuple[Any, Any]:
        source = {"local_files_only": offline, "trust_remote_code": False}
        model = AutoModelForTokenClassification.from_pretrained(
            name, dtype=torch.float32, **source, **options
        )
        return model.eval(), AutoTokenizer.from_pretrained(name, **source)

    try:
        with quiet_transformers():
            with suppress(OSError):
                return attempt(offline=True)
            return attempt(offline=False)
    except Exception as error:  # noqa: BLE001 - each file format and HTTP client has errors of its own.
        raise ConfigurationError(
            f'The Hugging Face model "{name}" could not be loaded ({type(error).__name__}). Give the name of '
            "an encoder on the hub and connect once, or give a folder that holds one."
        ) from None
