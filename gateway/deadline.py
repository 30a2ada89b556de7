"""One deadline for a request or a job, which every wait and every long loop under it can see.

Outside `Deadline.applied`, as in a command or a Python call, nothing here has any effect.
"""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from paravent.errors import UnavailableError

_LEAST_WAIT_SECONDS = 1.0  # Late work may still get past a lock that is held for a moment.


class StoppedError(UnavailableError):
    """The work was stopped between two steps. Let it through: it says nothing of the text at hand."""


class Deadline:
    """Gives all the waits between two steps of work `seconds` together, and lets another thread stop it.

    It does not bound work that advances: the stated limits of size do.
    """

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._stop: tuple[str, str] | None = None
        self.renew()

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def renew(self) -> None:
        self._end = time.monotonic() + self.seconds

    def stop(self, code: str, message: str) -> None:
        """Makes the next `checkpoint` raise, and all that follow."""
        self._stop = self._stop or (code, message)

    def require_wanted(self) -> None:
        if self._stop:
            raise StoppedError(self._stop[1], code=self._stop[0])

    @contextmanager
    def applied(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


def checkpoint() -> None:
    """Raises StoppedError if nobody wants the work any more, and otherwise notes that it advances.

    Call it in long loops, where stopping leaves nothing half written.
    """
    if deadline := _CURRENT.get():
        deadline.require_wanted()
        deadline.renew()


def seconds_left(most: float) -> float:
    """Returns how long a wait for a lock or a service may last. It never raises, so a write is not cut."""
    deadline = _CURRENT.get()
    return min(most, max(deadline.left, _LEAST_WAIT_SECONDS)) if deadline else most
