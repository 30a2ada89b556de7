"""From headers to a caller: an API key, an OIDC token, or a key with a front end's signed user."""

from collections.abc import Mapping
from dataclasses import dataclass

import jwt

from paravent import services
from paravent.caller import Caller
from paravent.connectors.oidc import LEEWAY_SECONDS, Claims, Issuer
from paravent.connectors.oidc_login import Provider
from paravent.errors import ConfigurationError, InputError
from paravent.server.claims import Grants, OidcRules, display_name
from paravent.server.errors import Unauthenticated
from paravent.services import Context
from paravent.settings import Grant

SIGNED_USER = "X-OpenWebUI-User-Jwt"
_PLAIN_USER = tuple(f"X-OpenWebUI-User-{field}" for field in ("Id", "Name", "Email", "Role"))
_EVERYONE = "*"


@dataclass(frozen=True)
class Credential:
    id: str  # Jobs and the rate limit go by it.
    caller: Caller
    key_id: str | None = None  # None for an OIDC token.
    display_name: str | None = None


@dataclass(frozen=True, repr=False)
class Presented:
    """Holds what a request's headers claim, unchecked."""

    token: str
    signed_user: str | None = None
    has_plain_user: bool = False

    @classmethod
    def of(cls, headers: Mapping[str, str]) -> "Presented":
        scheme, _, token = headers.get("authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            raise Unauthenticated("A credential is needed. Send the header Authorization: Bearer <key>.")
        return cls(token.strip(), headers.get(SIGNED_USER), any(name in headers for name in _PLAIN_USER))

    @property
    def is_key(self) -> bool:
        return self.token.startswith(services.PREFIX)


class Authenticator:
    def __init__(self, context: Context) -> None:
        self._context = context
        settings = context.settings
        has_oidc = settings.oidc_issuer or settings.oidc_audience or settings.oidc_client_id
        self._issuer = Issuer(settings) if has_oidc else None
        self.provider = Provider(self._issuer, settings) if self._issuer and settings.oidc_client_id else None
        self._rules = OidcRules(settings)
        if (settings.front_end_key or settings.front_end_users) and not settings.front_end_secret:
            raise ConfigurationError("A front end's users must be signed. Set PARAVENT_FRONT_END_SECRET.")
        users = settings.front_end_users or {_EVERYONE: Grant(permissions=("search",))}
        self._users = Grants("front_end_users", {name.casefold(): grant for name, grant in users.items()})

    def credential(self, presented: Presented) -> Credential:
        """Blocks, on the key store or on the issuer."""
        if presented.is_key:
            if key := services.recognise(self._context, presented.token):
                # With its id, since two keys may bear one name.
                caller = Caller(f"{key.name} (key {key.id})", key.permissions, key.subjects, key.units)
                return self._with_user(Credential(f"key:{key.id}", caller, key.id, key.name), presented)
        elif self._issuer and (claims := self._issuer.claims(presented.token)):
            return self.of_claims(claims)
        raise Unauthenticated("This credential is unknown, revoked or expired. Use another.")

    def of_claims(self, claims: Claims) -> Credential:
        try:
            caller = self._rules.caller(claims)
        except InputError as error:
            raise Unauthenticated(f"The token's units cannot be used. {error}") from None
        return Credential(caller.name, caller, None, display_name(claims))

    def require_in_force(self, credential: Credential) -> None:
        """Checks work that outlasts its request. A token cannot be revoked, and may expire within minutes."""
        if credential.key_id and not services.is_in_force(self._context, credential.key_id):
            raise Unauthenticated("The key was revoked or has expired. Send the batch again with another.")

    def _with_user(self, key: Credential, presented: Presented) -> Credential:
        """Narrows a front end's key to the user whom that front end vouches for."""
        settings = self._context.settings
        is_expected = (
            presented.signed_user or presented.has_plain_user or key.key_id == settings.front_end_key
        )
        if not settings.front_end_secret or not is_expected:
            return key
        claims = _signed_claims(presented.signed_user or "", settings.front_end_secret.get_secret_value())
        user, email, role = (str(claims.get(name) or "") for name in ("sub", "email", "role"))
        # An address is typed by its user, who must not pass for a role or an id with it.
        names = [_EVERYONE, user, f"role:{role}", *([email] if "@" in email else [])]
        groups = [name.casefold() for name in names]
        own = Caller(
            f"open-webui:{user} {email}".strip() + f" via {key.caller.name}",
            self._users.permissions(groups),
            units=self._users.units(groups),
        )
        return Credential(f"{key.id}/{user}", _within(own, key.caller), key.key_id, display_name(claims))


def _signed_claims(token: str, secret: str) -> Claims:
    try:
        options = jwt.types.Options(require=["exp", "iss", "sub"])
        claims = jwt.decode(token, secret, ["HS256"], options, issuer="open-webui", leeway=LEEWAY_SECONDS)
    except jwt.PyJWTError:
        claims = {}
    if not claims.get("sub"):
        raise Unauthenticated(
            f"The front end must sign its user in the header {SIGNED_USER}, which is missing, wrong or "
            "expired. Give it the secret of PARAVENT_FRONT_END_SECRET, and check both clocks.",
            "unsigned_user",
        )
    return claims


def _within(user: Caller, key: Caller) -> Caller:
    """Returns the user, with no permission and no subject that the key has not."""
    permissions = set(user.permissions) & set(key.permissions)
    if user.units is None:
        return Caller(user.name, permissions, key.subjects, key.units)
    units = user.units if key.subjects is None else set(user.units) & set(key.units or ())
    return Caller(user.name, permissions, units=units)
