"""Backup, restore, key rotation, and reading the audit log and its receipts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from paravent import store as storage
from paravent.audit.log import Checkpoint
from paravent.audit.receipt import Receipt, checkpoint_of
from paravent.caller import Caller, system_caller
from paravent.connectors.embedder import load_embedder
from paravent.errors import IntegrityError, UnavailableError
from paravent.finding import SafeText
from paravent.policies.schema import Policy
from paravent.services.context import Context, Models, forget, open_context, require_whole_store
from paravent.services.subjects.correct import rename_alias
from paravent.settings import Settings
from paravent.store import Contents, StoredDocument
from paravent.transform.chunks import cut_and_embed


@dataclass(frozen=True)
class Undone:
    """Names an erasure that a restore undid. `subject` is None if the backup has none under its tag."""

    receipt: str
    scope: str
    subject: str | None = field(repr=False)


@contextmanager
def open_for_reading(settings: Settings, backup: Path | None = None) -> Iterator[Context]:
    """Opens a store to verify its log or to write this `backup`, even on a read-only disk."""
    if not storage.is_read_only(settings):
        with closing(open_context(settings, create=False)) as context:
            yield context
        return
    policy = Policy.load(settings.policy)
    with storage.opened_copy(settings, forget, backup) as store:
        yield Context(store, policy, settings, system_caller(), Models(policy, settings, store))


def back_up(context: Context, path: Path) -> Contents:
    require_whole_store(context.caller, "audit")
    is_audited = not context.store.is_copy
    try:
        if is_audited:
            context.log("store.backup")
    except UnavailableError as error:
        if error.code != "store_read_only":
            raise
        is_audited = False
    return replace(storage.back_up(context.store, path), audited=is_audited)


def drop_damaged(context: Context) -> list[storage.Damage]:
    """Removes what no longer opens, to be ingested again. It is no erasure: a restore undoes it."""
    require_whole_store(context.caller, "erase")
    found = [damage for record in context.store.records_where() if (damage := storage.damage_in(record))]
    for damage in found:
        if not damage.is_protected:
            context.log(
                "store.drop_damaged", tag=damage.record.tag, part=damage.part, documents=len(damage.rows)
            )
            storage.drop_damage(context.store, damage)
    return found


def restore(settings: Settings, caller: Caller, path: Path, *, ledger_lost: bool = False) -> list[Undone]:
    """Restores a backup, and returns the erasures that it undid, as far as the audit log remembers them.
    It takes no context, since the store may no longer open."""
    require_whole_store(caller, "erase")
    with closing(storage.restore(settings, path, forget=forget, ledger_lost=ledger_lost)) as store:
        store.log(caller.name, "store.restore", details={"ledger_lost": ledger_lost})
        void = [receipt for receipt in store.receipts if receipt.void] if ledger_lost else []
        records = (record for one in void for record in store.records_tagged([one.tag or ""]))
        ids = {record.tag: record.subject.id for record in records if record.subject}
        has_work = bool(storage.pending_merges(store) or any(store.renamed_records()))
    if has_work:
        with closing(open_context(settings, caller=caller, create=False)) as context:  # It merges again.
            for record in set(context.store.renamed_records()):
                with suppress(IntegrityError):
                    rename_alias(context, record)
    return [Undone(one.id, one.scope, ids.get(one.tag or "")) for one in void]


def rotate(context: Context, backup_path: Path) -> Receipt:
    require_whole_store(context.caller, "erase")
    return storage.rotate(context.store, backup_path, context.caller.name)


def verify_audit(
    context: Context, receipts: Sequence[Receipt] = (), heads: Iterable[Checkpoint] = ()
) -> Checkpoint:
    """Returns the log's head. The log must reach each receipt's checkpoint, and each earlier head."""
    context.caller.require("audit")
    store = context.store
    for receipt in receipts:
        receipt.verify(store.public_key)
    head = storage.verify_audit(store, [*heads, *map(checkpoint_of, receipts)])
    for receipt in receipts:
        store.receipts.require_standing(receipt.id)
    return head


def verify_receipt(
    context: Context, receipt: Receipt, subject: str | None = None, salt: str | None = None
) -> None:
    """Raises unless this store signed the receipt, and its erasure still stands."""
    receipt.verify(context.store.public_key, subject, salt)
    context.store.receipts.require_standing(receipt.id)


def receipts(context: Context) -> Iterator[Receipt]:
    require_whole_store(context.caller, "audit")
    return iter(context.store.receipts)


def receipt(context: Context, receipt_id: str) -> Receipt:
    require_whole_store(context.caller, "audit")
    return context.store.receipts.issue(receipt_id.strip().lower())


def reindex(context: Context, name: str) -> Iterator[int]:
    """Embeds the pseudonymised text again, lazily, and yields the number of documents in each batch."""
    require_whole_store(context.caller, "ingest")
    # First, so that a misspelt name stops no search.
    embedder = load_embedder(name).with_mask(context.policy.mask).for_store(None)

    def embed(documents: Sequence[StoredDocument]) -> list[StoredDocument]:
        embedded = cut_and_embed((SafeText("".join(each.chunks)) for each in documents), embedder)
        return [replace(each, chunks=c, vectors=v) for each, (c, v) in zip(documents, embedded, strict=True)]

    context.log("store.reindex", embedder=name)
    yield from storage.reindex(context.store, embedder.name, embed)
