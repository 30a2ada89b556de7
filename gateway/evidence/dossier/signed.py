"""Writes and verifies the dossier's two files. The signature covers the JSON, which has the page's hash."""

import hashlib
import json
from pathlib import Path
from typing import Any

from paravent.audit.signing import PublicKey, Signer, canonical
from paravent.connectors.disk import replacing, reporting
from paravent.connectors.sources.source import named_in_errors
from paravent.errors import IntegrityError

DATA, PAGE = "dossier.json", "dossier.html"
_PURPOSE = "dossier"
_MAX_BYTES = 50 * 2**20


def sign(dossier: dict[str, Any], page: str, signer: Signer) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Returns the signed facts, and the two files by name."""
    encoded = page.encode(errors="replace")
    content = dossier | {"page_sha256": hashlib.sha256(encoded).hexdigest()}
    content["signature"] = signer.sign(_PURPOSE, canonical(content)).hex()
    data = json.dumps(content, ensure_ascii=False, indent=2).encode(errors="backslashreplace")
    return content, {PAGE: encoded, DATA: data + b"\n"}


def write_files(folder: Path, files: dict[str, bytes]) -> None:
    with reporting(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        with replacing(folder / name) as file:
            file.write(content)


def verify_dossier(path: Path, public_key: str | bytes) -> dict[str, Any]:
    """Raises unless this key signed both files. `path` is their folder, or either of them."""
    folder = path if path.is_dir() else path.parent
    data = path if path.suffix == ".json" else folder / DATA
    page = path if path.suffix == ".html" else folder / PAGE
    key = PublicKey(public_key)
    try:
        content = json.loads(_read(data), object_pairs_hook=_without_repeats)
        signature, signed_by = bytes.fromhex(content.pop("signature")), content["signing_key"]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise IntegrityError(
            "This is not a Paravent dossier, or it was altered. Ask for the original."
        ) from None
    if signed_by != key.id:
        raise IntegrityError("The dossier was signed with another key than this one. Do not trust it.")
    key.verify(
        _PURPOSE, canonical(content), signature, "The dossier was altered after signing. Do not trust it."
    )
    if hashlib.sha256(_read(page)).hexdigest() != content["page_sha256"]:
        raise IntegrityError("The dossier's page is not the one that was signed. Do not trust it.")
    return dict(content)


def _read(path: Path) -> bytes:
    with named_in_errors(path) as source:
        return source.read(_MAX_BYTES)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # A reader would see the first of two fields of one name, and the signature would cover the second.
    if len(fields := dict(pairs)) != len(pairs):
        raise ValueError("repeated field")
    return fields
