"""Finding what no longer opens in a record, and dropping that alone."""

from dataclasses import dataclass, field
from typing import Literal

from paravent.errors import IntegrityError, UnknownSubjectError
from paravent.store.formats import StoredDocument
from paravent.store.record import Record
from paravent.store.schema import ALIASES, RECORDS
from paravent.store.store import Store


@dataclass(frozen=True, repr=False)
class Damage:
    record: Record
    name: str  # The subject's id, if it can still be read.
    # No document can be read without its aliases, nor anything without the identity, which covers the key.
    part: Literal["documents", "aliases", "identity"]
    is_protected: bool  # A legal hold forbids dropping it, or a restriction would go with it.
    rows: list[str] = field(default_factory=list)  # Of the documents that do not open.

    def describe(self) -> str:
        what = f"{len(self.rows)} document(s)" if self.part == "documents" else self.part
        return f"{self.name} ({what})"


def damage_in(record: Record, documents: dict[str, StoredDocument | None] | None = None) -> Damage | None:
    """Opens all that a record holds. Give its `documents` if they have just been opened."""
    name, part = f"tag {record.tag}", "identity"
    try:
        is_held, is_restricted = record.is_under_legal_hold(), record.is_restricted()
        try:
            name = (
                record.subject.id if record.subject else "unassigned" if record.is_unassigned else "reference"
            )
            part = "aliases"
            record.aliases()
        except IntegrityError:
            if part == "aliases":
                return Damage(record, name, "aliases", is_held)
            return Damage(record, name, "identity", is_held or is_restricted)
        opened = {
            **(record.documents_or_damaged() if documents is None else documents),
            **record.held_or_damaged(),
        }
    except UnknownSubjectError:  # Erased meanwhile.
        return None
    rows = [row for row, content in opened.items() if content is None]
    return Damage(record, name, "documents", is_held, rows) if rows else None


def drop_damage(store: Store, damage: Damage) -> None:
    """Writes nothing in the ledger, which would also take the intact copies out of older backups."""
    tag = damage.record.tag
    with store.keystore.exclusive() as session:
        if (row := session.record(tag)) is None or row.legal_hold is not None:
            return
        rows = [
            one for one in session.documents(tag=tag) if damage.part != "documents" or one.id in damage.rows
        ]
        session.drop_documents(rows, with_aliases=damage.part != "documents")
        if damage.part == "aliases":
            session.connection.execute(ALIASES.delete().filter_by(tag=tag))
        elif damage.part == "identity":
            tags = [tag, *(merged.tag for merged in session.merged_into(tag))]
            session.connection.execute(RECORDS.delete().where(RECORDS.c.tag.in_(tags)))
    store.drop_cached(tag)
    store.keystore.collect_garbage()
