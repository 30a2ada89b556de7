"""paravent store"""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, print_json, printable, progress, say
from paravent.cli.notices import write_notices
from paravent.cli.operating import ReceiptFolder, counted, prepare, save_receipt, write_receipt
from paravent.errors import BlockedError, IntegrityError

app = typer.Typer(
    help="Back up, restore, rotate the keys, apply retention, refresh, re-index.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new file, outside the data folder.")],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Write the whole store, sealed, to one file. The master key is not in it."""
    from paravent.services import back_up, open_for_reading
    from paravent.settings import Settings

    with open_for_reading(Settings.load(data=data), file) as context:
        contents = back_up(context, file)
    if as_json:
        print_json({"file": file} | vars(contents))
    elif contents.damaged:
        typer.echo(printable("\n".join(contents.damaged)))
    say(f"{file}: {contents.subjects} subject(s), {contents.documents} document(s). Keep the key apart.")
    if not contents.audited:
        say("The store is read-only, so its audit log has no entry for this backup.")
    if contents.damaged:
        raise IntegrityError("The subjects listed have damaged data, copied as it is. Keep older backups.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup made since the last rotation.")],
    ledger_lost: Annotated[
        bool, typer.Option("--ledger-lost", help="Go on without the ledger: later erasures are then undone.")
    ] = False,
    data: Data = None,
) -> None:
    """Replace the store with a backup, then repeat every later erasure. Later documents are dropped."""
    from paravent import services
    from paravent.caller import system_caller
    from paravent.settings import Settings

    undone = services.restore(Settings.load(data=data), system_caller(), file, ledger_lost=ledger_lost)
    if not ledger_lost:
        say("Restored, and later erasures replayed.")
        return
    say("Restored. Repeat each later erasure, hold, restriction, merge, correction, readmission, revocation.")
    if undone:
        say("The audit log remembers these erasures, whose receipts are now void (receipt, scope, subject):")
    for erasure in undone:
        typer.echo(printable(f"{erasure.receipt}  {erasure.scope:8}  {erasure.subject or '-'}"))


@app.command()
def drop_damaged(data: Data = None) -> None:
    """Remove what `paravent doctor` finds damaged, so that it can be ingested again."""
    from paravent import services

    with open_context(data, None) as context:
        found = services.drop_damaged(context)
    for damage in found:
        typer.echo(printable(f"{'kept' if damage.is_protected else 'dropped':8} {damage.describe()}"))
    say(
        "Ingest their sources again. A restore brings back what a backup has."
        if found
        else "Nothing is damaged."
    )
    if any(damage.is_protected for damage in found):
        raise IntegrityError("What was kept is under a legal hold or a restriction. Restore a backup.")


@app.command()
def rotate(
    backup: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The fresh backup.  [default: in the --out folder]")
    ] = None,
    out: ReceiptFolder = Path(),
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Replace the master key, write a fresh backup, then destroy the old key. Older backups die with it."""
    from paravent import services

    backup = backup or out / f"paravent-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.backup"
    with open_context(data, None) as context:
        prepare(out)
        receipt = services.rotate(context, backup)
    say(f"Rotated. {backup} is now the only backup that opens.")
    say("Save the new master key apart from it, and destroy every copy of the old one.")
    save_receipt(receipt, out, as_json)


@app.command()
def expire(
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count what is due, and erase nothing.")] = False,
    out: ReceiptFolder = Path(),
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Erase the ways back and the records that the policy's retention has run out on."""
    from paravent import services

    with open_context(data, policy) as context:
        if not (context.policy.retention.way_back_days or context.policy.retention.records_days):
            say(f'The policy "{context.policy.name}" sets no retention, so nothing expires.')
        if not dry_run:
            prepare(out)
        result = services.expire(context, dry_run=dry_run, save_notices=partial(write_notices, folder=out))
    paths = [write_receipt(receipt, out) for receipt in result.receipts]
    if as_json:
        print_json(vars(result) | {"receipts": paths})
    else:
        counts = {name: getattr(result, name) for name in ("records", "ways_back", "unassigned_documents")}
        spared = f" Spared by a legal hold: {result.under_legal_hold}." * bool(result.under_legal_hold)
        say(f"{'Due' if dry_run else 'Expired'}: {counted(counts)}.{spared}")
        for path in paths:
            typer.echo(path)
    if result.damaged:
        raise IntegrityError(
            f"{result.damaged} record(s) that are due are damaged, and were left. "
            "Restore a backup, then run this again."
        )


@app.command()
def refresh(data: Data = None, policy: PolicyName = None, as_json: Json = False) -> None:
    """Apply today's policy and detectors to the stored text, without the sources. It resumes."""
    from paravent import services

    with open_context(data, policy) as context, progress() as bars:
        task = bars.add_task("Documents", total=None)
        result = services.refresh(context, lambda: bars.advance(task))
    if as_json:
        print_json(vars(result))
    again = f" {result.overtaken} changed meanwhile: run this again." * bool(result.overtaken)
    say(f"{result.refreshed} document(s) refreshed, {result.current} already current.{again}")
    if result.damaged_records:
        raise IntegrityError(
            f"{result.damaged_records} record(s) are damaged. Restore a backup, then run this again."
        )
    if result.blocked:
        raise BlockedError(
            f"Today's policy blocks {result.blocked} document(s), still stored as they were. The audit "
            'entries "refresh.blocked" say which: erase them, or ingest them again without what is blocked.'
        )


@app.command()
def reindex(
    embedder: Annotated[
        str | None,
        typer.Option(metavar="NAME|FOLDER", help="The new embedder.  [default: the one in the settings]"),
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Embed the stored text again with another embedder. Searches are refused until it ends. It resumes."""
    from paravent.services import reindex as reindexed

    documents = 0
    with open_context(data, None) as context, progress() as bars:
        name, task = embedder or context.settings.embedder, bars.add_task("Documents", total=None)
        for count in reindexed(context, name):
            documents += count
            bars.advance(task, count)
    if as_json:
        print_json({"embedder": name, "documents": documents})
    say(f"{documents} document(s) re-indexed. The store now needs PARAVENT_EMBEDDER={name}.")
