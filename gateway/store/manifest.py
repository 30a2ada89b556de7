"""The sealed part of a document's row: its key, its id and its fingerprint."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row

from paravent.store.cipher import Key


@dataclass(frozen=True, repr=False)
class Listing:
    row_id: str
    document_id: str
    fingerprint: str
    secret: bytes
    embedder: str | None = None  # Known once it has been sealed.

    @classmethod
    def open(cls, row_key: Key, row: Row[Any]) -> "Listing":
        fields = row_key.open_json("manifest", row.sealed, row.id, row.digest, _state(row.held))
        return cls(
            row.id, fields["id"], fields["fingerprint"], bytes.fromhex(fields["key"]), fields["embedder"]
        )

    def seal(self, row_key: Key, digest: str, embedder: str | None, *, held: bool) -> bytes:
        fields = {
            "id": self.document_id,
            "fingerprint": self.fingerprint,
            "key": self.secret.hex(),
            "embedder": embedder,  # That of the vectors, for a change of embedder to resume from.
        }
        return row_key.seal_json("manifest", fields, self.row_id, digest, _state(held))


def reseal(row: Row[Any], before: Key, after: Key) -> bytes:
    place = row.id, row.digest, _state(row.held)
    return after.seal("manifest", before.open("manifest", row.sealed, *place), *place)


def _state(held: bool) -> str:
    return "held" if held else "indexed"
