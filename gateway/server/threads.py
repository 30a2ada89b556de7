"""Worker threads, in lanes, so that one kind of work never takes the room of another."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

import anyio

from paravent.deadline import Deadline
from paravent.errors import UnavailableError
from paravent.server.limits import OTHER_THREADS, THREADS

_Value = TypeVar("_Value")


class Lane:
    def __init__(self, threads: int) -> None:
        self._turns = anyio.Semaphore(threads)
        self._threads = anyio.CapacityLimiter(threads)
        self._is_stalled = False  # The last work here gave up waiting.
        self._began_at = 0.0

    def is_full_for(self, seconds: float) -> bool:
        return self._turns.value == 0 and time.monotonic() - self._began_at > seconds

    async def run(self, work: Callable[[], _Value], deadline: Deadline) -> _Value:
        """Waits for a turn. Time spent behind work that advances is not held against the deadline."""
        async with self._turns:
            self._began_at = time.monotonic()
            deadline.require_wanted()
            if not self._is_stalled:
                deadline.renew()
            if deadline.left <= 0:
                message = f"The store has not answered for {deadline.seconds:g} s. Try again later."
                raise UnavailableError(message, code="store_busy")
            try:
                result = await anyio.to_thread.run_sync(work, limiter=self._threads)
            except UnavailableError:
                self._is_stalled = self._is_stalled or deadline.left <= 0
                raise
            self._is_stalled = False
            return result


@dataclass
class Placement:
    """Says where one request's blocking work runs, and until when it may wait."""

    lanes: dict[str, Lane]
    lane: str
    deadline: Deadline


_PLACEMENT: ContextVar[Placement] = ContextVar("placement")


class Workers:
    """Knows the lanes, and the requests that use them. It is used from the event loop alone."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout
        self.lanes = defaultdict(lambda: Lane(OTHER_THREADS), {name: Lane(n) for name, n in THREADS.items()})
        self._deadlines: set[Deadline] = set()

    @contextmanager
    def request(self, lane: str) -> Iterator[Placement]:
        placement = Placement(self.lanes, lane, Deadline(self.timeout))
        token = _PLACEMENT.set(placement)
        self._deadlines.add(placement.deadline)
        try:
            with placement.deadline.applied():
                yield placement
        finally:
            self._deadlines.remove(placement.deadline)
            _PLACEMENT.reset(token)

    def stop(self) -> None:
        for deadline in self._deadlines:
            deadline.stop("server_stopping", "The server is stopping. Send the request again.")


async def in_thread(work: Callable[[], _Value], lane: str | None = None) -> _Value:
    """Runs blocking work for the present request, under its deadline and by default in its lane."""
    placement = _PLACEMENT.get()
    return await placement.lanes[lane or placement.lane].run(work, placement.deadline)
