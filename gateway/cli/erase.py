"""paravent erase and readmit"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paravent.cli.common import Data, Json, PolicyName, SubjectId, open_context, print_json, printable, say
from paravent.cli.notices import received_line, write_notices
from paravent.cli.operating import (
    OneSubject,
    Reason,
    ReceiptFolder,
    counted,
    prepare,
    save_receipt,
)
from paravent.errors import InputError, LegalHoldError, PermissionDeniedError

if TYPE_CHECKING:
    from paravent.audit.notice import Notice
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
    preview: Annotated[
        str | None, typer.Option(metavar="TOKEN", help="Erase what this dry run listed, or else nothing.")
    ] = None,
    received: Annotated[
        datetime | None,
        typer.Option(formats=["%Y-%m-%d", "%d/%m/%Y"], metavar="DATE", help="When the request was received."),
    ] = None,
    out: ReceiptFolder = Path(),
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Erase a subject, or one document, and write a signed receipt and a notice for each recipient."""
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
        bound: dict[str, Any] = {"preview": preview, "received_on": received and received.date()}
        with _written_first(services.erasure_notices(context, subject, document), out):
            if document is not None:
                receipt = services.erase_document(context, subject, document, reason, **bound)
            else:
                receipt = services.erase_subject(context, subject or "", reason, mentions=mentions, **bound)
    say(f"Erased at {receipt.erased_at}. Destroyed: {counted(receipt.destroyed)}.")
    if receipt.mentions.get("records"):
        say(f"Possible mentions elsewhere: {counted(receipt.mentions)}.")
    if "mentions_in_other_records" in receipt.kept and not mentions:
        say("Run it again with --mentions to remove the way back from them.")
    if receipt.backups_unreadable_at is None:
        say("Earlier backups stay readable until `paravent store rotate`.")
    if not receipt.controller:
        say("The receipt names no controller. Set PARAVENT_CONTROLLER for the next ones.")
    return save_receipt(replace(receipt, notices=()), out, as_json)  # They are written already.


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
        for one in plan.documents:
            where = f"held, for {one.subject or 'nobody yet'}" if one.held else one.source or ""
            typer.echo(printable(f"  {one.id}  {where}"))
        if plan.mentions.get("records"):
            typer.echo(f"Possible mentions elsewhere: {counted(plan.mentions)}.")
        if plan.mentioned_in:
            typer.echo(printable(f"In the records of: {', '.join(plan.mentioned_in)}"))
        for notice in plan.recipients:
            typer.echo(received_line(notice))
    say(f"Dry run: nothing was erased. To erase this and no more, use --preview {plan.token}")


@contextmanager
def _written_first(notices: list["Notice"], folder: Path) -> Iterator[None]:
    """Writes the notices before the erasure, after which nothing could make them again."""
    paths = write_notices(notices, folder)
    try:
        yield
    except (InputError, LegalHoldError, PermissionDeniedError):  # After any other, the keys may be gone.
        for path in paths:
            path.unlink()
        raise
