"""How long the store waits for a lock. Under a deadline, waits do not add up."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from paravent.deadline import seconds_left
from paravent.errors import UnavailableError

WAIT_SECONDS = 120


def patience() -> float:
    """Returns how many seconds a wait that starts now may last."""
    return seconds_left(WAIT_SECONDS)


@contextmanager
def holding(mutex: threading.Lock, place: object) -> Iterator[None]:
    if not mutex.acquire(timeout=patience()):
        raise busy(place)
    try:
        yield
    finally:
        mutex.release()


def busy(place: object) -> UnavailableError:
    return UnavailableError(
        f"{place} is held by another process or request. Try again when it has finished; if it is "
        "suspended (Ctrl-Z), resume it or end it.",
        code="store_busy",
    )
