"""Whether a search or an erasure would be served now, answered in a few seconds whatever the store does."""

import asyncio

from paravent.deadline import Deadline
from paravent.errors import ParaventError, UnavailableError
from paravent.server.threads import Workers
from paravent.services import Context

PROBE_SECONDS = 4.0


class Readiness:
    def __init__(self, context: Context, workers: Workers) -> None:
        self._context, self._workers = context, workers
        self._probe: asyncio.Task[ParaventError | None] | None = None

    async def require(self) -> None:
        workers = self._workers
        for name in ("search", "erase"):
            if workers.lanes[name].is_full_for(workers.timeout):
                raise UnavailableError(f"No thread has been free to {name} for {workers.timeout:g} s.")
        if self._probe is None or self._probe.done():  # Anyone may ask, so all share the one under way.
            self._probe = asyncio.create_task(asyncio.to_thread(self._fault))
        probe = self._probe
        await asyncio.wait([probe], timeout=PROBE_SECONDS)
        if not probe.done():
            raise UnavailableError(f"The store has not answered for {PROBE_SECONDS:g} s.", code="store_busy")
        if fault := probe.result():
            raise fault

    def _fault(self) -> ParaventError | None:
        try:
            with Deadline(PROBE_SECONDS - 1).applied():  # So that it ends in time to name the lock.
                self._context.probe()
        except ParaventError as error:
            return error
        return None
