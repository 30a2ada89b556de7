"""Checking tokens against an OpenID Connect issuer's published keys."""

import math
import threading
import time
from typing import Any

import httpx2
import jwt

from paravent.connectors.endpoint import require_endpoint, trusting
from paravent.errors import ConfigurationError, UnavailableError
from paravent.settings import Settings

ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"]
KEYS_KEPT_SECONDS = 300.0
PAUSE_SECONDS = 10.0  # Between two readings, however many unknown keys are presented.
LEEWAY_SECONDS = 30

Claims = dict[str, Any]


class Issuer:
    def __init__(self, settings: Settings) -> None:
        if not settings.oidc_issuer or not (settings.oidc_audience or settings.oidc_client_id):
            raise ConfigurationError(
                "OIDC needs PARAVENT_OIDC_ISSUER, with PARAVENT_OIDC_AUDIENCE for tokens or "
                "PARAVENT_OIDC_CLIENT_ID for sign-in."
            )
        self.url, self._settings = settings.oidc_issuer, settings
        standard = f"{self.url.rstrip('/')}/.well-known/openid-configuration"
        self._discovery_url = settings.oidc_discovery_url or standard
        self._require_https("PARAVENT_OIDC_ISSUER", self.url)
        self._require_https("PARAVENT_OIDC_DISCOVERY_URL", self._discovery_url)
        if settings.oidc_proxy:
            proxy = settings.oidc_proxy.get_secret_value()
            require_endpoint("PARAVENT_OIDC_PROXY", proxy, None, has_secret=False)
            if not (self.url.startswith("https://") and self._discovery_url.startswith("https://")):
                raise ConfigurationError("A proxy would read plain HTTP. Reach the OIDC issuer by https://.")
        self._discovery: dict[str, Any] = {}
        self._keys: list[jwt.PyJWK] = []
        self._read_at = self._tried_at = -math.inf
        self._lock = threading.Lock()

    @property
    def client_options(self) -> dict[str, Any]:
        """Gives what an HTTP client needs to reach the issuer. No proxy is used but the one set for it."""
        proxy = self._settings.oidc_proxy
        return {
            "verify": trusting(self._settings.ca_file),
            "proxy": proxy.get_secret_value() if proxy else None,
            "trust_env": False,
            "timeout": 5,
        }

    def claims(self, token: str, audience: str | None = None) -> Claims | None:
        """Returns None unless the signature, algorithm, issuer, audience and dates all hold."""
        if not (audience := audience or self._settings.oidc_audience):
            return None
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            self._read(is_missing=self._known(key_id) is None)
            if (key := self._known(key_id)) is None:
                return None
            return jwt.decode(
                token,
                key,
                algorithms=ALGORITHMS,
                issuer=self.url,
                audience=audience,
                leeway=LEEWAY_SECONDS,
                options={"require": ["exp", "iss", "aud", "sub"]},
            )
        except jwt.PyJWTError:
            return None

    def published(self, name: str) -> Any:
        """Returns a field of the discovery document, or None. An endpoint is never one in clear."""
        self._read(is_missing=False)
        value = self._discovery.get(name)
        if value and name.endswith("_endpoint"):
            self._require_https(f"The OIDC issuer's {name}", str(value))
        return value

    def _read(self, *, is_missing: bool) -> None:
        with self._lock:
            now = time.monotonic()
            is_due = is_missing or now - self._read_at > KEYS_KEPT_SECONDS
            if is_due and now - self._tried_at >= PAUSE_SECONDS:
                self._tried_at = now
                discovery, keys = self._fetch()
                if keys:
                    self._discovery, self._keys, self._read_at = discovery, keys, now
            if now - self._read_at > KEYS_KEPT_SECONDS:
                raise UnavailableError(
                    "The OIDC issuer's keys cannot be read. Check the issuer, and that PARAVENT_OIDC_ISSUER "
                    "is its exact address."
                )

    def _known(self, key_id: object) -> jwt.PyJWK | None:
        keys = self._keys
        if key_id is None and len(keys) == 1:  # An issuer with one key need not name it.
            return keys[0]
        return next((key for key in keys if key.key_id == key_id), None)

    def _fetch(self) -> tuple[dict[str, Any], list[jwt.PyJWK]]:
        try:
            with httpx2.Client(**self.client_options) as client:
                discovery = client.get(self._discovery_url).json()
                if discovery["issuer"] != self.url:
                    return {}, []
                self._require_https("The OIDC issuer's jwks_uri", discovery["jwks_uri"])
                published = jwt.PyJWKSet.from_dict(client.get(discovery["jwks_uri"]).json())
        except (httpx2.HTTPError, jwt.PyJWTError, ValueError, LookupError, TypeError, AttributeError):
            return {}, []
        return discovery, [key for key in published.keys if key.public_key_use in (None, "sig")]

    def _require_https(self, what: str, url: str) -> None:
        # Whoever could alter the keys on their way could sign tokens.
        require_endpoint(what, url, self._settings.ca_file, has_secret=True)
