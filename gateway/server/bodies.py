"""Reading a request's body, in memory and within the limits."""

from typing import Any

import anyio
from pydantic_core import from_json
from starlette.requests import Request

from paravent.errors import InputError
from paravent.limits import MAX_NESTING
from paravent.server import limits
from paravent.server.errors import Refusal

JSON, FORM = "application/json", "multipart/form-data"
_MAX_BYTES = {JSON: limits.MAX_JSON_BYTES, FORM: limits.MAX_UPLOAD_BYTES}


async def read_body(request: Request, media_type: str) -> bytes:
    limit, declared = _MAX_BYTES[media_type], request.headers.get("content-length", "")
    too_large = Refusal(413, "too_large", f"The body is over {limit >> 20} MiB. Send less at a time.")
    if declared.isdecimal() and int(declared) > limit:
        raise too_large
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != media_type:
        raise Refusal(415, "unsupported_media_type", f"Send the body with Content-Type: {media_type}.")
    body = bytearray()
    with anyio.move_on_after(limits.MAX_BODY_SECONDS):
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise too_large
        return bytes(body)
    raise Refusal(408, "too_slow", f"The body took over {limits.MAX_BODY_SECONDS:.0f} s to come. Send less.")


def require_plain_json(body: bytes) -> None:
    try:
        level: list[Any] = [from_json(body, allow_inf_nan=False, cache_strings=False)]
    except ValueError as error:
        if "recursion limit" in str(error):
            raise _too_deep() from None
        raise InputError(f"The body is not valid JSON in UTF-8: {error}.") from None  # A place, no text.
    values = 0
    for _ in range(MAX_NESTING + 1):
        nested = [item.values() if isinstance(item, dict) else item for item in level if _is_nested(item)]
        values += sum(map(len, nested))
        if values > limits.MAX_JSON_VALUES:
            raise Refusal(
                413, "too_large", f"The body has over {limits.MAX_JSON_VALUES:,} values. Send less."
            )
        if not nested:
            return
        level = [item for items in nested for item in items]
    raise _too_deep()


def _is_nested(item: object) -> bool:
    return isinstance(item, dict | list)


def _too_deep() -> Refusal:
    return Refusal(413, "too_large", f"The body is nested over {MAX_NESTING} levels deep. Flatten it.")
