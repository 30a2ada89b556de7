"""From each token's probabilities to spans."""

from collections.abc import Iterator

import numpy as np

from paravent.detect.span import Span
from paravent.detect.tagger.labels import CLASSES, IDENTIFIERS, TRAITS
from paravent.detect.tagger.tokens import SPACE, Tokens
from paravent.errors import DetectionError

THRESHOLD = 0.5
_BESIDE, _REACH = 0.2, 3
_GROUPS = slice(1, 1 + len(IDENTIFIERS)), slice(len(CLASSES) - len(TRAITS), len(CLASSES))


def to_probabilities(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits[..., :-1] - logits[..., :-1].max(-1, keepdims=True))
    return np.concatenate([odds / odds.sum(-1, keepdims=True), sigmoid(logits[..., -1:])], -1)


def sigmoid(values: np.ndarray) -> np.ndarray:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))  # This form cannot overflow.


def decode(tokens: Tokens, probabilities: np.ndarray, threshold: float, source: str = "tagger") -> list[Span]:
    """Turns `probabilities`, a column for each class and one for "a new span starts here", into spans.

    A token is marked when its classes together reach the threshold: a word that may be a surname or a town is
    hidden, though neither alone is likely enough.
    """
    if not np.isfinite(probabilities).all():
        raise DetectionError("The tagger's weights give no usable score. Copy or train it again.")
    spans = []
    for group in _GROUPS:
        classes = probabilities[:, group]
        scores = classes.sum(1)
        for run in _runs(_marked(scores, threshold, tokens), probabilities[:, -1] > 0.5):
            kept = [index for index in run if tokens.words[index][0].isalnum()]
            if not kept:
                continue
            first = kept[0] - (kept[0] > run[0] and tokens.words[kept[0] - 1] == "+")
            entity = CLASSES[group][int(classes[kept].sum(0).argmax())]
            score = min(float(scores[kept].max()), 1.0)
            spans.append(Span(tokens.starts[first], tokens.end(kept[-1]), entity, score, source))
    return sorted(spans)


def _marked(scores: np.ndarray, threshold: float, tokens: Tokens) -> np.ndarray:
    """Also marks a doubtful word that touches a sure one on its line: half a name hidden is a leak."""
    marked, doubtful = scores >= threshold, scores >= _BESIDE
    joined = tokens.gaps[1:-1] <= SPACE
    for _ in range(_REACH):
        beside = np.append(marked[1:] & joined, False) | np.append(False, marked[:-1] & joined)
        marked = marked | (doubtful & beside)
    return marked


def _runs(marked: np.ndarray, opens: np.ndarray) -> Iterator[list[int]]:
    run: list[int] = []
    for index in np.flatnonzero(marked).tolist():
        if run and (index > run[-1] + 1 or opens[index]):
            yield run
            run = []
        run.append(index)
    if run:
        yield run
