"""A local sentence-transformers model, on a GPU when there is one."""

import re
import threading
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from paravent.alias_format import DEFAULT_MASK, placeholders
from paravent.errors import ConfigurationError, UnavailableError
from paravent.finding import SafeText
from paravent.settings import DEFAULT_EMBEDDER

# The commit of DEFAULT_EMBEDDER. A store knows its embedder by name alone, so its weights must never move.
DEFAULT_EMBEDDER_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

_BLACKED_OUT = re.compile("█+")
# A CPU is fastest while a batch stays in its cache, a GPU when it is kept full.
_CPU_TOKENS, _GPU_TOKENS = 768, 16_384
_TEXTS_AT_ONCE = 512  # A tokenizer's output is a hundred times the size of its input.
_LONGEST_PASSAGE = 128  # In tokens, whatever the model's window: a prompt pays for each passage whole.
_PROMPTED = " with its prompts"
_E5 = re.compile(r"(?:^|[/-])e5-(?:small|base|large)(?:-v2)?/?$")  # They need prompts, and declare none.


class _Prompts(NamedTuple):
    query: str = ""
    passage: str = ""


class Embedder:
    def __init__(self, name: str) -> None:
        from paravent.connectors.packed_bert import PackedBert, is_plain_bert

        self._mask = DEFAULT_MASK
        self._model = model = _load(name)
        if not callable(model.tokenizer):
            raise ConfigurationError(f'The embedder "{name}" is not a transformer model. Choose one that is.')
        self.name = name  # What a store knows its vectors by.
        self._declared, self._prompts = _prompts_of(name, model), _Prompts()
        self._lock = threading.Lock()  # A fast tokenizer changes its own settings during a call.
        self._packed = PackedBert(model[0].auto_model) if is_plain_bert(model) else None
        self._budget = _CPU_TOKENS if model.device.type == "cpu" else _GPU_TOKENS
        _forbid_word_cache(model.tokenizer)
        taken = model.tokenizer.num_special_tokens_to_add()
        prompt = self.count_tokens([self._declared.passage])[0]
        self.window: int = min(model.max_seq_length - prompt, _LONGEST_PASSAGE) - taken

    def for_store(self, recorded: str | None) -> "Embedder":
        """Applies the model's query and passage prompts, unless the store was indexed without them."""
        if recorded == self.name or not any(self._declared):
            return self
        other = copy(self)
        other.name, other._prompts = self.name + _PROMPTED, self._declared
        return other

    def with_mask(self, mask: str) -> "Embedder":
        """Returns an embedder that shares this one's model, for the text of a policy with this mask."""
        other = copy(self)
        other._mask = mask
        return other

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        """Counts an alias as one token, so that a run of them still fills a window."""
        counts = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            plain, aliases = zip(*map(self._plain, texts[start : start + _TEXTS_AT_ONCE]), strict=True)
            with self._lock:
                tokens = self._tokenise(plain, add_special_tokens=False)
            counts += [len(ids) + count for ids, count in zip(tokens, aliases, strict=True)]
        return counts

    def embed(self, texts: Sequence[SafeText]) -> np.ndarray:
        """Returns a unit row for each passage. They are still personal data: seal them before storing."""
        return self._embed_all(texts, self._prompts.passage)

    def embed_question(self, question: SafeText) -> np.ndarray:
        return np.asarray(self._embed_all([question], self._prompts.query)[0])

    def _embed_all(self, texts: Sequence[str], prompt: str) -> np.ndarray:
        try:
            starts = range(0, len(texts), _TEXTS_AT_ONCE)
            parts = [self._embed(texts[start : start + _TEXTS_AT_ONCE], prompt) for start in starts]
            return np.concatenate(parts) if parts else np.empty((0, 0), np.float32)
        except (RuntimeError, ValueError, MemoryError) as error:
            cause = type(error).__name__
        raise UnavailableError(f"The embedder failed ({cause}). Check the machine's memory, and try again.")

    def _embed(self, texts: Sequence[str], prompt: str) -> np.ndarray:
        plain = [self._plain(text)[0] for text in texts]
        with self._lock:
            tokens = self._tokenise(
                [prompt + text for text in plain], truncation=True, max_length=self._model.max_seq_length
            )
        # Without any, the library applies the model's default prompt, as it did for the first stores.
        own_prompt = prompt if any(self._prompts) else None
        rows: dict[int, np.ndarray] = {}
        for batch in _batches([len(ids) for ids in tokens], self._budget):
            # Taken for each batch, so that a question does not wait for a whole ingest.
            with self._lock:
                if self._packed:
                    vectors = self._packed.means([tokens[place] for place in batch]).numpy()
                else:
                    own = [plain[place] for place in batch]
                    vectors = self._model.encode(
                        own, prompt=own_prompt, batch_size=len(own), show_progress_bar=False
                    )
            rows.update(zip(batch, vectors, strict=True))
        ordered = np.array([rows[place] for place in range(len(texts))], dtype=np.float32)
        ordered /= np.linalg.norm(ordered, axis=1, keepdims=True).clip(1e-12)
        return ordered

    def _tokenise(self, texts: Sequence[str], **options: Any) -> list[list[int]]:
        ids: list[list[int]] = self._model.tokenizer(list(texts), verbose=False, **options)["input_ids"]
        return ids

    def _plain(self, text: str) -> tuple[str, int]:
        """Removes aliases and masks, and counts them. Each takes up to 12 tokens and says nothing."""
        text, count = placeholders(self._mask).subn(" ", text)
        text, blacked_out = _BLACKED_OUT.subn(" ", text)
        return text.strip().encode(errors="replace").decode(), count + blacked_out


def _prompts_of(name: str, model: Any) -> _Prompts:
    declared = model.prompts or {}
    default = declared.get(model.default_prompt_name, "")
    passage = next(filter(None, map(declared.get, ("document", "passage", "corpus"))), "")
    if declared.get("query") or passage:
        return _Prompts(declared.get("query") or default, passage)
    return _Prompts("query: ", "passage: ") if _E5.search(name) else _Prompts()


def _batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Yields the places of texts of like length, at most `budget` tokens together once padded."""
    batch: list[int] = []
    for place in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[place] > budget:
            yield batch
            batch = []
        batch.append(place)
    yield batch


def _forbid_word_cache(tokenizer: Any) -> None:
    """Stops a Unigram or BPE model from remembering the words it has seen, which would outlive an erasure."""
    model = getattr(getattr(tokenizer, "backend_tokenizer", None), "model", None)
    if resize := getattr(model, "_resize_cache", None):
        resize(0)
    elif type(model).__name__ in ("Unigram", "BPE"):
        raise ConfigurationError(
            'This version of "tokenizers" cannot be kept from remembering words. Reinstall Paravent.'
        )


@lru_cache(maxsize=2)
def load_embedder(name: str) -> Embedder:
    return Embedder(name)


def _load(name: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    revision = DEFAULT_EMBEDDER_REVISION if name == DEFAULT_EMBEDDER else None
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
