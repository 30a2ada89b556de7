"""Browsers' sign-ins. They live in this process's memory: a cookie holds a random name and nothing else."""

import hashlib
import hmac
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from starlette.requests import Request
from starlette.responses import Response

from paravent.connectors.oidc_login import SignInError
from paravent.hosts import is_this_machine
from paravent.server.credentials import Credential
from paravent.server.errors import Refusal, Unauthenticated
from paravent.settings import Settings

COOKIE = "paravent_session"
CSRF_HEADER = "X-CSRF-Token"
MAX_SESSIONS = 500  # For each key or person. Past it, the least recently used ends.

_HOST_ONLY = "__Host-"  # A browser lets no other host of the domain set a cookie of this name.
_ENDINGS = {
    "session_idle": "The sign-in was left idle for too long. Sign in again.",
    "session_expired": "The sign-in has expired. Sign in again.",
    "session_revoked": "The credential behind this sign-in was revoked or has expired. Sign in again.",
}


@dataclass
class BrowserSession:
    owner: str
    idle_seconds: float
    ends_at: float
    check: Callable[[], Credential] | None = field(repr=False)  # Asks the key store or the provider again.
    is_key: bool
    csrf: str = field(default_factory=lambda: secrets.token_urlsafe(32), repr=False)
    used_at: float = field(default_factory=lambda: time.monotonic())
    ending: str = "session_expired"

    @property
    def seconds_left(self) -> float:
        return min(self.used_at + self.idle_seconds, self.ends_at) - time.monotonic()

    def credential(self) -> Credential:
        """Blocks, on the key store or on the provider. A sign-in that has ended stays ended."""
        if self.seconds_left <= 0:
            self.end("session_idle" if self.used_at + self.idle_seconds < self.ends_at else "session_expired")
        if check := self.check:
            try:
                return check()
            except SignInError as error:
                self.end(error.code)
            except Unauthenticated:
                self.end("session_revoked" if self.is_key else "session_expired")
        raise _ended(self.ending)

    def touch(self) -> None:
        self.used_at = time.monotonic()

    def end(self, cause: str = "session_expired") -> None:
        if self.check:
            self.check, self.ending = None, cause if cause in _ENDINGS else "session_revoked"

    def require_own_page(self, request: Request) -> None:
        """Refuses what another site made the browser send. Only the console can read the token."""
        is_foreign = request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        has_token = hmac.compare_digest(request.headers.get(CSRF_HEADER, "").encode(), self.csrf.encode())
        if is_foreign or not (has_token or request.method == "GET"):
            raise Refusal(403, "csrf", f"Call from the console's own page, with the header {CSRF_HEADER}.")


class Sessions:
    """Keeps the sign-ins and their cookies. It is used from the event loop alone."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sessions: dict[bytes, BrowserSession] = {}

    def open(
        self, request: Request, response: Response, credential: Credential, check: Callable[[], Credential]
    ) -> BrowserSession:
        """Signs a browser in under a new name, and ends the sign-in that it had."""
        self._sessions.pop(_digest(self.cookie(request, COOKIE)), None)
        self._sessions = {name: each for name, each in self._sessions.items() if each.seconds_left > 0}
        own = [name for name, each in self._sessions.items() if each.owner == credential.id]
        if len(own) >= MAX_SESSIONS:
            del self._sessions[min(own, key=lambda name: self._sessions[name].used_at)]
        name, settings = secrets.token_urlsafe(32), self._settings
        ends_at = time.monotonic() + settings.session_hours * 3600
        session = BrowserSession(
            credential.id, settings.session_idle_minutes * 60, ends_at, check, bool(credential.key_id)
        )
        self._sessions[_digest(name)] = session
        self.set_cookie(request, response, COOKIE, name)
        return session

    def of(self, request: Request) -> BrowserSession | None:
        """Returns None for a request with no cookie, and raises for a cookie that names no sign-in."""
        if not (name := self.cookie(request, COOKIE)):
            return None
        if session := self._sessions.get(_digest(name)):
            return session
        raise _ended("session_expired")

    def close(self, request: Request, response: Response) -> None:
        self._sessions.pop(_digest(self.cookie(request, COOKIE)), None)
        self.set_cookie(request, response, COOKIE, "", seconds=0)

    def cookie(self, request: Request, name: str) -> str:
        return request.cookies.get(self._cookie_name(request, name), "")

    def set_cookie(
        self, request: Request, response: Response, name: str, value: str, seconds: int | None = None
    ) -> None:
        """Sets a cookie that no script reads. With no `seconds`, it goes when the browser closes."""
        response.set_cookie(
            self._cookie_name(request, name),
            value,
            max_age=seconds,
            secure=self._is_secure(request),
            httponly=True,
            samesite="strict" if name == COOKIE else "lax",  # The others come back from the provider's page.
        )

    def _cookie_name(self, request: Request, name: str) -> str:
        return _HOST_ONLY + name if self._is_secure(request) else name

    def _is_secure(self, request: Request) -> bool:
        """Beyond loopback there is TLS, ours or a proxy's."""
        is_tls = request.url.scheme == "https" or (self._settings.public_url or "").startswith("https:")
        return is_tls or not is_this_machine(request.url.hostname)


def _ended(cause: str) -> Unauthenticated:
    return Unauthenticated(_ENDINGS[cause], cause)


def _digest(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()
