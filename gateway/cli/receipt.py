"""paravent receipt"""

from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, SubjectId, open_context, print_json, printable, say
from paravent.cli.operating import (
    ReceiptFolder,
    counted,
    prepare,
    read_receipt,
    read_small,
    save_receipt,
    signing_store,
)
from paravent.errors import NotFoundError

app = typer.Typer(
    help="Verify, list or issue again the receipts of erasures.", no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The receipt's JSON file.")],
    public_key: Annotated[
        Path | None, typer.Option(metavar="PEM", help="From `paravent receipt key`. Without it, the store's.")
    ] = None,
    subject: SubjectId = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Check a receipt's signature and, with --subject and the .salt file beside it, whom it is about."""
    from paravent.services import verify_receipt

    receipt = read_receipt(file)
    salt = read_small(file.with_suffix(".salt")).decode(errors="replace") if subject is not None else None
    if public_key:
        receipt.verify(read_small(public_key), subject, salt)
    else:
        with signing_store(data) as context:
            verify_receipt(context, receipt, subject, salt)
    if as_json:
        print_json({"valid": True, "subject_checked": subject is not None, "receipt": receipt.to_dict()})
        return
    lines = [
        f"Valid: signed by key {receipt.signing_key}" + (", about this subject." if subject else "."),
        f"Erased ({receipt.scope}) at {receipt.erased_at} by {receipt.operator}: {receipt.reason}",
        *[f"Controller: {receipt.controller}"] * bool(receipt.controller),
        *[f"Request received on {receipt.received_on}."] * bool(receipt.received_on),
        f"Destroyed: {counted(receipt.destroyed)}.",
        f"Unreadable in backups: {receipt.backups_unreadable_at or 'not until the keys are rotated'}.",
    ]
    typer.echo(printable("\n".join(lines)))


@app.command()
def key(data: Data = None) -> None:
    """Print the public key that verifies this store's receipts. It never changes."""
    with open_context(data, None) as context:
        typer.echo(context.public_key, nl=False)


@app.command("list")
def list_receipts(subject: SubjectId = None, data: Data = None, as_json: Json = False) -> None:
    """List the receipts, or one subject's, and whether the erasure has reached the backups."""
    from paravent.services import receipts, receipts_about

    with open_context(data, None) as context:
        issued = list(receipts(context) if subject is None else receipts_about(context, subject))
    if as_json:
        print_json([receipt.to_dict() for receipt in issued])
        return
    for receipt in issued:
        stage = "live system and backups" if receipt.backups_unreadable_at else "live system"
        stage = "void" if receipt.void else stage
        typer.echo(f"{receipt.id}  {receipt.erased_at}  {receipt.scope:8}  {stage}")
    if not issued:
        say("Nothing has been erased.")


@app.command()
def issue(
    receipt_id: Annotated[str, typer.Argument(metavar="ID", help="As `paravent receipt list` shows it.")],
    subject: Annotated[
        str | None, typer.Option(metavar="ID", help="Whom it is about, to get it with a new salt.")
    ] = None,
    out: ReceiptFolder = Path(),
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Write a receipt again, as things stand: after a rotation it also covers the backups."""
    from paravent.services import receipt, receipts_about

    with open_context(data, None) as context:
        issued = receipt(context, receipt_id)
        if subject is not None:
            theirs = {one.id: one for one in receipts_about(context, subject)}
            if issued.id not in theirs:
                raise NotFoundError("This receipt is not about this subject. Check both ids.")
            issued = theirs[issued.id]
    prepare(out)
    save_receipt(issued, out, as_json)
