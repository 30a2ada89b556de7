"""A backup: the key store, its points, the audit log and the ledger. Never the master key.

The file has one JSON line for each row or document, then a signature of them all.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Row, select

from paravent.audit.signing import PublicKey
from paravent.connectors.disk import locked, remove_leftovers, replacing, reporting
from paravent.errors import InputError, IntegrityError
from paravent.store.cipher import STORE_FORMAT, later_format
from paravent.store.formats import Listing, open_identity, point_ids
from paravent.store.schema import RECORDS, SUBJECT, TABLES
from paravent.store.session import Session
from paravent.store.store import Store

AUDIT, LEDGER, POINTS = "audit", "ledger", "points"
Line = tuple[str, Mapping[str, Any]]
_MAGIC = b"paravent backup "
_HEADERS = [_MAGIC + b"%d\n" % version for version in range(1, STORE_FORMAT + 1)]
_SIGNATURE = "signature"


@dataclass
class Contents:
    """Counts a backup. `damaged` names the subjects of whom something does not open; it is copied as is."""

    subjects: int = 0
    documents: int = 0
    damaged: list[str] = field(default_factory=list, repr=False)
    audited: bool = True  # The log of a read-only store cannot record it.


def back_up(store: Store, path: Path) -> Contents:
    with locked(store.keystore.parts.maintenance_lock):
        require_new_file(store, path)
        return write_backup(store, path)


def require_new_file(store: Store, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists already, and a backup never overwrites. Name a new file.")
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or name another.")
    if path.resolve().is_relative_to(store.keystore.parts.folder):
        raise InputError("A backup in the data folder would be lost with it. Name a file elsewhere.")


def write_backup(store: Store, path: Path) -> Contents:
    """Writes a backup, and reads it back. Writers wait, so that each listed document has its points."""
    contents, digest = Contents(), hashlib.sha256()
    remove_leftovers(path)
    with store.keystore.exclusive() as session, replacing(path) as file:
        file.write(_HEADERS[-1])
        for line in map(_encode, _lines(store, session, contents)):
            digest.update(line)
            file.write(line)
        file.write(_encode((_SIGNATURE, {"value": store.signer.sign("backup", digest.digest())})))
    verify_backup(path, store.signer.public)
    return contents


def _lines(store: Store, session: Session, contents: Contents) -> Iterator[Line]:
    for table in TABLES:
        yield from ((table.name, row._asdict()) for row in session.stream(select(table)))
    for record in session.stream(select(RECORDS)):
        contents.subjects += record.kind == SUBJECT
        yield from _points(store, session, record, contents)
    yield from ((AUDIT, asdict(entry)) for entry in store.audit.entries())
    ledger = store.keystore.ledger.path
    with reporting(ledger), ledger.open("rb") as file:
        while block := file.read(min(2**20, session.position.offset - file.tell())):
            yield LEDGER, {"block": block}


def _points(store: Store, session: Session, record: Row[Any], contents: Contents) -> Iterator[Line]:
    """Copies a record's points, and opens each thing to learn whether it is damaged."""
    name, row_key = f"tag {record.tag}", None
    try:
        key = session.row_key(record)
        identity = open_identity(key, record)
        name = identity.subject.id if identity else record.kind
        if aliases := session.aliases(record.tag):
            key.open("aliases", aliases.sealed)
        row_key = key
    except IntegrityError:
        contents.damaged.append(name)
    for row in session.documents(tag=record.tag):
        points = store.keystore.parts.index.fetch(point_ids(row.id))
        contents.documents += 1
        try:
            if row_key:
                listing = Listing.open(row_key, row)
                (listing.open_held if row.held else listing.open_indexed)(points)
        except IntegrityError:
            contents.damaged.append(name)
            row_key = None  # It is named once.
        yield POINTS, {"document": row.id, "tag": row.tag} | points


def read_section(path: Path, section: str) -> Iterator[dict[str, Any]]:
    """Yields the lines of one section, which are not to be trusted before `verify_backup`."""
    prefix = f"{section} ".encode()
    return (_decode(path, line) for line in _file_lines(path) if line.startswith(prefix))


def verify_backup(path: Path, key: PublicKey) -> None:
    digest, last = hashlib.sha256(), b""
    for line in _file_lines(path):
        digest.update(last)
        last = line
    signature = _decode(path, last).get("value")
    if not isinstance(signature, bytes) or last != _encode((_SIGNATURE, {"value": signature})):
        raise damaged(path)
    key.verify("backup", digest.digest(), signature, str(damaged(path)))


def damaged(path: Path) -> IntegrityError:
    return IntegrityError(f"The backup {path} was altered or cut short. Use another.")


def _file_lines(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Name one that `paravent store backup` wrote.")
    with reporting(path), path.open("rb") as file:
        header = file.readline(64)
        if not header.startswith(_MAGIC):
            raise InputError(f"{path} is not a Paravent backup. Name one that `paravent store backup` wrote.")
        if header not in _HEADERS:
            raise later_format(path) if header.endswith(b"\n") else damaged(path)
        yield from file


def _encode(line: Line) -> bytes:
    section, fields = line
    text = json.dumps(
        dict(fields), separators=(",", ":"), default=lambda raw: {"b64": b64encode(raw).decode()}
    )
    return f"{section} {text}\n".encode()


def _decode(path: Path, line: bytes) -> dict[str, Any]:
    try:
        fields = json.loads(line.partition(b" ")[2])
        return {name: b64decode(v["b64"]) if isinstance(v, dict) else v for name, v in fields.items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise damaged(path) from None
