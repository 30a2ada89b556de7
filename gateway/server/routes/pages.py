"""The console and the API reference: fixed files, which hold no data, and the layout of answers."""

import base64
import hashlib
import re
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import PurePath

from fastapi import Request, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from paravent.server.errors import JsonReply
from paravent.server.gate import ANY_CREDENTIAL, PUBLIC, gated_router, needs
from paravent.server.markdown import Formatted, formatted
from paravent.server.observation import CONTENT_POLICY
from paravent.server.shapes import Closed

router = gated_router("", "Pages")

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}
_MAX_MARKDOWN_CHARACTERS = 100_000


class MarkdownText(Closed):
    text: str = Field(max_length=_MAX_MARKDOWN_CHARACTERS)


class MarkdownTree(BaseModel):
    nodes: list[Formatted | str]


def _files(folder: Traversable, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _files(entry, f"{prefix}{entry.name}/")
        elif PurePath(entry.name).suffix in _TYPES:
            yield prefix + entry.name, entry.read_bytes()


def _console_policy() -> str:
    """A receipt is shown in a frame, which inherits this policy: its one style is allowed by its hash."""
    template = files("paravent.audit").joinpath("receipt.html").read_text(encoding="utf-8")
    [style] = re.findall(r"<style>(.*?)</style>", template, re.DOTALL)
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return CONTENT_POLICY.replace("style-src 'self'", f"style-src 'self' 'sha256-{digest}'; frame-src blob:")


_FILES = dict(_files(files("paravent.server").joinpath("console")))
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


@router.get("/console/{name:path}", include_in_schema=False, openapi_extra=needs(PUBLIC))
async def asset(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return Response(_FILES[name], media_type=_TYPES[PurePath(name).suffix])


@router.post("/api/v1/markdown", openapi_extra=needs(ANY_CREDENTIAL))
def markdown(body: MarkdownText) -> MarkdownTree:
    """Parses an answer's Markdown for the console, into elements that can load nothing and run nothing."""
    return MarkdownTree(nodes=formatted(body.text))
