"""The server's stated limits, and the count that holds a credential to its rate."""

import math
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from paravent.server.errors import Refusal

MAX_JSON_BYTES = 10 * 2**20
MAX_UPLOAD_BYTES = 50 * 2**20
MAX_JSON_VALUES = 200_000
MAX_BODY_SECONDS = 120.0
MAX_DOCUMENTS = 5000
MAX_FILES = 200
MAX_IN_FLIGHT = 64  # For each credential.
MAX_OPEN_JOBS = 8
MAX_FINISHED_JOBS = 100
WORKER_THREADS = 8

_CREDENTIALS_KEPT = 10_000


class RateLimit:
    """A token bucket that holds one minute's requests. It is used from the event loop alone."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._in_flight: Counter[str] = Counter()

    @contextmanager
    def admit(self, credential: str) -> Iterator[None]:
        if self._in_flight[credential] >= MAX_IN_FLIGHT:
            raise _too_many(f"{MAX_IN_FLIGHT} requests at a time", 1)
        self._spend(credential)
        self._in_flight[credential] += 1
        try:
            yield
        finally:
            self._in_flight -= Counter([credential])

    def _spend(self, credential: str) -> None:
        now, per_second = time.monotonic(), self._per_minute / 60
        left, then = self._buckets.get(credential, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        if left < 1:
            raise _too_many(f"{self._per_minute:,} requests a minute", math.ceil((1 - left) / per_second))
        self._buckets[credential] = left - 1, now
        self._buckets.move_to_end(credential)
        if len(self._buckets) > _CREDENTIALS_KEPT:
            self._buckets.popitem(last=False)


def _too_many(limit: str, seconds: int) -> Refusal:
    message = f"This credential is over its limit of {limit}. Try again in {seconds} s."
    return Refusal(429, "rate_limited", message, {"Retry-After": str(seconds)})
