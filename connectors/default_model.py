"""The default embedder's files, read once for both the tagger and the embedder."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from paravent.errors import ConfigurationError
from paravent.settings import DEFAULT_EMBEDDER

# A store knows its embedder by name alone, so its weights must never move. The figures are this commit's.
DEFAULT_EMBEDDER_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_SHA256 = {
    "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
}
_DAMAGED = f"The copy of {DEFAULT_EMBEDDER} is damaged. Delete it from the Hugging Face cache and try again."
WORDS = "embeddings.word_embeddings.weight"
LAYERS, HEADS, LONGEST_INPUT = 12, 12, 128


@cache
def default_tokenizer() -> Tokenizer:
    """Loads a tokenizer that neither cuts nor pads. It is shared, so its settings must not be changed."""
    path = _hub_file("tokenizer.json")
    with _undamaged():
        tokenizer: Tokenizer = Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    forbid_word_cache(tokenizer)
    return tokenizer


def default_weights(framework: str, backend: str = "mmap") -> Any:
    """Opens the weights for "pt" or "numpy". With "pread", what was read does not stay mapped in memory."""
    path = _hub_file("model.safetensors")
    with _undamaged():
        return safe_open(path, framework=framework, backend=backend)


def word_rows(ids: Iterable[int]) -> np.ndarray:
    """Reads rows of the table of subwords. Mapping it would hold up to 2 MB of memory for each."""
    file, start, width = _word_table()
    rows = bytearray().join(os.pread(file, 4 * width, start + 4 * width * each) for each in ids)
    return np.frombuffer(rows, "<f4").reshape(-1, width)


@cache
def _word_table() -> tuple[int, int, int]:
    default_weights("numpy", "pread")  # It checks the header and the size.
    file = os.open(_hub_file("model.safetensors"), os.O_RDONLY)
    size = int.from_bytes(os.pread(file, 8, 0), "little")
    table = json.loads(os.pread(file, size, 8))[WORDS]
    return file, 8 + size + table["data_offsets"][0], table["shape"][1]


def verify_cached_files() -> bool:
    """Raises if a file was altered, and returns whether all are there. Loading checks only their shape, since
    reading every byte would slow each start."""
    paths = {name: path for name in _SHA256 if (path := _cached(name))}
    for name, path in paths.items():
        with _undamaged(), Path(path).open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        if digest != _SHA256[name]:
            raise ConfigurationError(_DAMAGED)
    return len(paths) == len(_SHA256)


def forbid_word_cache(tokenizer: Tokenizer | None) -> None:
    """Stops a Unigram or BPE model from remembering the words it has seen, which would outlive an erasure."""
    model = getattr(tokenizer, "model", None)
    if resize := getattr(model, "_resize_cache", None):
        resize(0)
    elif type(model).__name__ in ("Unigram", "BPE"):
        raise ConfigurationError(
            'This version of "tokenizers" cannot be kept from remembering words. Reinstall Paravent.'
        )


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # tokenizers raises a bare Exception for a damaged file.
        if not isinstance(error, OSError | SafetensorError) and type(error) is not Exception:
            raise
        raise ConfigurationError(_DAMAGED) from None


def _cached(name: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(DEFAULT_EMBEDDER, name, revision=DEFAULT_EMBEDDER_REVISION)
    return path if isinstance(path, str) else None


def _hub_file(name: str) -> str:
    if cached := _cached(name):
        return cached
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(DEFAULT_EMBEDDER, name, revision=DEFAULT_EMBEDDER_REVISION)
    except Exception as error:  # noqa: BLE001 - the hub passes on the errors of whichever HTTP client it uses.
        raise ConfigurationError(
            f"Paravent needs {DEFAULT_EMBEDDER}, which is not in the cache and could not be downloaded "
            f"({type(error).__name__}). Connect once, or set HF_HOME to a cache that holds it."
        ) from None
