"""paravent erase and readmit"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, SubjectId, open_context, print_json, printable, say
from paravent.cli.operating import (
    OneSubject,
    Reason,
    ReceiptFolder,
    counted,
    prepare,
    save_receipt,
)

if TYPE_CHECKING:
    from paravent.services import Plan


def erase(
    subject: SubjectId = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="It goes on the receipt.")] = "erasure request",
    document: Annotated[
        str | None,
        typer.Option(metavar="ID|FILE", help="Erase this document alone: its id, or the file ingested."),
    ] = None,
    reference: Annotated[bool, typer.Option("--reference", help="The document is about nobody.")] = False,
    mentions: Annotated[
        bool, typer.Option("--mentions", help="Also remove the way back to this person from other records.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would go, and erase nothing.")
    ] = False,
    out: ReceiptFolder = Path(),
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Erase a subject, or one document, and write a signed receipt."""
    if (subject is None) != reference or (reference and document is None):
        raise typer.BadParameter("give --subject, or --reference with --document.")
    if mentions and document is not None:
        raise typer.BadParameter("--mentions goes with a whole subject, not with --document.")
    from paravent import services

    with open_context(data, policy) as context:
        if dry_run and document is not None:
            return _show(services.plan_document_erasure(context, subject, document), as_json)
        if dry_run:
            return _show(services.plan_erasure(context, subject or "", mentions=mentions), as_json)
        prepare(out)
        if document is not None:
            receipt = services.erase_document(context, subject, document, reason)
        else:
            receipt = services.erase_subject(context, subject or "", reason, mentions=mentions)
    say(f"Erased at {receipt.erased_at}. Destroyed: {counted(receipt.destroyed)}.")
    if receipt.mentions.get("records"):
        say(f"Possible mentions elsewhere: {counted(receipt.mentions)}.")
    if "mentions_in_other_records" in receipt.kept and not mentions:
        say("Run it again with --mentions to remove the way back from them.")
    if receipt.backups_unreadable_at is None:
        say("Earlier backups stay readable until `paravent store rotate`.")
    return save_receipt(receipt, out, as_json)


def readmit(subject: OneSubject, reason: Reason, data: Data = None, policy: PolicyName = None) -> None:
    """Let an erased subject be ingested again."""
    from paravent import services

    with open_context(data, policy) as context:
        services.readmit(context, subject, reason)
    say("Readmitted, with an empty record.")


def _show(plan: "Plan", as_json: bool) -> None:
    if as_json:
        print_json(asdict(plan))
    else:
        typer.echo(f"Would destroy: {counted(plan.destroyed)}.")
        if plan.mentions.get("records"):
            typer.echo(f"Possible mentions elsewhere: {counted(plan.mentions)}.")
        if plan.mentioned_in:
            typer.echo(printable(f"In the records of: {', '.join(plan.mentioned_in)}"))
    say("Dry run: nothing was erased.")
