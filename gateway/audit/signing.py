"""Ed25519 signatures, each made for one purpose."""

import hashlib
import json
from datetime import UTC, datetime
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat, load_pem_public_key

from paravent.errors import InputError, IntegrityError


def canonical(value: Any) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class PublicKey:
    def __init__(self, pem: str | bytes) -> None:
        try:
            key = load_pem_public_key(pem.encode() if isinstance(pem, str) else pem)
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PublicKey):
            raise InputError("This is not an Ed25519 public key in PEM. `paravent receipt key` prints it.")
        self._key = key
        self.pem = _pem(key)
        self.id = hashlib.sha256(key.public_bytes_raw()).hexdigest()[:32]

    def verify(self, purpose: str, message: bytes, signature: bytes, failure: str) -> None:
        try:
            self._key.verify(signature, _labelled(purpose, message))
        except InvalidSignature:
            raise IntegrityError(failure) from None


class Signer:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = PublicKey(_pem(self._key.public_key()))

    def sign(self, purpose: str, message: bytes) -> bytes:
        return self._key.sign(_labelled(purpose, message))


def _labelled(purpose: str, message: bytes) -> bytes:
    return f"paravent/1/{purpose}\n".encode() + message


def _pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
