"""A streamed completion as server-sent events."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from paravent.connectors.llm import Json
from paravent.server.errors import encoded
from paravent.server.observation import reported

_HEADERS = [(b"content-type", b"text/event-stream; charset=utf-8"), (b"x-accel-buffering", b"no")]


class EventStream(Response):
    """However it ends, `chunks` is closed, and with it the call to the model.

    Until the first chunk a failure is an HTTP status. After it, the last event is the error, with no [DONE].
    """

    def __init__(self, chunks: AsyncGenerator[Json, None], envelope: Json, opening: Json) -> None:
        super().__init__()
        self._chunks, self._envelope, self._opening = chunks, envelope, opening

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def emit(data: bytes, *, more: bool = True) -> None:
            await send({"type": "http.response.body", "body": b"data: " + data + b"\n\n", "more_body": more})

        async with aclosing(self._chunks) as chunks:
            first = await anext(chunks)
            await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
            await emit(encoded(self._envelope | first | self._opening))
            try:
                async for chunk in chunks:
                    await emit(encoded(self._envelope | chunk))
                last = b"[DONE]"
            except Exception as error:  # noqa: BLE001 - a cut stream would pass for a finished answer
                last = encoded(reported(error, scope).body())
        await emit(last, more=False)
