"""The backup file: one JSON line for each row or document, then a signature of them all."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from paravent.audit.signing import PublicKey, Signer
from paravent.connectors.disk import remove_leftovers, replacing, reporting
from paravent.errors import InputError, IntegrityError
from paravent.store.cipher import FORMAT, later_format

Line = tuple[str, Mapping[str, Any]]
_MAGIC = b"paravent backup "
_HEADER = _MAGIC + b"%d\n" % FORMAT
_SIGNATURE = "signature"


def write(path: Path, lines: Iterable[Line], signer: Signer) -> None:
    digest = hashlib.sha256()
    remove_leftovers(path)
    with replacing(path) as file:
        file.write(_HEADER)
        for line in map(_encode, lines):
            digest.update(line)
            file.write(line)
        file.write(_encode((_SIGNATURE, {"value": signer.sign("backup", digest.digest())})))


def read(path: Path, section: str) -> Iterator[dict[str, Any]]:
    """Not to be trusted before `verify`."""
    prefix = f"{section} ".encode()
    return (_decode(path, line) for line in _lines(path) if line.startswith(prefix))


def verify(path: Path, key: PublicKey) -> None:
    digest, last = hashlib.sha256(), b""
    for line in _lines(path):
        digest.update(last)
        last = line
    signature = _decode(path, last).get("value")
    if not isinstance(signature, bytes) or last != _encode((_SIGNATURE, {"value": signature})):
        raise damaged(path)
    key.verify("backup", digest.digest(), signature, str(damaged(path)))


def damaged(path: Path) -> IntegrityError:
    return IntegrityError(f"The backup {path} was altered or cut short. Use another.")


def _lines(path: Path) -> Iterator[bytes]:
    if not path.is_file():
        raise InputError(f"{path}: no such file. Name one that `paravent store backup` wrote.")
    with reporting(path), path.open("rb") as file:
        header = file.readline(64)
        if not header.startswith(_MAGIC):
            raise InputError(f"{path} is not a Paravent backup. Name one that `paravent store backup` wrote.")
        if header != _HEADER:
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
