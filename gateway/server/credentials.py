"""From an Authorization header to a caller."""

from dataclasses import dataclass
from typing import Any

from paravent import services
from paravent.caller import PERMISSIONS, Caller
from paravent.connectors.oidc import Issuer
from paravent.server.errors import Unauthenticated
from paravent.services import Context

_PERMISSION_PREFIX = "paravent:"
_SUBJECTS_CLAIM = "paravent_subjects"


@dataclass(frozen=True)
class Credential:
    id: str  # Jobs and the rate limit go by it.
    caller: Caller
    key_id: str | None = None  # None for an OIDC token.


class Authenticator:
    def __init__(self, context: Context) -> None:
        self._context = context
        settings = context.settings
        self._issuer = Issuer(settings) if settings.oidc_issuer or settings.oidc_audience else None

    def credential(self, token: str) -> Credential:
        """It blocks, on the key store or on the issuer."""
        found = self._of_key(token) if token.startswith(services.PREFIX) else self._of_token(token)
        if found is None:
            raise Unauthenticated("This credential is unknown, revoked or expired. Use another.")
        return found

    def require_in_force(self, credential: Credential) -> None:
        """For work that outlasts its request. A token cannot be revoked, and may expire within minutes."""
        if credential.key_id and not services.is_in_force(self._context, credential.key_id):
            raise Unauthenticated("The key was revoked or has expired. Send the batch again with another.")

    def _of_key(self, token: str) -> Credential | None:
        if (key := services.recognise(self._context, token)) is None:
            return None
        # With its id, since two keys may bear one name.
        caller = Caller(f"{key.name} (key {key.id})", key.permissions, key.subjects)
        return Credential(f"key:{key.id}", caller, key.id)

    def _of_token(self, token: str) -> Credential | None:
        if self._issuer is None or (claims := self._issuer.claims(token)) is None:
            return None
        granted = claims.get(self._context.settings.oidc_permissions_claim, [])
        granted = granted.split() if isinstance(granted, str) else granted
        subjects = claims.get(_SUBJECTS_CLAIM)
        if not _is_texts(granted) or (_SUBJECTS_CLAIM in claims and not _is_texts(subjects)):
            return None
        permissions = {name for name in PERMISSIONS if _PERMISSION_PREFIX + name in granted}
        name = f"oidc:{claims['sub']}"
        return Credential(name, Caller(name, permissions, subjects))


def bearer_token(header: str) -> str:
    scheme, _, token = header.strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthenticated("A credential is needed. Send the header Authorization: Bearer <key>.")
    return token.strip()


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
