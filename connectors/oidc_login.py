"""Signing a person in at an OpenID Connect provider, by the code flow with PKCE, and asking if that holds."""

import math
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client

from paravent.connectors.oidc import Claims, Issuer
from paravent.errors import ConfigurationError, PermissionDeniedError, UnavailableError
from paravent.settings import Settings

CONFIRMED_SECONDS = 10.0  # How long the provider's word is trusted before it is asked again.
_REFRESH_AHEAD_SECONDS = 2 * CONFIRMED_SECONDS


class SignInError(PermissionDeniedError):
    """The provider refused the sign-in or has ended it, or its answer does not hold."""


class Attempt(NamedTuple):
    """Holds the secrets that tie the provider's answer to the browser that asked."""

    state: str
    nonce: str
    verifier: str

    @classmethod
    def new(cls) -> Self:
        return cls(*(secrets.token_urlsafe(32) for _ in cls._fields))


class Provider:
    def __init__(self, issuer: Issuer, settings: Settings) -> None:
        self.issuer, self.client_id, self._settings = issuer, settings.oidc_client_id, settings

    def login_url(self, attempt: Attempt, redirect_uri: str, *, ask_again: bool) -> str:
        """With `ask_again`, the provider is told not to rely on a sign-in of its own."""
        with self.client() as client:
            url, _ = client.create_authorization_url(
                self.endpoint("authorization"),
                attempt.state,
                attempt.verifier,
                nonce=attempt.nonce,
                redirect_uri=redirect_uri,
                scope=list(dict.fromkeys(["openid", *self._settings.oidc_scopes.split()])),
                acr_values=self._settings.oidc_acr_values,
                prompt="login" if ask_again else None,
            )
        return str(url)

    def finish(self, attempt: Attempt, code: str, redirect_uri: str) -> "ProviderSignIn":
        """Trades the code for tokens. The caller has compared the state."""
        with self.client() as client:
            token = client.fetch_token(
                self.endpoint("token"),
                grant_type="authorization_code",
                code=code,
                code_verifier=attempt.verifier,
                redirect_uri=redirect_uri,
            )
        identity = self.identity(token)
        if identity.get("nonce") != attempt.nonce:
            raise SignInError("The ID token was made for another sign-in. Sign in again.")
        levels = (self._settings.oidc_acr_values or "").split()
        if levels and identity.get("acr") not in levels:
            raise SignInError(
                "The ID token's acr is not among PARAVENT_OIDC_ACR_VALUES. Sign in as those ask."
            )
        return ProviderSignIn(self, token, identity)

    def identity(self, token: dict[str, Any]) -> Claims:
        claims = self.issuer.claims(str(token.get("id_token")), self.client_id)
        if claims is None or claims.get("azp", self.client_id) != self.client_id:
            raise SignInError("The ID token is missing, or not valid for this client. Check both clocks.")
        return claims

    def endpoint(self, name: str) -> str:
        if not (url := self.issuer.published(f"{name}_endpoint")):
            raise ConfigurationError(f"The OIDC issuer publishes no {name}_endpoint. Check the provider.")
        return str(url)

    @contextmanager
    def client(self) -> Iterator[OAuth2Client]:
        secret = self._settings.oidc_client_secret
        offered = self.issuer.published("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        method = "client_secret_basic" if "client_secret_basic" in offered else "client_secret_post"
        try:
            with OAuth2Client(
                self.client_id,
                secret.get_secret_value() if secret else None,
                token_endpoint_auth_method=method if secret else "none",
                code_challenge_method="S256",
                **self.issuer.client_options,
            ) as client:
                client.register_compliance_hook("refresh_token_response", _unless_busy)
                yield client
        except AuthlibBaseError as error:
            is_ours = error.error in ("invalid_client", "unauthorized_client")
            remedy = "Check PARAVENT_OIDC_CLIENT_ID and its secret" if is_ours else "Sign in again"
            raise SignInError(f"The OIDC provider refused to give a token. {remedy}.") from None
        except (httpx2.HTTPError, ValueError, TypeError):
            raise UnavailableError("The OIDC provider does not answer as it should. Try again.") from None


class ProviderSignIn:
    """Keeps one person's tokens, in memory, to ask the provider whether they are still signed in."""

    def __init__(self, provider: Provider, token: dict[str, Any], identity: Claims) -> None:
        self._provider, self._subject = provider, identity["sub"]
        self._lock = threading.Lock()
        self._token: dict[str, Any] = {}
        self._take(token, identity)
        self._asks_userinfo = bool(provider.issuer.published("userinfo_endpoint"))
        if not self._read_claims():
            if not provider.issuer.claims(token["access_token"]):
                raise SignInError("The OIDC provider refuses its own token at userinfo. Check the scopes.")
            self._asks_userinfo = False  # As at Entra, where a token for Paravent opens nothing else.
            self._read_claims()
        self._asked_at = time.monotonic()

    def claims(self) -> Claims:
        """Returns the present claims, or raises. While the provider is down, they hold until they expire."""
        with self._lock:  # A refresh token may be good for one use only.
            if time.monotonic() - self._asked_at >= CONFIRMED_SECONDS or self._seconds_left() <= 0:
                try:
                    self._confirm()
                except UnavailableError:
                    if self._seconds_left() <= 0:
                        raise
                self._asked_at = time.monotonic()
            return self._claims

    def _confirm(self) -> None:
        can_refresh = bool(self._token.get("refresh_token"))
        if self._seconds_left() > (_REFRESH_AHEAD_SECONDS if can_refresh else 0) and self._read_claims():
            return
        try:
            if can_refresh:
                self._refresh()
                if self._read_claims():
                    return
        except SignInError:
            pass
        if self._seconds_left() <= 0:
            raise SignInError("The sign-in has expired. Sign in again.", code="session_expired")
        raise SignInError("The provider has ended this sign-in. Sign in again.", code="session_revoked")

    def _refresh(self) -> None:
        with self._provider.client() as client:
            token = client.refresh_token(self._provider.endpoint("token"), self._token["refresh_token"])
        self._take(token, self._provider.identity(token) if token.get("id_token") else self._identity)

    def _take(self, token: dict[str, Any], identity: Claims) -> None:
        if not token.get("access_token") or identity["sub"] != self._subject:
            raise SignInError("The OIDC provider gave no access token for this person. Sign in again.")
        self._token = self._token | {"expires_at": None} | token
        self._identity = identity

    def _seconds_left(self) -> float:
        return float(self._token["expires_at"] or self._identity.get("exp", math.inf)) - time.time()

    def _read_claims(self) -> bool:
        """Joins what the two tokens and userinfo say. Returns False if userinfo refuses the token."""
        access_token, userinfo = self._token["access_token"], {}
        if self._asks_userinfo:
            with self._provider.client() as client:
                headers = {"Authorization": f"Bearer {access_token}"}
                reply = client.get(self._provider.endpoint("userinfo"), headers=headers, auth=None)
                if reply.status_code in (400, 401, 403):
                    return False
                userinfo = dict(reply.raise_for_status().json())
            if userinfo.get("sub") != self._subject:
                return False
            # So that a group which userinfo stops listing does not live on in the older ID token.
            self._identity = {name: value for name, value in self._identity.items() if name not in userinfo}
        granted = {"scope": self._token.get("scope", "")} | (self._provider.issuer.claims(access_token) or {})
        self._identity["sub"] = self._subject
        self._claims = granted | self._identity | userinfo
        return True


def _unless_busy(reply: httpx2.Response) -> httpx2.Response:
    """Keeps a rate limit from being read as a refusal."""
    return reply.raise_for_status() if reply.status_code == 429 else reply
