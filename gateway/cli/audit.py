"""paravent audit"""

import re
from dataclasses import asdict
from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, SubjectId, open_context, print_json, printable, say
from paravent.cli.operating import read_receipt

app = typer.Typer(help="Search, export or check the audit log.", no_args_is_help=True, rich_markup_mode=None)


def _moment(written: str) -> date:
    try:
        if "/" in written:
            return datetime.strptime(written, "%d/%m/%Y").date()
        return datetime.fromisoformat(written) if len(written) > 10 else date.fromisoformat(written)
    except ValueError:
        raise typer.BadParameter("write a day as 2026-03-31 or 31/03/2026, or a time in ISO 8601.") from None


Since = Annotated[date | None, typer.Option(parser=_moment, metavar="DATE", help="The first day, in UTC.")]
Until = Annotated[date | None, typer.Option(parser=_moment, metavar="DATE", help="The last day, included.")]
Action = Annotated[str | None, typer.Option(metavar="NAME", help='"review" also matches "review.show".')]
Operator = Annotated[str | None, typer.Option(metavar="NAME", help="As the log writes it.")]


@app.command("list")
def list_entries(
    since: Since = None,
    until: Until = None,
    action: Action = None,
    operator: Operator = None,
    subject: SubjectId = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many entries.")] = 50,
    before: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=2**62, help="Start below this entry.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """List who did what, newest first."""
    from paravent.services import AuditQuery, search_audit

    with open_context(data, None) as context:
        page = search_audit(context, AuditQuery(since, until, action, operator, subject), limit, before)
    if as_json:
        print_json(asdict(page))
        return
    for one in page.entries:
        cells = (
            one.sequence,
            one.time,
            one.actor,
            one.action,
            one.subject or "-",
            one.reason or one.receipt or "",
        )
        typer.echo(printable("  ".join(" ".join(str(cell).split()) for cell in cells).rstrip()))
    if page.next or not page.entries:
        say(f"There are more: add --before {page.next}" if page.next else "No entry matches.")


@app.command()
def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv or a .xlsx file.")],
    since: Since = None,
    until: Until = None,
    action: Action = None,
    operator: Operator = None,
    subject: SubjectId = None,
    data: Data = None,
) -> None:
    """Write every entry that matches to a spreadsheet. It is audited."""
    if out.suffix.lower() not in (".csv", ".xlsx"):
        raise typer.BadParameter("name a .csv or a .xlsx file. `paravent audit list --json` gives JSON.")
    from paravent.connectors.sources.tables.writer import write_table
    from paravent.services import AuditQuery, export_audit

    with open_context(data, None) as context:
        rows = export_audit(context, AuditQuery(since, until, action, operator, subject))
        write_table(out, next(rows), rows)
    say("The file has subjects' ids and reasons in clear, and no erasure will reach it.")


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
    from paravent.services import open_for_reading, verify_audit
    from paravent.settings import Settings

    heads = [Checkpoint(*_checkpoint(written)) for written in checkpoint or ()]
    receipts = [read_receipt(path) for path in receipt or ()]
    with open_for_reading(Settings.load(data=data)) as context:
        head = verify_audit(context, receipts, [head for head in heads if head.sequence])
    if as_json:
        print_json({"valid": True, "entries": head.sequence, "checkpoint": f"{head.sequence}:{head.hash}"})
    else:
        typer.echo(f"Valid: {head.sequence} entries. Checkpoint {head.sequence}:{head.hash}")


def _checkpoint(written: str) -> tuple[int, str]:
    if not (match := re.fullmatch(r"(\d{1,18}):([0-9a-f]+)", written.strip().lower())):
        raise typer.BadParameter("write a checkpoint as `paravent audit verify` prints it, N:HASH.")
    return int(match[1]), match[2]
