"""The recipe of the shipped weights."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.network import Network, save_network
from paravent.detect.tagger.subwords import load_subwords
from paravent.detect.training.documents import Documents
from paravent.detect.training.fit import fit
from paravent.detect.training.grammar import Grammar, Template, read_templates
from paravent.detect.training.lexicons import Lexicons
from paravent.detect.training.noise import Noise
from paravent.detect.training.pieces import LabelledText, text_of
from paravent.detect.training.pretrain import pretrain
from paravent.detect.training.prose import read_incident_reports
from paravent.detect.training.score import Score, score
from paravent.detect.training.values import build_grammar
from paravent.detect.training.vocabulary import Vocabulary

STEPS = 10_500
SEED = 1
RATE = 3e-3
_SPELLING_EPOCHS = 8
_NOTATION = re.compile(r"\[[^]]*\]|\{\w+\}|\\[nt]")


class Sources:
    """Holds all that the tagger learns from."""

    def __init__(self, data: Path) -> None:
        self.lexicons = Lexicons.read(data / "lexicons")
        self.incident_reports = read_incident_reports(data / "labelled" / "popcorn-train.jsonl")
        others = [piece for sentence in self.incident_reports for piece in sentence if not piece.marked]
        self.words = _ordinary_words(others)

    def grammar(self, random: Random) -> Grammar:
        written = [LabelledText(_NOTATION.sub(" ", template.source)) for template in _seen_templates()]
        words = self.words + _ordinary_words(written)
        return build_grammar(Vocabulary(self.lexicons, words, random), random)

    def documents(self, random: Random) -> Documents:
        return Documents(self.grammar(random), _seen_templates(), self.incident_reports, random)


def _seen_templates() -> list[Template]:
    return [template for template in read_templates() if not template.held_out]


def rebuild(sources: Sources, output: Path, steps: int, on_step: Callable[[int, float], None]) -> None:
    torch.manual_seed(SEED)
    network = Network()
    other_words = sources.words + load_subwords().whole_words()
    pretrain(network.spelling_model, sources.lexicons, other_words, _SPELLING_EPOCHS, Random(SEED))
    random = Random(SEED)
    fit(network, sources.documents(random), steps, RATE, random, on_step)
    save_network(network, output, steps=steps, seed=SEED)


def measure(sources: Sources, folder: Path) -> dict[str, Score]:
    """Scores the tagger on the templates that training never sees, each filled five times."""
    random = Random(SEED + 1)
    tagger, grammar, noise = load_tagger(folder), sources.grammar(random), Noise(random)
    examples = [
        grammar.fill(*template) for template in read_templates() if template.held_out for _ in range(5)
    ]
    return {"clean": score(tagger, examples), "with noise": score(tagger, map(noise.apply, examples))}


def _ordinary_words(pieces: list[LabelledText]) -> list[str]:
    """Returns the words met in lower case, the frequent ones a few times over."""
    counts = Counter(
        re.findall(r"\b[a-zà-ÿ]{4,}\b", text_of(LabelledText(f"{piece.text} ") for piece in pieces))
    )
    return [word for word, count in counts.items() for _ in range(count.bit_length())]
