"""The keys under the master key.

master ─ epoch ─┬─ store secret (signing, ledger, hashes of ids): the same through rotations
                └─ record secret (keyed hashes, audit details): the same through rotations
record secret + epoch ─ row key (identity, aliases, manifest) ─ document key (points)

Rows depend on the epoch too, so that retiring it reaches a document or an alias that was removed from a
record that lives on.
"""

from paravent.audit.signing import Signer
from paravent.store.cipher import Key


class Epoch:
    def __init__(self, store_id: str, number: int, secret: bytes) -> None:
        self.store_id = store_id
        self.number = number
        self.key = Key(secret, store_id)

    def wrap(self, tag: str, record_secret: bytes) -> bytes:
        return self.key.seal("record key", record_secret, tag)

    def unwrap(self, tag: str, wrapped: bytes) -> bytes:
        return self.key.open("record key", wrapped, tag)

    def row_key(self, tag: str, record_secret: bytes) -> Key:
        return Key(record_secret + self.key.subkey("rows"), self.store_id, tag)


class StoreKeys:
    def __init__(self, store_id: str, secret: bytes) -> None:
        self.store_id = store_id
        self.key = Key(secret, store_id)
        self.signer = Signer(self.key.subkey("signing"))

    def hash_id(self, subject_id: str) -> bytes:
        return self.key.digest("subject id", subject_id)[:16]

    def hash_name(self, token: str) -> bytes:
        return self.key.digest("name", token)[:16]
