"""Rebuilds the shipped weights: `python -m paravent.detect.training DATA`."""

import argparse
import sys
from pathlib import Path

import torch

from paravent.detect.tagger.folder import BUILTIN
from paravent.detect.training.rebuild import STAGES, Sources, Stage, measure, rebuild
from paravent.errors import ParaventError

_REPORT_EVERY = 250


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m paravent.detect.training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lexicons/ and labelled/")
    parser.add_argument(
        "--out", dest="output", type=Path, default=BUILTIN, help="by default, over the shipped weights"
    )
    parser.add_argument("--steps", type=int, help="one stage of this length, in place of the recipe's")
    parser.add_argument("--from", dest="start", type=Path, help="weights that an earlier stage saved")
    parser.add_argument("--measure", action="store_true", help="only score the weights in --out")
    arguments = parser.parse_args()
    stages = [Stage(arguments.steps, arguments.steps, STAGES[0].rate)] if arguments.steps else STAGES
    losses = []

    def report(step: int, loss: float) -> None:
        losses.append(loss)
        if step % _REPORT_EVERY == 0:
            mean = sum(losses[-_REPORT_EVERY:]) / _REPORT_EVERY
            print(f"step {step} of this stage: loss {mean:.4f}", file=sys.stderr, flush=True)

    # One thread gives the same weights on every run, and tiny numbers slow an LSTM down several times.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        sources = Sources(arguments.data)
        if not arguments.measure:
            rebuild(sources, arguments.output, stages, report, arguments.start)
        for name, result in measure(sources, arguments.output).items():
            print(f"Held-out templates, {name}: {result}")
    except ParaventError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
