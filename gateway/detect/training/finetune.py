"""Teaching a tagger a site's own documents."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import reduce
from operator import or_
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch

from paravent.detect.tagger import load_tagger
from paravent.detect.tagger.encoder import Encoder, quiet_transformers
from paravent.detect.tagger.folder import BUILTIN, MANIFEST, read_manifest, write_manifest
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.network import load_network, save_network
from paravent.detect.training.fit import BATCH_TOKENS, fit, partial_label_loss, warm_then_decay
from paravent.detect.training.noise import Noise
from paravent.detect.training.pieces import ANYTHING, PLAIN, LabelledText, text_of, to_example
from paravent.detect.training.score import Score, score
from paravent.errors import InputError, UnavailableError

MIN_EXAMPLES = 20
_BILSTM_RATE = 5e-4
_ENCODER_RATE = 5e-5
_HEAD_RATE = 1e-3
_ENCODER_BATCH = 8

Examples = list[list[LabelledText]]
OnProgress = Callable[[int, int], None]


class TrainingResult(NamedTuple):
    """Holds two scores on the examples set aside. `before` is that of the shipped tagger."""

    version: str
    trained_on: int
    set_aside: int
    before: Score
    after: Score


def finetune(
    examples: Examples, base: str, output: Path, epochs: int, on_progress: OnProgress
) -> TrainingResult:
    """Trains from `base`: "builtin", a folder that this function wrote, or a Hugging Face encoder."""
    random = Random(0)
    torch.manual_seed(0)
    training, set_aside = _split(examples, random)
    output = output.expanduser().resolve()
    folder = BUILTIN if base == "builtin" else Path(base).expanduser()
    try:
        if output.exists() and (not output.is_dir() or any(output.iterdir())):
            raise InputError(f"{output} already exists. Give --out a new or empty folder.")
        output.parent.mkdir(parents=True, exist_ok=True)
        # Private from the start, and in place only when whole.
        draft = Path(tempfile.mkdtemp(dir=output.parent, prefix=f".{output.name}-"))
        try:
            before = score(load_tagger(), set_aside)
            if (folder / MANIFEST).exists() and read_manifest(folder)["architecture"] == "bilstm":
                _train_bilstm(training, folder, draft, epochs, random, on_progress)
            else:
                _train_encoder(training, base, draft, epochs, random, on_progress)
            draft.replace(output)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise UnavailableError(f"{output}: {error.strerror}. Give --out a writable place.") from None
    tagger = load_tagger(output)
    return TrainingResult(tagger.version, len(training), len(set_aside), before, score(tagger, set_aside))


def _split(examples: Examples, random: Random) -> tuple[Examples, Examples]:
    """Sets some examples aside. Copies of a text count once, so that none is on both sides."""
    distinct = list({text_of(pieces): pieces for pieces in examples}.values())
    if len(distinct) < MIN_EXAMPLES:
        raise InputError(
            f"{len(distinct)} distinct usable examples are too few. Give at least {MIN_EXAMPLES}; "
            "500 to 2,000 work best."
        )
    random.shuffle(distinct)
    training, set_aside = distinct[len(distinct) // 10 :], distinct[: len(distinct) // 10]
    if not _labelled_classes(training):
        raise InputError('The examples have no labelled span. Fill in "spans".')
    return training, set_aside


def _labelled_classes(examples: Examples) -> int:
    return reduce(or_, (piece.allowed for pieces in examples for piece in pieces if piece.marked), 0)


def _varied(examples: Examples, random: Random) -> Iterator[list[LabelledText]]:
    """Repeats the examples without end, swapping values so that contexts are learnt, not people."""
    values: dict[int, list[LabelledText]] = {}
    for piece in (piece for pieces in examples for piece in pieces if piece.marked):
        values.setdefault(piece.allowed, []).append(piece)
    noise = Noise(random)
    while True:
        for pieces in random.sample(examples, len(examples)):
            yield noise.apply(
                [
                    random.choice(values[p.allowed]) if p.marked and random.random() < 0.5 else p
                    for p in pieces
                ]
            )


def _train_bilstm(
    examples: Examples, base: Path, output: Path, epochs: int, random: Random, on_progress: OnProgress
) -> None:
    # A class that the site never labels must not be unlearnt.
    absent = ANYTHING & ~_labelled_classes(examples)
    examples = [
        [p if p.marked else LabelledText(p.text, p.allowed | absent) for p in pieces] for pieces in examples
    ]
    tokens = sum(len(to_example(pieces).allowed) for pieces in examples)
    steps = epochs * max(5, tokens // BATCH_TOKENS)
    network = load_network(base)
    fit(
        network,
        _varied(examples, random),
        steps,
        _BILSTM_RATE,
        random,
        lambda step, _: on_progress(step, steps),
    )
    save_network(network, output, base=read_manifest(base)["version"], examples=len(examples))


def _train_encoder(
    examples: Examples, base: str, output: Path, epochs: int, random: Random, on_progress: OnProgress
) -> None:
    labels = dict(enumerate([*CLASSES, "START"]))
    encoder = Encoder(
        base, id2label=labels, label2id={v: k for k, v in labels.items()}, ignore_mismatched_sizes=True
    )
    model = encoder.model.train()
    # A class with no example at all would otherwise soak up the unlabelled words.
    learnable = PLAIN | _labelled_classes(examples)
    head = [p for name, p in model.named_parameters() if not name.startswith(model.base_model_prefix)]
    body = list(model.base_model.parameters())
    optimiser = torch.optim.AdamW(
        [{"params": body}, {"params": head, "lr": _HEAD_RATE}], _ENCODER_RATE, fused=True
    )
    steps = epochs * -(-len(examples) // _ENCODER_BATCH)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: warm_then_decay(step, steps))
    varied = _varied(examples, random)
    for step in range(1, steps + 1):
        for _ in range(_ENCODER_BATCH):
            _add_gradient(encoder, next(varied), learnable)
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        on_progress(step, steps)
    with quiet_transformers():
        model.save_pretrained(output)
        encoder.tokenizer.save_pretrained(output)
    write_manifest(output, "encoder", examples=len(examples))


def _add_gradient(encoder: Encoder, pieces: list[LabelledText], learnable: int) -> None:
    """Adds the gradient one window at a time, so that memory does not grow with the example."""
    tokens, allowed, opens = to_example(pieces)
    ids, firsts = encoder.split(text_of(pieces), tokens)
    for start in range(0, len(ids), encoder.width):
        inside = (start <= firsts) & (firsts < start + encoder.width)
        if inside.any():
            logits = encoder.logits(ids[start : start + encoder.width])[
                torch.from_numpy(firsts[inside] - start)
            ]
            targets = torch.from_numpy(allowed[inside] & learnable), torch.from_numpy(opens[inside])
            partial_label_loss(logits, *targets).backward()
