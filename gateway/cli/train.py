"""`paravent train`: fine-tune the tagger on a site's own labelled examples."""

from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Json, print_json, progress, say

_ADVISED_EXAMPLES = 500
_PROBLEMS_SHOWN = 20


def train(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Labelled examples, as JSONL.")],
    output: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new folder for the tagger.")],
    base: Annotated[
        str, typer.Option(metavar="NAME|DIR", help="builtin, a trained folder, or a Hugging Face encoder.")
    ] = "builtin",
    epochs: Annotated[int, typer.Option(min=1, max=100, help="Passes over the examples.")] = 8,
    as_json: Json = False,
) -> None:
    """Fine-tune the tagger on your own labelled examples."""
    from paravent.detect.training.labelled import read_labelled

    read = [read_labelled(file) for file in files]
    examples = [example for labelled in read for example in labelled.examples]
    problems = [problem for labelled in read for problem in labelled.problems]
    for problem in problems[:_PROBLEMS_SHOWN]:
        say(problem)
    if problems:
        say(f"Lines left out: {len(problems)}.")

    from paravent.detect.training.finetune import finetune

    with progress() as bars:
        task = bars.add_task("Training", total=None)
        outcome = finetune(
            examples, base, output, epochs, lambda done, total: bars.update(task, completed=done, total=total)
        )
    if len(examples) < _ADVISED_EXAMPLES:
        say(f"Only {len(examples)} examples: {_ADVISED_EXAMPLES} to 2,000 work best.")
    say("These weights derive from personal data and may reveal it. Protect them as you do the examples.")
    if as_json:
        scores = {"before": outcome.before._asdict(), "after": outcome.after._asdict()}
        print_json(outcome._asdict() | scores | {"output": output, "problems": problems})
        return
    typer.echo(
        f"Trained on {outcome.trained_on} examples. On the {outcome.set_aside} set aside, without the rules:"
    )
    typer.echo(f"  shipped tagger: {outcome.before}\n  new tagger:     {outcome.after}")
    typer.echo(f"To use it, set detectors.tagger to {output.resolve()} in your policy.")
