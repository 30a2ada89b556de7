"""Every failure as OpenAI's error object, with nothing of what was sent."""

import json
import re
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from paravent import errors

# The first that fits.
_STATUSES: list[tuple[type[errors.ParaventError], int]] = [
    (errors.PermissionDeniedError, 403),
    (errors.ErasedSubjectError, 410),
    (errors.UnknownSubjectError, 404),
    (errors.SubjectError, 400),
    (errors.LegalHoldError, 409),
    (errors.BlockedError, 422),
    (errors.NotFoundError, 404),
    (errors.InputError, 400),
    (errors.UnavailableError, 503),
    (errors.ConfigurationError, 503),
    (errors.IntegrityError, 500),
]
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_FIELD_NAME = re.compile(r"[a-z][a-z_]{0,39}")


class JsonReply(JSONResponse):
    def render(self, content: Any) -> bytes:
        return encoded(content)


def encoded(content: Any) -> bytes:
    # A lone surrogate in a stored text becomes the JSON escape that stands for it.
    return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


class Problem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str
    cause: str = Field(description="As stable as `code`, and finer where that helps.")


class Failure(BaseModel):
    error: Problem


class Refusal(errors.ParaventError):
    """A failure that exists only over HTTP."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        headers: Mapping[str, str] | None = None,
        param: str | None = None,
        cause: str | None = None,
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers, self.param = status, code, headers, param
        self.cause = cause or code

    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else _TYPES.get(self.status, "invalid_request_error")
        problem = Problem(message=str(self), type=kind, param=self.param, code=self.code, cause=self.cause)
        return {"error": problem.model_dump()}

    def response(self) -> JsonReply:
        return JsonReply(self.body(), self.status, self.headers)


class Unauthenticated(Refusal):
    def __init__(self, message: str, cause: str | None = None) -> None:
        super().__init__(401, "invalid_api_key", message, {"WWW-Authenticate": "Bearer"}, cause=cause)


def as_refusal(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RequestValidationError):
        return _invalid(error.errors())
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        return Refusal(
            status, status.name.lower(), f"{status.phrase}. /docs lists the routes.", error.headers
        )
    for kind, number in _STATUSES:
        if isinstance(error, kind):
            return Refusal(number, kind.code, str(error), cause=error.code)
    # Another library's message may quote the text.
    return Refusal(500, "internal", f"Unexpected {type(error).__name__}. The server's log says where.")


def _invalid(problems: Sequence[Any]) -> Refusal:
    places = [_place(problem["loc"]) for problem in problems[:3]]
    said = [f"{place}: {_complaint(problem)}" for place, problem in zip(places, problems, strict=False)]
    return Refusal(400, "invalid_request", "; ".join(said) + ".", param=places[0])


def _place(location: Sequence[str | int]) -> str:
    """A key is the sender's text too, so it is repeated only if it is spelt like a field."""
    parts = location[1:] or location
    return ".".join(str(p) if isinstance(p, int) or _FIELD_NAME.fullmatch(p) else "*" for p in parts)


def _complaint(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "extra_forbidden":
        return "unknown field, which the guard would not read. Remove it"
    return str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
