"""The network: word features, a convolution over neighbours, then a two-layer BiLSTM."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import nn

from paravent.detect.tagger.features import FORM_BUCKETS, WORD_BUCKETS, WordFeatures
from paravent.detect.tagger.folder import WEIGHTS, read_manifest, write_manifest
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.spelling import BUCKET_BITS, HINTS
from paravent.detect.tagger.subwords import WIDTH, load_subwords, require_subwords
from paravent.detect.tagger.tokens import GAPS

_WORD = 160
_STATE = 128
_SPELLING = 48


class SpellingModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.ngrams = nn.EmbeddingBag.from_pretrained(
            torch.zeros(2**BUCKET_BITS, 12), freeze=False, mode="sum", padding_idx=0, sparse=True
        )
        self.head = nn.Sequential(nn.Linear(12, 64), nn.ReLU(), nn.Linear(64, len(HINTS)))

    def forward(self, buckets: torch.Tensor) -> torch.Tensor:
        if torch.is_grad_enabled():
            return self.head(self.ngrams(buckets))
        # The padding's row is zero. Adding it is several times as fast as leaving it out.
        return self.head(nn.functional.embedding_bag(buckets, self.ngrams.weight, mode="sum"))

    @torch.no_grad()
    def hints(self, ngrams: np.ndarray) -> np.ndarray:
        return np.asarray(self(torch.from_numpy(ngrams)).sigmoid().numpy())


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.spelling_model = SpellingModel().requires_grad_(False)
        self.vectors = nn.Linear(2 * WIDTH, _WORD)
        self.hints = nn.Linear(len(HINTS), _WORD, bias=False)
        self.spellings = nn.EmbeddingBag(WORD_BUCKETS, _SPELLING, mode="sum")
        self.widen_spellings = nn.Linear(_SPELLING, _WORD, bias=False)
        self.forms = nn.EmbeddingBag(FORM_BUCKETS, _WORD, mode="sum")
        self.gaps = nn.Embedding(len(GAPS) ** 2, _WORD)
        self.norm = nn.LayerNorm(_WORD)
        self.neighbours = nn.Conv1d(_WORD, _WORD, 3, padding=1)
        self.lower = nn.LSTM(_WORD, _STATE, bidirectional=True, batch_first=True)
        self.upper = nn.LSTM(2 * _STATE, _STATE, bidirectional=True, batch_first=True)
        self.output = nn.Linear(2 * _STATE + _WORD, len(CLASSES) + 1)
        for table, spread in (self.spellings, 0.03), (self.forms, 0.1), (self.gaps, 0.1):
            nn.init.normal_(table.weight, std=spread)

    def embed(self, features: WordFeatures) -> torch.Tensor:
        """Returns one vector for each distinct word, whatever its context."""
        vectors, hints, spellings, forms = map(torch.from_numpy, features)
        vectors = self.vectors(nn.functional.layer_norm(vectors, (2 * WIDTH,)))
        spellings = self.widen_spellings(self.spellings(spellings))
        # So that an unknown word is judged by its context, and a known one is not learnt by heart.
        meaning = self._drop(vectors, 0.06) + self._drop(spellings, 0.3)
        return self._drop(meaning, 0.03) + self._drop(self.hints(hints), 0.08) + self.forms(forms)

    def forward(self, words: torch.Tensor, gaps: torch.Tensor) -> torch.Tensor:
        """Returns a logit for each class, then one for "a new span starts here".

        It takes embedded words (batch, n) and gaps (batch, n + 1).
        """
        tokens = self._thin(self.norm(words + self.gaps(gaps[:, :-1] * len(GAPS) + gaps[:, 1:])))
        tokens = tokens + self.neighbours(tokens.transpose(1, 2)).transpose(1, 2).relu()
        lower = self._thin(self.lower(tokens)[0])
        return self.output(torch.cat([self.upper(lower)[0] + lower, tokens], 2))

    def _drop(self, rows: torch.Tensor, rate: float) -> torch.Tensor:
        return rows * (torch.rand(len(rows), 1) > rate) if self.training else rows

    def _thin(self, sequences: torch.Tensor) -> torch.Tensor:
        """Applies dropout with one mask for a whole sequence, which costs next to nothing on a CPU."""
        if not self.training:
            return sequences
        return sequences * nn.functional.dropout(torch.ones(len(sequences), 1, sequences.shape[2]), 0.12)


def save_network(network: Network, folder: Path, **details: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(save({name: value.half() for name, value in network.state_dict().items()}))
    write_manifest(folder, "bilstm", subwords=load_subwords().fingerprint, **details)


def load_network(folder: Path) -> Network:
    require_subwords(folder, read_manifest(folder))
    network = Network()
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network
