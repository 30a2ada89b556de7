"""Checking bearer tokens against an OpenID Connect issuer's published keys."""

import math
import threading
import time
from typing import Any

import httpx
import jwt

from paravent.connectors.endpoint import require_endpoint, trusting
from paravent.errors import ConfigurationError, UnavailableError
from paravent.settings import Settings

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
KEYS_KEPT_SECONDS = 300.0
PAUSE_SECONDS = 10.0  # Between two readings, however many unknown keys are presented.
_LEEWAY_SECONDS = 30


class Issuer:
    def __init__(self, settings: Settings) -> None:
        if not settings.oidc_issuer or not settings.oidc_audience:
            raise ConfigurationError("OIDC needs both PARAVENT_OIDC_ISSUER and PARAVENT_OIDC_AUDIENCE.")
        self._url, self._audience = settings.oidc_issuer, settings.oidc_audience
        self._ca_file = settings.ca_file
        self._require_https("PARAVENT_OIDC_ISSUER", self._url)
        self._keys: list[jwt.PyJWK] = []
        self._read_at = self._tried_at = -math.inf
        self._lock = threading.Lock()

    def claims(self, token: str) -> dict[str, Any] | None:
        """None unless the signature, algorithm, issuer, audience and dates all hold."""
        try:
            if (key := self._key(jwt.get_unverified_header(token).get("kid"))) is None:
                return None
            return jwt.decode(
                token,
                key,
                algorithms=ALGORITHMS,
                issuer=self._url,
                audience=self._audience,
                leeway=_LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "aud", "sub"]},
            )
        except jwt.PyJWTError:
            return None

    def _key(self, key_id: object) -> jwt.PyJWK | None:
        with self._lock:
            now = time.monotonic()
            is_due = now - self._read_at > KEYS_KEPT_SECONDS or self._known(key_id) is None
            if is_due and now - self._tried_at >= PAUSE_SECONDS:
                self._tried_at = now
                if keys := self._published():
                    self._keys, self._read_at = keys, now
            if now - self._read_at > KEYS_KEPT_SECONDS:
                raise UnavailableError(
                    "The OIDC issuer's keys cannot be read. Check the issuer, and that PARAVENT_OIDC_ISSUER "
                    "is its exact address."
                )
            return self._known(key_id)

    def _known(self, key_id: object) -> jwt.PyJWK | None:
        return next((key for key in self._keys if key.key_id == key_id), None)

    def _published(self) -> list[jwt.PyJWK]:
        try:
            with httpx.Client(verify=trusting(self._ca_file), trust_env=False, timeout=5) as client:
                discovery = client.get(f"{self._url.rstrip('/')}/.well-known/openid-configuration").json()
                if discovery["issuer"] != self._url:
                    return []
                self._require_https("The OIDC issuer's jwks_uri", discovery["jwks_uri"])
                published = jwt.PyJWKSet.from_dict(client.get(discovery["jwks_uri"]).json())
        except (httpx.HTTPError, jwt.PyJWTError, ValueError, LookupError, TypeError, AttributeError):
            return []
        return [key for key in published.keys if key.public_key_use in (None, "sig")]

    def _require_https(self, what: str, url: str) -> None:
        # Whoever could alter the keys on their way could sign tokens.
        require_endpoint(what, url, self._ca_file, has_secret=True)
