"""The console and the API reference: fixed files, which hold no data."""

import base64
import hashlib
import re
from importlib.resources import files
from pathlib import PurePath

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from paravent.server.errors import JsonReply
from paravent.server.gate import PUBLIC, gated_router, needs
from paravent.server.observation import CONTENT_POLICY

router = gated_router("", "Pages")

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    file.name: file.read_bytes()
    for file in files("paravent.server").joinpath("console").iterdir()
    if PurePath(file.name).suffix in _TYPES
}


def _console_policy() -> str:
    """A receipt is shown in a frame, which inherits this policy: its one style is allowed by its hash."""
    template = files("paravent.audit").joinpath("receipt.html").read_text(encoding="utf-8")
    [style] = re.findall(r"<style>(.*?)</style>", template, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return CONTENT_POLICY.replace("style-src 'self'", f"style-src 'self' 'sha256-{digest}'; frame-src blob:")


_CONSOLE_HEADERS = {"Content-Security-Policy": _console_policy()}


@router.get("/", include_in_schema=False, openapi_extra=needs(PUBLIC))
async def console() -> Response:
    return Response(_FILES["index.html"], media_type="text/html", headers=_CONSOLE_HEADERS)


@router.get("/docs", include_in_schema=False, openapi_extra=needs(PUBLIC))
async def reference() -> Response:
    return Response(_FILES["reference.html"], media_type="text/html")


@router.get("/openapi.json", include_in_schema=False, openapi_extra=needs(PUBLIC))
async def openapi(request: Request) -> Response:
    return JsonReply(request.app.openapi())


@router.get("/console/{name}", include_in_schema=False, openapi_extra=needs(PUBLIC))
async def asset(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return Response(_FILES[name], media_type=_TYPES[PurePath(name).suffix])
