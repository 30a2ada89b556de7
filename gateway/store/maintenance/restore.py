"""Putting a backup in place, then doing again every erasure that came after it."""

from collections import namedtuple
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select

from paravent.audit.log import ENTRIES
from paravent.connectors.disk import locked, replacing
from paravent.errors import ConfigurationError, IntegrityError, ParaventError
from paravent.settings import Settings
from paravent.store import migrations
from paravent.store.cipher import new_id
from paravent.store.erasure.ledger import Position
from paravent.store.erasure.replay import Forget
from paravent.store.keystore import KeyStore
from paravent.store.maintenance.backup import AUDIT, LEDGER, POINTS, damaged, read_section, verify_backup
from paravent.store.parts import Parts, make_folder, read_state
from paravent.store.schema import ALIASES, DOCUMENTS, GARBAGE, STATE, TABLES
from paravent.store.session import batches
from paravent.store.store import Store

_State = namedtuple("_State", STATE.c.keys())  # type: ignore[misc]
_BATCH = 1000
_BATCH_BYTES = 4 * 2**20


def restore(
    settings: Settings, path: Path, *, forget: Forget | None = None, ledger_lost: bool = False
) -> Store:
    """Restores all or nothing. What was ingested since is dropped; the audit log and the ledger stay.

    `ledger_lost` accepts the backup's own ledger where there is none, and with it the subjects erased since.
    """
    with suppress(ParaventError):  # Half-done erasures get their receipts first, if the store still opens.
        Store.open(settings, create=False, forget=forget).close()
    with closing(Parts.of(settings)) as parts:
        keystore = KeyStore(parts, _saved_state(path), forget)
        verify_backup(path, keystore.keys.signer.public)
        make_folder(parts)
        with locked(parts.maintenance_lock), locked(parts.completion_lock):
            _restore(keystore, path, ledger_lost)
    store = Store.open(settings, create=False, forget=forget)
    try:
        store.receipts.complete()
        store.receipts.sweep()
    except BaseException:
        store.close()
        raise
    return store


def _restore(keystore: KeyStore, path: Path, ledger_lost: bool) -> None:
    parts, saved = keystore.parts, _saved_state(path)
    parts.master.unwrap(saved.store_id, saved.wrapped_epoch)  # A rotation may have had the lock before us.
    if (live := read_state(parts)) and live.store_id != saved.store_id:
        raise ConfigurationError(f"{path} is a backup of another store. Restore it into an empty folder.")
    _settle_ledger(keystore, path, [saved, live] if live else [saved], ledger_lost)
    migrations.upgrade(parts.keys, "keys")
    migrations.upgrade(parts.audit, "audit")
    with parts.audit.exclusive() as connection:
        has_log = connection.execute(select(ENTRIES.c.sequence).limit(1)).first() is not None
        if not has_log:
            _load(connection, ENTRIES, read_section(path, AUDIT))
    with keystore.ledger.lock(), parts.keys.exclusive() as connection:
        _replace_tables(connection, path)
        session = keystore.session(connection, writes=True)
        session.update_state(index_place=parts.index_place)
        if live and has_log:
            session.update_state(audit_sequence=live.audit_sequence, audit_hash=live.audit_hash)
        # In the same transaction, so that no other process ever sees an erased subject again.
        keystore.replay(session)
        _put_points(keystore, connection, path)


def _saved_state(path: Path) -> Any:
    fields = next(read_section(path, STATE.name), {})
    if fields.keys() != set(_State._fields) or not isinstance(fields["wrapped_epoch"], str):
        raise damaged(path)
    return _State(**fields)


def _settle_ledger(keystore: KeyStore, path: Path, states: list[Any], ledger_lost: bool) -> None:
    ledger = keystore.ledger
    with ledger.lock():
        if not ledger.path.exists():
            if not ledger_lost:
                raise IntegrityError(
                    f"The erasure ledger {ledger.path} is missing, so subjects erased since this backup "
                    "would come back. Put it there, or pass --ledger-lost and erase them again."
                )
            with replacing(ledger.path) as file:
                file.writelines(line["block"] for line in read_section(path, LEDGER))
        for state in states[:1] if ledger_lost else states:
            ledger.settle(Position(state.ledger_offset, state.ledger_head))


def _replace_tables(connection: Connection, path: Path) -> None:
    connection.execute(GARBAGE.insert().from_select(["id"], select(DOCUMENTS.c.id)))
    for table in reversed(TABLES):
        connection.execute(table.delete())
    for table in TABLES:
        _load(connection, table, read_section(path, table.name))
    # A new era: a running ingest holds aliases that these tables would give out again.
    connection.execute(ALIASES.update().values(version=new_id()))
    connection.execute(GARBAGE.delete().where(GARBAGE.c.id.in_(select(DOCUMENTS.c.id))))


def _load(connection: Connection, table: Table, rows: Iterator[dict[str, Any]]) -> None:
    for batch in batches(rows, _BATCH):
        connection.execute(table.insert(), batch)


def _put_points(keystore: KeyStore, connection: Connection, path: Path) -> None:
    def is_listed(line: dict[str, Any]) -> bool:
        return connection.scalar(select(DOCUMENTS.c.id).filter_by(id=line.pop("document"))) is not None

    keystore.claim_index()
    for tag, lines in groupby(
        filter(is_listed, read_section(path, POINTS)), key=lambda line: line.pop("tag")
    ):
        for batch in batches(lines, _BATCH_BYTES, lambda points: sum(map(len, points.values()))):
            keystore.parts.index.put(tag, {id: sealed for points in batch for id, sealed in points.items()})
