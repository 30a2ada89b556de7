"""Backup, restore, key rotation, and checking the audit log."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from paravent.audit.log import Checkpoint
from paravent.audit.receipt import Receipt
from paravent.caller import Caller
from paravent.services.context import Context
from paravent.services.permissions import require_whole_store
from paravent.services.way_back import forget
from paravent.settings import Settings
from paravent.store import backup, rotation, verification
from paravent.store.restore import restore as restore_store


def back_up(context: Context, path: Path) -> backup.Contents:
    require_whole_store(context.caller, "audit")
    context.log("store.backup")
    return backup.back_up(context.store, path)


def restore(settings: Settings, caller: Caller, path: Path, *, ledger_lost: bool = False) -> None:
    """It takes no context, since the store may no longer open."""
    require_whole_store(caller, "erase")
    with closing(restore_store(settings, path, forget=forget, ledger_lost=ledger_lost)) as store:
        store.log(caller.name, "store.restore", details={"ledger_lost": ledger_lost})


def rotate(context: Context, backup_path: Path) -> Receipt:
    require_whole_store(context.caller, "erase")
    return rotation.rotate(context.store, backup_path, context.caller.name)


def verify_audit(
    context: Context, receipts: Iterable[Receipt] = (), heads: Iterable[Checkpoint] = ()
) -> Checkpoint:
    """Returns the log's head. The log must reach each receipt's checkpoint, and each earlier head."""
    context.caller.require("audit")
    checkpoints = list(heads)
    for receipt in receipts:
        receipt.verify(context.store.public_key)
        checkpoints.append(receipt.checkpoint)
    return verification.verify_audit(context.store, checkpoints)


def receipts(context: Context) -> Iterator[Receipt]:
    require_whole_store(context.caller, "audit")
    return iter(context.store.receipts)


def receipt(context: Context, receipt_id: str) -> Receipt:
    require_whole_store(context.caller, "audit")
    return context.store.receipts.issue(receipt_id.strip().lower())
