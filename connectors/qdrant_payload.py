"""The payload of a point, the same in embedded Qdrant and on a server."""

from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

TAG = "tag"


def to_payload(tag: str, sealed: bytes) -> dict[str, Any]:
    return {TAG: tag, "sealed": b64encode(sealed).decode()}


def from_payload(payload: Mapping[str, Any] | None) -> bytes:
    """A mangled payload gives no bytes, which the store then refuses like any other alteration."""
    try:
        return b64decode((payload or {})["sealed"], validate=True)
    except (KeyError, TypeError, ValueError):
        return b""
