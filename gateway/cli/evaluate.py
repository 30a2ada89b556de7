"""paravent evaluate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paravent.cli.common import Json, PolicyName, print_json, progress

if TYPE_CHECKING:
    from paravent.evidence.evaluation_set import ReferenceSet
    from paravent.finding import Finding


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Labelled documents, one JSON object a line.")],
    against: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Other labels for the same documents: measure their agreement instead."
        ),
    ] = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Measure detection on labelled documents."""
    from paravent.evidence.evaluation_agreement import agreement
    from paravent.evidence.evaluation_set import read_reference
    from paravent.evidence.evaluation_text import agreement_text, evaluation_text

    reference = read_reference(file)
    result = agreement(reference, read_reference(against)) if against else _measure(reference, policy)
    if as_json:
        print_json(result)
    else:
        typer.echo(agreement_text(result) if against else evaluation_text(result))


def _measure(reference: "ReferenceSet", policy_name: str | None) -> dict[str, Any]:
    from paravent.detect.detector import Detector
    from paravent.evidence import evaluation
    from paravent.policies.schema import Policy
    from paravent.settings import Settings

    settings = Settings.load(policy=policy_name)
    policy = Policy.load(settings.policy)
    detector = Detector(policy, settings)
    with progress() as bars:
        task = bars.add_task("Measuring", total=len(reference.examples))

        def find(text: str) -> list["Finding"]:
            bars.advance(task)
            return detector.find(text)

        return evaluation.evaluate(reference, find, policy, detector.method)
