"""The server's stated limits, and the counts that hold clients to their rates."""

import hashlib
import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paravent.connectors.oidc_login import SignInError
from paravent.server.errors import Refusal, Unauthenticated

MAX_JSON_BYTES = 10 * 2**20
MAX_UPLOAD_BYTES = 50 * 2**20
MAX_JSON_VALUES = 200_000
MAX_BODY_SECONDS = 120.0
MAX_DOCUMENTS = 5000
MAX_FILES = 200
MAX_IN_FLIGHT = 64  # For each credential.
FAILURES_PER_MINUTE = 60  # For each address.
MAX_OPEN_JOBS = 8
MAX_FINISHED_JOBS = 100
LARGE_BODY_BYTES = 64 * 2**10  # Past it, a request works in a lane beside that of its route.
# By lane. Python runs one thread at a time, so each one that computes slows a search: long work gets few.
THREADS = {"search": 8, "chat": 8, "keys": 8, "provider": 8, "ingest": 4, "text": 4}
OTHER_THREADS = 2

_KEPT = 10_000  # Credentials or addresses. Past it, the oldest is forgotten.


class RateLimit:
    """Of each credential's requests. Like FailureLimit, it is used from the event loop alone."""

    def __init__(self, per_minute: int) -> None:
        self._buckets = _Buckets(per_minute)
        self._in_flight: Counter[str] = Counter()

    @contextmanager
    def admit(self, credential: str) -> Iterator[None]:
        over = "This credential is over its limit of"
        if self._in_flight[credential] >= MAX_IN_FLIGHT:
            raise too_many(f"{over} {MAX_IN_FLIGHT} requests at a time", 1)
        if seconds := self._buckets.wait(credential):
            raise too_many(f"{over} {self._buckets.per_minute:,} requests a minute", seconds)
        self._buckets.spend(credential)
        self._in_flight[credential] += 1
        try:
            yield
        finally:
            self._in_flight -= Counter([credential])


class FailureLimit:
    """Of each address's failed authentications. Past it, nothing new from there is even looked up.

    A header that was accepted last time still is, so that one client cannot lock out a whole network.
    """

    def __init__(self, per_minute: int) -> None:
        self._buckets = _Buckets(per_minute)
        self._accepted: dict[bytes, None] = {}

    @contextmanager
    def attempt(self, address: str, authorization: str) -> Iterator[None]:
        digest = hashlib.sha256(authorization.encode()).digest()
        if digest not in self._accepted and (seconds := self._buckets.wait(address)):
            limit = f"{self._buckets.per_minute:,} failed authentications a minute"
            raise too_many(f"This address is over its limit of {limit}", seconds)
        try:
            yield
        except (Unauthenticated, SignInError):
            self._accepted.pop(digest, None)
            self._buckets.spend(address)
            raise
        _keep(self._accepted, digest, None)


class _Buckets:
    """A token bucket for each name, which holds one minute's worth."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._levels: dict[str, tuple[float, float]] = {}

    def wait(self, name: str) -> int:
        """The seconds until a token is there: 0 if one is."""
        return math.ceil(max(1 - self._level(name), 0) * 60 / self.per_minute)

    def spend(self, name: str) -> None:
        _keep(self._levels, name, (max(self._level(name) - 1, 0), time.monotonic()))

    def _level(self, name: str) -> float:
        now = time.monotonic()
        left, then = self._levels.get(name, (self.per_minute, now))
        return min(self.per_minute, left + (now - then) * self.per_minute / 60)


def too_many(cause: str, seconds: int) -> Refusal:
    return Refusal(429, "rate_limited", f"{cause}. Try again in {seconds} s.", {"Retry-After": str(seconds)})


def _keep(recent: dict[Any, Any], key: object, value: object) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _KEPT:
        del recent[next(iter(recent))]
