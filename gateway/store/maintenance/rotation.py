"""New master and epoch keys, then the destruction of the old ones. After a crash, run it again."""

from pathlib import Path
from typing import Any

from sqlalchemy import Row, bindparam, select

from paravent.audit.receipt import Receipt
from paravent.audit.signing import now
from paravent.connectors.disk import locked
from paravent.errors import IntegrityError
from paravent.store.cipher import marker_of, new_id, new_secret
from paravent.store.erasure.receipts import OLD_KEYS
from paravent.store.formats import ReceiptFacts, listing_place
from paravent.store.keys import Epoch
from paravent.store.maintenance.backup import require_new_file, write_backup
from paravent.store.schema import DOCUMENTS, NAMES, RECORDS, STATE
from paravent.store.session import Session, batches
from paravent.store.store import Store

_PAGE = 500
_DAMAGED = (
    "Some records are damaged, so the old keys were kept. `paravent store backup` lists them: "
    "restore or erase them, then rotate again."
)


def rotate(store: Store, backup: Path, operator: str) -> Receipt:
    """Replaces the keys. Earlier backups die with the old ones, so a new one is written and read first."""
    parts, store_id = store.keystore.parts, store.id
    requested_at = now()
    with locked(parts.maintenance_lock):
        require_new_file(store, backup)
        store.receipts.complete()
        store.receipts.sweep()
        old, wrapped = _begin_epoch(store)
        scanned = parts.keys.purge([marker_of(old.wrapped_secret)])
        if write_backup(store, backup).damaged:
            raise IntegrityError(_DAMAGED)
        versions = parts.master.count_versions(store_id)
        parts.master.retire_before(store_id, wrapped)
        if parts.master.count_versions(store_id) != 1:
            raise IntegrityError("An old version of the master key survived its destruction. Rotate again.")
        facts: ReceiptFacts = {
            "id": new_id(),
            "scope": OLD_KEYS,
            "tag": None,
            "operator": operator,
            "reason": "key rotation",
            "requested_at": requested_at,
            "key_epoch": old.epoch,
            "ledger_offset": old.ledger_offset,
            "destroyed": {"master_key_versions": versions - 1},
            "mentions": {},
            "checked": [
                *["key_absent_from_files"] * scanned,
                "fresh_backup_read_back",
                "one_master_version_left",
            ],
            "kept": [],
            "outside_reach": ["memory_and_disk_blocks"],
        }
        store.receipts.record(facts)
        store.receipts.anchor()
    return store.receipts.issue(facts["id"])


def _begin_epoch(store: Store) -> tuple[Any, str]:
    """Returns the state as it was, and the new epoch key, wrapped."""
    master, store_id, secret = store.keystore.parts.master, store.id, new_secret()
    master.add_version(store_id)
    wrapped = master.wrap(store_id, secret)
    if master.unwrap(store_id, wrapped) != secret:
        raise IntegrityError("The new master key does not open what it wrapped. Check it, then rotate again.")
    # One transaction with no writer beside it: no row is ever left, or brought back, under the old epoch.
    with store.keystore.exclusive() as session:
        old, new = session.epoch, Epoch(store_id, session.epoch.number + 1, secret)
        try:
            for tags in batches(session.connection.scalars(select(RECORDS.c.tag)).all(), _PAGE):
                for record in session.records(tags):
                    _rewrap(session, record, new)
        except IntegrityError:
            raise IntegrityError(_DAMAGED) from None
        store_secret = new.key.reseal(old.key, "store key", session.state.wrapped_secret)
        values = {"epoch": new.number, "wrapped_epoch": wrapped, "wrapped_secret": store_secret}
        session.connection.execute(STATE.update().filter_by(epoch=old.number), values)
    return session.state, wrapped


def _rewrap(session: Session, record: Row[Any], new: Epoch) -> None:
    old, tag, execute = session.epoch, record.tag, session.connection.execute
    secret = old.unwrap(tag, record.wrapped_key)
    before, after = old.row_key(tag, secret), new.row_key(tag, secret)

    def moved(lookup: bytes) -> bytes:
        return new.key.blind(old.key.unblind(lookup))

    identity = after.reseal(before, "identity", record.identity, record.kind)
    session.update_record(
        tag, wrapped_key=new.wrap(tag, secret), lookup=moved(record.lookup), identity=identity
    )
    if aliases := session.aliases(tag):
        sealed = after.reseal(before, "aliases", aliases.sealed)
        session.put_aliases(tag, sealed, aliases.version, expired=aliases.expired)
    documents = []
    for row in session.documents(tag=tag):
        place = listing_place(row.id, row.digest, row.held)
        documents.append({"row": row.id, "sealed": after.reseal(before, "manifest", row.sealed, *place)})
    if documents:
        execute(DOCUMENTS.update().where(DOCUMENTS.c.id == bindparam("row")), documents)
    if names := [
        row._asdict() | {"lookup": moved(row.lookup)} for row in execute(select(NAMES).filter_by(tag=tag))
    ]:
        execute(NAMES.delete().filter_by(tag=tag))
        execute(NAMES.insert(), names)
