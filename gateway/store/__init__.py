"""Keys, sealing, subjects and erasure. Other layers use these names alone. docs/storage.md has the format."""

from paravent.store.directory import Directory, authorities
from paravent.store.erasure.request import Request
from paravent.store.formats import (
    FollowUp,
    HeldContent,
    Hold,
    IndexedContent,
    ReleaseDetails,
    StoredApiKey,
    StoredDocument,
    pack_finding,
    pack_known,
    pack_residue,
    unpack_finding,
    unpack_known,
    unpack_residue,
)
from paravent.store.maintenance.backup import Contents, back_up
from paravent.store.maintenance.damage import Damage, damage_in, drop_damage
from paravent.store.maintenance.read_only import is_read_only, opened_copy
from paravent.store.maintenance.reindex import reindex
from paravent.store.maintenance.restore import restore
from paravent.store.maintenance.rotation import rotate
from paravent.store.merging import begin_merge, complete_merge, pending_merges
from paravent.store.parts import NoStoreError, data_folder, ledger_path, master_key_path
from paravent.store.record import Record, StaleAliasesError, SupersededError, require_no_hold
from paravent.store.session import erased_error
from paravent.store.store import Credentials, Store, verify_audit

__all__ = [
    "Contents",
    "Credentials",
    "Damage",
    "Directory",
    "FollowUp",
    "HeldContent",
    "Hold",
    "IndexedContent",
    "NoStoreError",
    "Record",
    "ReleaseDetails",
    "Request",
    "StaleAliasesError",
    "Store",
    "StoredApiKey",
    "StoredDocument",
    "SupersededError",
    "authorities",
    "back_up",
    "begin_merge",
    "complete_merge",
    "damage_in",
    "data_folder",
    "drop_damage",
    "erased_error",
    "is_read_only",
    "ledger_path",
    "master_key_path",
    "opened_copy",
    "pack_finding",
    "pack_known",
    "pack_residue",
    "pending_merges",
    "reindex",
    "require_no_hold",
    "restore",
    "rotate",
    "unpack_finding",
    "unpack_known",
    "unpack_residue",
    "verify_audit",
]
