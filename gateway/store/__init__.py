"""Keys, sealing, subjects and erasure. Other layers use these names alone. docs/storage.md has the format."""

from paravent.store.alias_era import StaleAliasesError
from paravent.store.creation import NoStoreError
from paravent.store.credentials import Credentials
from paravent.store.document import StoredDocument
from paravent.store.erasure.holds import Hold, require_no_hold
from paravent.store.erasure.request import Request
from paravent.store.formats import (
    HeldContent,
    IndexedContent,
    pack_finding,
    pack_known,
    pack_residue,
    unpack_finding,
    unpack_known,
    unpack_residue,
)
from paravent.store.identity import updated
from paravent.store.parts import data_folder
from paravent.store.record import Record
from paravent.store.store import Store
from paravent.store.verification import verify_audit

__all__ = [
    "Credentials",
    "HeldContent",
    "Hold",
    "IndexedContent",
    "NoStoreError",
    "Record",
    "Request",
    "StaleAliasesError",
    "Store",
    "StoredDocument",
    "data_folder",
    "pack_finding",
    "pack_known",
    "pack_residue",
    "require_no_hold",
    "unpack_finding",
    "unpack_known",
    "unpack_residue",
    "updated",
    "verify_audit",
]
