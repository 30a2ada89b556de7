"""The recipe of the shipped weights."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.folder import read_manifest
from paravent.detect.tagger.network import Network, load_network, save_network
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


class Stage(NamedTuple):
    """Describes one run of training. Its rate decays over `planned` steps, of which `steps` are taken."""

    steps: int
    planned: int
    rate: float


STAGES = Stage(10_500, 12_000, 3e-3), Stage(4_000, 4_000, 1.5e-3)
SEED = 1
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


def rebuild(
    sources: Sources,
    output: Path,
    stages: Sequence[Stage],
    on_step: Callable[[int, float], None],
    start: Path | None = None,
) -> None:
    """Runs the stages, and saves after each. From the weights in `start`, it skips those that made them."""
    network = load_network(start) if start else _new_network(sources)
    done, steps = read_manifest(start).get("steps", 0) if start else 0, 0
    for seed, stage in enumerate(stages, SEED):
        steps += stage.steps
        if steps > done:
            torch.manual_seed(seed)
            random = Random(seed)
            fit(network, sources.documents(random), stage.steps, stage.rate, random, on_step, stage.planned)
            save_network(network, output, steps=steps, seed=SEED)
            network = load_network(output)  # Rounded as it is stored, so that resuming changes nothing.


def _new_network(sources: Sources) -> Network:
    torch.manual_seed(SEED)
    network = Network()
    other_words = sources.words + load_subwords().whole_words()
    pretrain(network.spelling_model, sources.lexicons, other_words, _SPELLING_EPOCHS, Random(SEED))
    return network


def measure(sources: Sources, folder: Path) -> dict[str, Score]:
    """Scores the tagger on the templates that training never sees, each filled five times."""
    random = Random(0)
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
