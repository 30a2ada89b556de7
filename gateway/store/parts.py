"""The databases, index and master key that the settings name, and the making of a store in them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import select

from paravent.connectors.database import Database, Postgres, Sqlite
from paravent.connectors.disk import locked, reporting
from paravent.connectors.index import Index
from paravent.connectors.master_key import FileMasterKey, MasterKey
from paravent.errors import ConfigurationError, IntegrityError
from paravent.settings import Settings
from paravent.store import migrations
from paravent.store.cipher import new_id, new_secret
from paravent.store.keys import Epoch
from paravent.store.schema import STATE

EMBEDDED = "embedded"


@dataclass(frozen=True)
class Parts:
    """Holds what a store is made of. Nothing is created or contacted before its first use."""

    folder: Path
    ledger_path: Path
    keys: Database
    audit: Database
    index: Index
    index_place: str
    master: MasterKey

    @classmethod
    def of(cls, settings: Settings) -> "Parts":
        folder = data_folder(settings)
        master = _master(settings)
        keys, audit = _databases(settings, folder)
        place = f"collection {settings.qdrant_collection}" if settings.qdrant_url else EMBEDDED
        return cls(folder, ledger_path(settings), keys, audit, _index(settings, folder), place, master)

    @property
    def maintenance_lock(self) -> Path:
        """Names the lock by which creation, rotation, backup and restore run one at a time."""
        return self.folder / "maintenance.lock"

    @property
    def completion_lock(self) -> Path:
        return self.folder / "completion.lock"

    def close(self) -> None:
        self.index.close()
        self.keys.close()
        self.audit.close()


def data_folder(settings: Settings) -> Path:
    return settings.data.expanduser().resolve()


def ledger_path(settings: Settings) -> Path:
    return (settings.ledger_file or data_folder(settings) / "erasures.log").expanduser().resolve()


def master_key_path(settings: Settings) -> Path:
    return (settings.master_key_file or Path(f"{data_folder(settings)}.key")).expanduser().resolve()


def _master(settings: Settings) -> MasterKey:
    if not settings.vault_url:
        path = master_key_path(settings)
        if path.is_relative_to(data_folder(settings)):
            raise ConfigurationError(
                "The master key may not lie in the data folder, where one copy would hold everything. "
                "Correct master_key_file."
            )
        return FileMasterKey(path)
    if not settings.vault_token:
        raise ConfigurationError("vault_url is set without a token. Set vault_token.")
    from paravent.connectors.vault import VaultMasterKey

    token = settings.vault_token.get_secret_value().strip()
    return VaultMasterKey(
        settings.vault_url, token, settings.vault_mount, settings.vault_key, settings.ca_file
    )


def _databases(settings: Settings, folder: Path) -> tuple[Database, Database]:
    if not settings.database_url:
        return Sqlite(folder / "keys.db", holds_keys=True), Sqlite(folder / "audit.db", holds_keys=False)
    url = settings.database_url.get_secret_value()
    return Postgres(url, lock_name="paravent keys"), Postgres(url, lock_name="paravent audit")


def _index(settings: Settings, folder: Path) -> Index:
    if not settings.qdrant_url:
        from paravent.connectors.qdrant_embedded import EmbeddedIndex

        return EmbeddedIndex(folder / "index")
    from paravent.connectors.qdrant_server import ServerIndex, connect

    api_key = settings.qdrant_api_key.get_secret_value().strip() if settings.qdrant_api_key else None
    return ServerIndex(connect(settings.qdrant_url, api_key, settings.ca_file), settings.qdrant_collection)


class NoStoreError(ConfigurationError):
    """Says that no store was ever made here."""

    code = "no_store"


def open_state(parts: Parts, *, create: bool) -> Any:
    state = read_state(parts)
    if state is None:
        # Read again: another process may have made both just now.
        if parts.ledger_path.exists() and read_state(parts) is None:
            raise IntegrityError(
                f"{parts.ledger_path} belongs to a store whose keys are not in {parts.keys.place}. "
                "Check database_url, or run `paravent store restore`."
            )
        if not create:
            raise NoStoreError(
                f"There is no store in {parts.folder}. Check the folder's name, or ingest first."
            )
        state = _create(parts)
    migrations.upgrade(parts.audit, "audit")
    if state.index_place != parts.index_place:
        raise ConfigurationError(
            f"This store's index is Qdrant ({state.index_place}), and the settings name another "
            f"({parts.index_place}). Correct qdrant_url and qdrant_collection."
        )
    return state


def read_state(parts: Parts) -> Any:
    if isinstance(parts.keys, Sqlite) and not (parts.folder / "keys.db").exists():
        return None
    if migrations.revision(parts.keys, "keys") is None:
        return None
    migrations.upgrade(parts.keys, "keys")
    with parts.keys.read() as connection:
        return connection.execute(select(STATE)).first()


def make_folder(parts: Parts) -> None:
    with reporting(parts.folder):
        parts.folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def _create(parts: Parts) -> Any:
    make_folder(parts)
    with locked(parts.maintenance_lock):
        migrations.upgrade(parts.audit, "audit")
        migrations.upgrade(parts.keys, "keys")
        with parts.keys.exclusive() as connection:
            if connection.execute(select(STATE)).first() is None:
                connection.execute(STATE.insert(), _first_state(parts))
    return read_state(parts)


def _first_state(parts: Parts) -> dict[str, Any]:
    store_id, secret = new_id(), new_secret()
    parts.master.add_version(store_id)
    wrapped = parts.master.wrap(store_id, secret)
    parts.master.retire_before(store_id, wrapped)
    return {
        "store_id": store_id,
        "epoch": 1,
        "wrapped_epoch": wrapped,
        "wrapped_secret": Epoch(store_id, 1, secret).key.seal("store key", new_secret()),
        "index_place": parts.index_place,
        "ledger_offset": 0,
        "ledger_head": "",
    }
