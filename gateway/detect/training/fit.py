"""The training loop of the BiLSTM."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random

import numpy as np
import torch

from paravent.detect.tagger.features import WordFeatures, describe
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.network import Network
from paravent.detect.tagger.tokens import EDGE
from paravent.detect.tagger.torch_network import TorchSubwords
from paravent.detect.training.pieces import ANYTHING, PLAIN, LabelledText, LabelledTokens, cut, to_example

_LONGEST = 160
BATCH_TOKENS = 1400
_POOL = 3000


def fit(
    network: Network,
    documents: Iterable[list[LabelledText]],
    steps: int,
    rate: float,
    random: Random,
    on_step: Callable[[int, float], None],
    planned: int | None = None,
) -> None:
    """Trains the network on `documents`, which must be endless. The rate decays over `planned` steps."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: warm_then_decay(step, planned or steps)
    )
    batches = islice(_batches(iter(documents), network, random), steps)
    for step, (words, rows, gaps, allowed, opens) in enumerate(batches, 1):
        network.train()
        logits = network(torch.nn.functional.embedding(rows, network.embed(words)), gaps)
        loss = partial_label_loss(logits, allowed, opens)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        on_step(step, loss.item())
    network.eval()


def warm_then_decay(step: int, steps: int) -> float:
    return min((step + 1) / min(100, steps / 10 + 1), 1.0, 0.01 + (1 - step / steps) / 0.7)


def partial_label_loss(logits: torch.Tensor, allowed: torch.Tensor, opens: torch.Tensor) -> torch.Tensor:
    """Counts any of a token's allowed classes as right, and a miss as worse than a false alarm."""
    wrong = (allowed[..., None] >> torch.arange(len(CLASSES))) & 1 == 0
    scores = logits[..., :-1]
    of_class = scores.logsumexp(-1) - scores.masked_fill(wrong, -1e4).logsumexp(-1)
    of_start = torch.nn.functional.binary_cross_entropy_with_logits(
        logits[..., -1], opens.float(), reduction="none"
    )
    marked = allowed & PLAIN == 0
    return (of_class * (1 + 0.3 * marked) + 0.5 * of_start * marked).mean()


def _batches(
    documents: Iterator[list[LabelledText]], network: Network, random: Random
) -> Iterator[tuple[WordFeatures, torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]]:
    """Groups examples of about one length, and describes a word once for a whole pool."""
    subwords = TorchSubwords()
    while True:
        pool = [part for pieces in islice(documents, _POOL) for part in cut(to_example(pieces), _LONGEST)]
        distinct = list(dict.fromkeys(word for example in pool for word in example.tokens.words))
        features = describe(distinct, subwords, network.spelling_model.hints)
        row_of = {word: row for row, word in enumerate(distinct)}
        groups: list[list[LabelledTokens]] = [[]]
        for example in sorted(pool, key=lambda example: len(example.allowed)):
            if (len(groups[-1]) + 1) * len(example.allowed) > BATCH_TOKENS:
                groups.append([])
            groups[-1].append(example)
        random.shuffle(groups)
        for group in groups:
            rows, gaps, allowed, opens = _padded(group, row_of)
            used, rows = rows.unique(return_inverse=True)
            yield WordFeatures(*(table[used.numpy()] for table in features)), rows, gaps, allowed, opens


def _padded(group: list[LabelledTokens], row_of: dict[str, int]) -> list[torch.Tensor]:
    shape = len(group), len(group[-1].allowed)
    rows, allowed, opens = np.zeros(shape, np.int64), np.full(shape, ANYTHING), np.zeros(shape, bool)
    gaps = np.full((shape[0], shape[1] + 1), EDGE)
    for line, example in enumerate(group):
        count = len(example.allowed)
        rows[line, :count] = [row_of[word] for word in example.tokens.words]
        gaps[line, : count + 1] = example.tokens.gaps
        allowed[line, :count], opens[line, :count] = example.allowed, example.opens
    return [torch.from_numpy(array) for array in (rows, gaps, allowed, opens)]
