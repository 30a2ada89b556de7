"""Backup, restore, key rotation, and reading the audit log and its receipts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from paravent.audit.log import Checkpoint, Entry
from paravent.audit.receipt import Receipt, checkpoint_of
from paravent.caller import Caller
from paravent.services.context import Context
from paravent.services.permissions import require_whole_store
from paravent.services.way_back import forget
from paravent.settings import Settings
from paravent.store import backup, rotation, verification
from paravent.store.restore import restore as restore_store
from paravent.store.store import Store


@dataclass(frozen=True)
class Undone:
    """`subject` is None if the backup holds no subject under the receipt's tag."""

    receipt: str
    scope: str
    subject: str | None = field(repr=False)


def back_up(context: Context, path: Path) -> backup.Contents:
    require_whole_store(context.caller, "audit")
    context.log("store.backup")
    return backup.back_up(context.store, path)


def restore(settings: Settings, caller: Caller, path: Path, *, ledger_lost: bool = False) -> list[Undone]:
    """It takes no context, since the store may no longer open. Returns the erasures that it undid, as far as
    the audit log remembers them."""
    require_whole_store(caller, "erase")
    with closing(restore_store(settings, path, forget=forget, ledger_lost=ledger_lost)) as store:
        store.log(caller.name, "store.restore", details={"ledger_lost": ledger_lost})
        void = [receipt for receipt in store.receipts if receipt.void] if ledger_lost else []
        return [Undone(receipt.id, receipt.scope, _subject_of(store, receipt)) for receipt in void]


def _subject_of(store: Store, receipt: Receipt) -> str | None:
    subjects = (record.subject for record in store.records_tagged([receipt.tag or ""]))
    return next((subject.id for subject in subjects if subject), None)


def rotate(context: Context, backup_path: Path) -> Receipt:
    require_whole_store(context.caller, "erase")
    return rotation.rotate(context.store, backup_path, context.caller.name)


def verify_audit(
    context: Context, receipts: Sequence[Receipt] = (), heads: Iterable[Checkpoint] = ()
) -> Checkpoint:
    """Returns the log's head. The log must reach each receipt's checkpoint, and each earlier head."""
    context.caller.require("audit")
    store = context.store
    for receipt in receipts:
        receipt.verify(store.public_key)
    head = verification.verify_audit(store, [*heads, *map(checkpoint_of, receipts)])
    for receipt in receipts:
        store.receipts.require_standing(receipt.id)
    return head


def latest_entries(context: Context, limit: int, before: int | None = None) -> list[Entry]:
    """Newest first, with their details still sealed."""
    require_whole_store(context.caller, "audit")
    return context.store.audit.latest(limit, before)


def receipts(context: Context) -> Iterator[Receipt]:
    require_whole_store(context.caller, "audit")
    return iter(context.store.receipts)


def receipt(context: Context, receipt_id: str) -> Receipt:
    require_whole_store(context.caller, "audit")
    return context.store.receipts.issue(receipt_id.strip().lower())
