"""The key that wraps all others, and its default home: a file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap, aes_key_wrap

from paravent.connectors.disk import locked, remove_leftovers, replacing, reporting
from paravent.errors import ConfigurationError

_FORMAT = 1
_Versions = dict[int, bytes]


class MasterKey(Protocol):
    """Each store has its own, so that retiring a version never strands another store."""

    def add_version(self, store_id: str) -> None:
        """Creates the key if the store has none."""

    def wrap(self, store_id: str, key: bytes) -> str:
        """Under the newest version."""

    def unwrap(self, store_id: str, wrapped: str) -> bytes: ...

    def retire_before(self, store_id: str, wrapped: str) -> None:
        """Destroys the versions older than the one that wrapped this. Copies of them are out of reach."""

    def count_versions(self, store_id: str) -> int: ...


class FileMasterKey:
    """The file is read at each use, since another process may have rotated it."""

    def __init__(self, path: Path) -> None:
        # Replacing a link would leave the retired key in its target.
        self._path = path.resolve()

    def add_version(self, store_id: str) -> None:
        with self._changing(store_id) as versions:
            versions[max(versions, default=0) + 1] = os.urandom(32)

    def wrap(self, store_id: str, key: bytes) -> str:
        version, master = max(self._versions(store_id).items())
        return f"file:v{version}:{aes_key_wrap(master, key).hex()}"

    def unwrap(self, store_id: str, wrapped: str) -> bytes:
        if not wrapped.startswith("file:"):
            raise ConfigurationError("This store's master key is in Vault. Set vault_url and vault_token.")
        versions = self._versions(store_id)
        try:
            return aes_key_unwrap(versions[version_of(wrapped)], bytes.fromhex(wrapped.split(":")[2]))
        except (LookupError, ValueError, InvalidUnwrap):
            raise ConfigurationError(
                f"The master key {self._path} does not open these keys: one of the two dates from before a "
                "rotation, or is damaged. Use the current master key, and a backup made since."
            ) from None

    def retire_before(self, store_id: str, wrapped: str) -> None:
        with self._changing(store_id) as versions:
            for version in [version for version in versions if version < version_of(wrapped)]:
                del versions[version]

    def count_versions(self, store_id: str) -> int:
        return len(self._versions(store_id))

    def _versions(self, store_id: str) -> _Versions:
        if not self._path.exists():
            raise ConfigurationError(
                f"The master key {self._path} is missing. Put it back, or name it in master_key_file."
            )
        if versions := self._read().get(store_id):
            return versions
        raise ConfigurationError(
            f"{self._path} is the master key of another store. Name this one's in master_key_file."
        )

    def _read(self) -> dict[str, _Versions]:
        with reporting(self._path), self._path.open("rb") as file:
            text = file.read(2**24)
        try:
            content = json.loads(text)
            if content["paravent_master_key"] > _FORMAT:
                raise ConfigurationError(f"{self._path} was written by a later Paravent. Upgrade Paravent.")
            if content["paravent_master_key"] == _FORMAT:
                return {
                    store: {int(version): bytes.fromhex(key) for version, key in versions.items()}
                    for store, versions in content["stores"].items()
                }
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise ConfigurationError(
            f"{self._path} is not a Paravent master key. Put the right file back, or correct master_key_file."
        )

    @contextmanager
    def _changing(self, store_id: str) -> Iterator[_Versions]:
        with locked(self._path.with_name(f".{self._path.name}.lock")):
            stores = self._read() if self._path.exists() else {}
            yield stores.setdefault(store_id, {})
            written = {store: {v: key.hex() for v, key in keys.items()} for store, keys in stores.items()}
            remove_leftovers(self._path)
            with replacing(self._path) as file:
                file.write(json.dumps({"paravent_master_key": _FORMAT, "stores": written}, indent=2).encode())


def version_of(wrapped: str) -> int:
    """Of "file:v3:..." and of Vault's "vault:v3:..." alike."""
    return int(wrapped.split(":")[1].removeprefix("v"))
