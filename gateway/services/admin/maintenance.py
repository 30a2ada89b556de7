"""Backup, restore, key rotation, and reading the audit log and its receipts."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from paravent.audit.log import Checkpoint, Entry
from paravent.audit.receipt import Receipt, checkpoint_of
from paravent.caller import Caller
from paravent.connectors.embedder import load_embedder
from paravent.finding import SafeText
from paravent.services.context import Context, forget, require_whole_store
from paravent.settings import Settings
from paravent.store import Store, StoredDocument, verification
from paravent.store.maintenance import backup, rotation
from paravent.store.maintenance import reindex as stored
from paravent.store.maintenance.restore import restore as restore_store
from paravent.transform.chunks import split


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


def reindex(context: Context, name: str) -> Iterator[int]:
    """Lazy: yields the number of documents in each batch. Only pseudonymised text is read."""
    require_whole_store(context.caller, "ingest")
    embedder = load_embedder(name)  # First, so that a misspelt name stops nobody's search.

    def embed(documents: Sequence[StoredDocument]) -> list[StoredDocument]:
        texts = (SafeText("".join(document.chunks)) for document in documents)
        chunked = [split(text, embedder.count_tokens, embedder.window) for text in texts]
        vectors = embedder.embed([chunk for chunks in chunked for chunk in chunks])
        renewed = []
        for document, chunks in zip(documents, chunked, strict=True):
            own, vectors = vectors[: len(chunks)], vectors[len(chunks) :]
            renewed.append(replace(document, chunks=list(chunks), vectors=own))
        return renewed

    context.log("store.reindex", embedder=name)
    yield from stored.reindex(context.store, name, embed)
