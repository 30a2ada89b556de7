"""paravent audit"""

import re
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, open_context, print_json
from paravent.cli.operating import read_receipt

app = typer.Typer(help="Check the audit log.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def verify(
    receipt: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The log must reach this receipt's checkpoint.")
    ] = None,
    checkpoint: Annotated[
        list[str] | None,
        typer.Option(metavar="N:HASH", help="The log must reach what an earlier run printed."),
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Check the chain and its signatures, and print a checkpoint to keep elsewhere."""
    from paravent.audit.log import Checkpoint
    from paravent.services import verify_audit

    heads = [Checkpoint(*_checkpoint(written)) for written in checkpoint or ()]
    receipts = [read_receipt(path) for path in receipt or ()]
    with open_context(data, None) as context:
        head = verify_audit(context, receipts, [head for head in heads if head.sequence])
    if as_json:
        print_json({"valid": True, "entries": head.sequence, "checkpoint": f"{head.sequence}:{head.hash}"})
    else:
        typer.echo(f"Valid: {head.sequence} entries. Checkpoint {head.sequence}:{head.hash}")


def _checkpoint(written: str) -> tuple[int, str]:
    if not (match := re.fullmatch(r"(\d{1,18}):([0-9a-f]+)", written.strip().lower())):
        raise typer.BadParameter("write a checkpoint as `paravent audit verify` prints it, N:HASH.")
    return int(match[1]), match[2]
