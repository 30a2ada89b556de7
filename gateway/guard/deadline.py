"""Running a detector against the clock. A thread cannot be stopped, so one that is late is left behind."""

import contextvars
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, TypeVar

from paravent.errors import DetectionError, ParaventError

_Value = TypeVar("_Value")
_Inbox = SimpleQueue[Callable[[], None]]

_MOST_LATE = 16


class _Workers:
    """Reuses threads, since PyTorch warms up anew in each. They are daemons, unlike an executor's, so that
    one which hangs lets the process end."""

    def __init__(self) -> None:
        self.late: set[Future[Any]] = set()
        self._idle: list[_Inbox] = []

    def submit(self, job: Callable[[], _Value]) -> Future[_Value]:
        future: Future[_Value] = Future()
        try:
            inbox = self._idle.pop()
        except IndexError:
            inbox = _Inbox()
            threading.Thread(target=_serve, args=(inbox,), name="paravent-guard", daemon=True).start()
        inbox.put(partial(self._run, job, future, inbox))
        return future

    def _run(self, job: Callable[[], _Value], future: Future[_Value], inbox: _Inbox) -> None:
        try:
            conclude = partial(future.set_result, job())
        except ParaventError as error:
            conclude = partial(future.set_exception, error)
        except Exception as error:  # noqa: BLE001 - it blocks the call, and its message may quote the text
            message = f"Blocked: a detector failed ({type(error).__name__}). Run `paravent doctor`."
            conclude = partial(future.set_exception, DetectionError(message))
        self._idle.append(inbox)
        conclude()


def _serve(inbox: _Inbox) -> None:
    while True:
        inbox.get()()  # No variable, which would keep the last text alive.


@cache
def _workers(process: int) -> _Workers:
    """Keeps workers by process, since a fork has none of its parent's threads."""
    return _Workers()


def within_deadline(job: Callable[[], _Value], seconds: float) -> _Value:
    workers = _workers(os.getpid())
    if len(workers.late) >= _MOST_LATE:
        raise DetectionError(f"Blocked: {_MOST_LATE} detections are still running late. Try again later.")
    # With the caller's context, so that a detection stops when its client leaves.
    future = workers.submit(partial(contextvars.copy_context().run, job))
    try:
        return future.result(seconds)
    except TimeoutError:
        workers.late.add(future)
        future.add_done_callback(workers.late.discard)
        raise DetectionError(
            f"Blocked: detection took over {seconds:g} s. "
            "Send less text, or raise the policy's guard.timeout_seconds."
        ) from None
