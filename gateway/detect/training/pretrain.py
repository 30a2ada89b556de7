"""Teaching the spelling model which words are names, towns, drugs and disease words."""

import math
import re
from collections.abc import Iterable
from random import Random

import numpy as np
import torch

from paravent.detect.tagger.network import SpellingModel
from paravent.detect.tagger.spelling import HINTS, hash_ngrams
from paravent.detect.training.lexicons import Lexicons
from paravent.normalise import fold

_WORD = re.compile(r"[a-z]{2,}")
_BATCH = 4096


def pretrain(
    model: SpellingModel, lexicons: Lexicons, other_words: Iterable[str], epochs: int, random: Random
) -> None:
    targets = _targets(lexicons)
    known = list(targets)
    nothing = [0.0] * len(HINTS)
    for word in _WORD.findall(fold(" ".join(other_words))):
        targets.setdefault(word, nothing)
    buckets, expected = (
        torch.from_numpy(hash_ngrams(list(targets))),
        torch.from_numpy(np.array(list(targets.values()), np.float32)),
    )
    model.requires_grad_(True)
    optimisers = (
        torch.optim.Adagrad(model.ngrams.parameters(), 0.15),
        torch.optim.Adam(model.head.parameters(), 3e-3),
    )
    for _ in range(epochs):
        # New non-words each time, so that an unseen word is not taken for a member.
        made_up = [random.choice(known)[:4] + random.choice(known)[-5:] for _ in range(len(known) // 5)]
        made_up = [word for word in made_up if word not in targets]
        inputs = torch.cat([buckets, torch.from_numpy(hash_ngrams(made_up))])
        outputs = torch.cat([expected, torch.zeros(len(made_up), len(HINTS))])
        for rows in torch.randperm(len(inputs)).split(_BATCH):
            model.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(
                model(inputs[rows]), outputs[rows]
            ).backward()
            with torch.sparse.check_sparse_tensor_invariants(False):
                for optimiser in optimisers:
                    optimiser.step()
    model.zero_grad()
    model.requires_grad_(False)


def _targets(lexicons: Lexicons) -> dict[str, list[float]]:
    targets: dict[str, list[float]] = {}

    def note(entry: str, hint: int, value: float = 1.0) -> None:
        for word in _WORD.findall(fold(entry)):
            row = targets.setdefault(word, [0.0] * len(HINTS))
            row[hint] = max(row[hint], value)

    counted = (
        (lexicons.first_names, 30, 30_000),
        (lexicons.surnames, 50, 10_000),
        (lexicons.communes, 500, 50_000),
    )
    for index, (counts, rare, common) in enumerate(counted):
        for name, count in counts.items():
            # "Pont" in "Pont-Aven" says little about the word "pont".
            if name.isalpha():
                note(name, 2 * index)
                note(name, 2 * index + 1, min(1.0, math.log(count / rare) / math.log(common / rare)))
    for entry in lexicons.brands + lexicons.substances:
        note(entry, HINTS.index("drug"))
    for entry in lexicons.clinical_terms + lexicons.rare_diseases:
        note(" ".join(word for word in entry.split() if word.islower()), HINTS.index("disease word"))
    return targets
