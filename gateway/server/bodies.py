"""Reading a request's body, in memory and within the limits."""

from typing import Any, TypeVar, get_origin

import anyio
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from paravent.errors import InputError
from paravent.limits import MAX_NESTING
from paravent.server import limits
from paravent.server.errors import Refusal

JSON, FORM = "application/json", "multipart/form-data"
_MAX_BYTES = {JSON: limits.MAX_JSON_BYTES, FORM: limits.MAX_UPLOAD_BYTES}
_MAX_FIELDS = 100

_Fields = TypeVar("_Fields", bound=BaseModel)


class _FormInMemory(MultiPartParser):
    spool_max_size = limits.MAX_UPLOAD_BYTES + 1  # Past this, Starlette would write the file to disk.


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


def form_body(fields: type[BaseModel], files: str, *, many: bool) -> dict[str, Any]:
    """Describes, for OpenAPI, a form that `read_form` reads. `files` names the field of its files."""
    schema, binary = (
        fields.model_json_schema() | {"required": [files]},
        {"type": "string", "format": "binary"},
    )
    schema["properties"][files] = {"type": "array", "items": binary} if many else binary
    return {"required": True, "content": {FORM: {"schema": schema}}}


async def read_form(
    request: Request, fields: type[_Fields], files: str
) -> tuple[_Fields, list[tuple[str, bytes]]]:
    """Returns a form's fields, and its files' names and contents. A field left empty counts as absent."""
    form = await _parsed(request)
    values: dict[str, Any] = {}
    for name in form.keys() - {files}:
        given = [value for value in form.getlist(name) if value]
        is_list = name in fields.model_fields and get_origin(fields.model_fields[name].annotation) is list
        if len(given) > 1 and not is_list and name in fields.model_fields:
            raise InputError(f"A form takes one {name}. Send the files again for each.")
        if given:
            values[name] = given if is_list else given[0]
    try:
        checked = fields.model_validate(values)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None
    uploads = [each for each in form.getlist(files) if isinstance(each, UploadFile) and each.filename]
    if not uploads or len(uploads) < len(form.getlist(files)):
        raise InputError(f"{files}: this field takes files, each with its name. Send one at least.")
    return checked, [(each.filename or "", await each.read()) for each in uploads]


async def _parsed(request: Request) -> FormData:
    parser = _FormInMemory(
        request.headers, request.stream(), max_files=limits.MAX_FILES, max_fields=_MAX_FIELDS
    )
    try:
        return await parser.parse()
    except (MultiPartException, ValueError, LookupError):
        raise InputError(
            f"The form is damaged, or has over {limits.MAX_FILES} files. Send it again, in parts if need be."
        ) from None


def _is_nested(item: object) -> bool:
    return isinstance(item, dict | list)


def _too_deep() -> Refusal:
    return Refusal(413, "too_large", f"The body is nested over {MAX_NESTING} levels deep. Flatten it.")
