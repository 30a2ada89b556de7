"""The one module that touches the ciphers.

A sealed value is: format (1 byte), nonce (12), AES-256-GCM of (length, plaintext, padding), GCM tag (16).
"""

import hmac
import json
import os
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from paravent.errors import ConfigurationError, InputError, IntegrityError

FORMAT = 1  # Of a sealed value.
STORE_FORMAT = 2  # Of a backup, and of a line of the ledger.
_PREFIX = bytes([FORMAT])
_SMALLEST_BUCKET = 64


def new_secret() -> bytes:
    return os.urandom(32)


def new_id() -> str:
    return os.urandom(16).hex()


def marker_of(sealed: bytes) -> bytes:
    """Returns bytes that reveal nothing, by which to look for a sealed value in a file. A stump has none."""
    return sealed[-16:] if len(sealed) >= 16 else b""


def later_format(what: object) -> ConfigurationError:
    return ConfigurationError(f"{what} was written by a later Paravent. Upgrade Paravent.")


class Key:
    """Seals each kind of value under its own subkey. It opens only for the same kind and the same place."""

    def __init__(self, secret: bytes, *place: str) -> None:
        self._secret = secret
        self._place = place
        self._subkeys: dict[str, bytes] = {}

    def seal(self, kind: str, plaintext: bytes, *place: str) -> bytes:
        padded = (len(plaintext).to_bytes(4) + plaintext).ljust(_bucket(len(plaintext) + 4), b"\0")
        nonce = os.urandom(12)
        return _PREFIX + nonce + self._cipher(kind).encrypt(nonce, padded, self._bound_to(kind, place))

    def open(self, kind: str, sealed: bytes, *place: str) -> bytes:
        try:
            if sealed[:1] == _PREFIX:
                padded = self._cipher(kind).decrypt(sealed[1:13], sealed[13:], self._bound_to(kind, place))
                return padded[4 : 4 + int.from_bytes(padded[:4])]
        except (InvalidTag, ValueError, TypeError):
            pass
        raise _altered(kind)

    def seal_json(self, kind: str, value: Any, *place: str) -> bytes:
        try:
            text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        except (TypeError, ValueError, RecursionError):
            raise InputError(
                f"The {kind} to store holds a value that is not plain JSON. Convert it."
            ) from None
        return self.seal(kind, _encoded(text), *place)

    def open_json(self, kind: str, sealed: bytes, *place: str) -> Any:
        return json.loads(self.open(kind, sealed, *place).decode(errors="surrogatepass"))

    def reseal(self, before: "Key", kind: str, sealed: bytes, *place: str) -> bytes:
        """Moves a value from the key `before` to this one, whatever its layout."""
        return self.seal(kind, before.open(kind, sealed, *place), *place)

    def with_secret(self, secret: bytes) -> "Key":
        """Returns another key for the same store and record."""
        return Key(secret, *self._place)

    def digest(self, purpose: str, value: str) -> bytes:
        return hmac.digest(self.subkey(f"digest/{purpose}"), _encoded(value), "sha256")

    def blind(self, digest: bytes) -> bytes:
        """Encrypts a digest so that equal ones stay equal: they can be looked up, and moved to a new key."""
        return AESSIV(self.subkey("blind")).encrypt(digest, None)

    def unblind(self, blinded: bytes) -> bytes:
        try:
            return AESSIV(self.subkey("blind")).decrypt(blinded, None)
        except (InvalidTag, ValueError, TypeError):
            raise _altered("lookup") from None

    def subkey(self, purpose: str) -> bytes:
        if purpose not in self._subkeys:
            info = _encoded(f"paravent/{FORMAT}/{purpose}")
            self._subkeys[purpose] = HKDF(SHA256(), 32, salt=None, info=info).derive(self._secret)
        return self._subkeys[purpose]

    def _cipher(self, kind: str) -> AESGCM:
        return AESGCM(self.subkey(f"seal/{kind}"))

    def _bound_to(self, kind: str, place: tuple[str, ...]) -> bytes:
        parts = map(_encoded, (kind, *self._place, *place))
        return _PREFIX + b"".join(len(part).to_bytes(4) + part for part in parts)


def _bucket(size: int) -> int:
    """Rounds a size up, to one of four for each doubling."""
    step = max(_SMALLEST_BUCKET, 1 << max(size.bit_length() - 3, 0))
    return -(-size // step) * step


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _altered(kind: str) -> IntegrityError:
    return IntegrityError(
        f"Sealed data ({kind}) was altered or moved. `paravent doctor` says whose it is, and what to do."
    )
