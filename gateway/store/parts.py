"""The databases, index and master key that the settings name."""

from dataclasses import dataclass
from pathlib import Path

from paravent.connectors.database import Database, Postgres, Sqlite
from paravent.connectors.index import Index
from paravent.connectors.master_key import FileMasterKey, MasterKey
from paravent.errors import ConfigurationError
from paravent.settings import Settings

EMBEDDED = "embedded"


@dataclass(frozen=True)
class Parts:
    """Nothing is created or contacted before its first use."""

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
        """Creation, rotation, backup and restore run one at a time."""
        return self.folder / "maintenance.lock"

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
