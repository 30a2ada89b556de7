"""What stands before every route: credential, rate, permission, and only then the body."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from paravent.deadline import Deadline
from paravent.server.bodies import FORM, JSON, read_body, require_plain_json
from paravent.server.credentials import SIGNED_USER, Credential, Presented
from paravent.server.errors import Failure, JsonReply
from paravent.server.limits import LARGE_BODY_BYTES
from paravent.server.sessions import BrowserSession
from paravent.server.threads import in_thread
from paravent.services import Context

PUBLIC, ANY_CREDENTIAL = "public", "any"
_CLIENT_LEFT = "client_left"


def needs(
    permission: str,
    *,
    otherwise: str | None = None,
    lane: str | None = None,
    is_passive: bool = False,
    **extra: Any,
) -> dict[str, Any]:
    """Makes a route's `openapi_extra`. Which subjects a caller reaches is for the services to check.

    `otherwise` is another permission that is as good. `lane` names the route's threads, by default those of
    its permission. A passive route does not put off a sign-in's idle limit.
    """
    options = {"x-permission-otherwise": otherwise, "x-lane": lane, "x-passive": is_passive}
    extra |= {name: value for name, value in options.items() if value}
    return {"x-permission": permission, "security": [] if permission == PUBLIC else [{"bearer": []}], **extra}


def gated_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=GatedRoute,
        default_response_class=JsonReply,
        responses={"default": {"model": Failure, "description": "A refusal or a failure."}},
        generate_unique_id_function=lambda route: route.name,
    )


class GatedRoute(APIRoute):
    """FastAPI reads the body before it runs dependencies, so the checks cannot be one of those."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        super().__init__(path, _in_its_lane(endpoint), **options)
        declared = self.openapi_extra or {}
        self.permission: str = declared["x-permission"]  # A route that states none cannot be built.
        self.otherwise: str | None = declared.get("x-permission-otherwise")
        self.lane: str = declared.get("x-lane", self.permission)
        self.is_passive: bool = declared.get("x-passive", False)
        self.media_type = FORM if "requestBody" in declared else JSON if self.body_field else None

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        server = request.app.state
        with server.workers.request(self.lane) as placement:
            if self.permission == PUBLIC or scope["method"] not in (self.methods or ()):
                return await super().handle(scope, receive, send)
            credential, session = await _authenticate(request)
            request.state.credential, request.state.session = credential, session
            if session and not self.is_passive:
                session.touch()
            # By browser, since a ward's screens may share one key, and each asks every few seconds.
            with server.rate_limit.admit(session.csrf if session and self.is_passive else credential.id):
                if self.permission != ANY_CREDENTIAL and self.otherwise not in credential.caller.permissions:
                    credential.caller.require(self.permission)
                body = await read_body(request, self.media_type) if self.media_type else b""
                placement.deadline.renew()
                if self.media_type == JSON:
                    await in_thread(partial(require_plain_json, body), "json")
                if len(body) > LARGE_BODY_BYTES:
                    placement.lane = f"large {self.lane}"
                await self._serve_while_connected(scope, body, receive, send, placement.deadline)

    async def _serve_while_connected(
        self, scope: Scope, body: bytes, receive: Receive, send: Send, deadline: Deadline
    ) -> None:
        """Cancels what is awaited for a client that leaves. Its thread stops at the next checkpoint."""
        unread = [body]

        async def replay() -> Message:
            if not unread:
                await anyio.sleep_forever()
            return {"type": "http.request", "body": unread.pop()}

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            if self.permission != "erase":  # A move or an erasure that has begun is seen through.
                deadline.stop(_CLIENT_LEFT, "The client left.")
            tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(watch)
                await super().handle(scope, replay, send)
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            if getattr(group.exceptions[0], "code", None) != _CLIENT_LEFT:
                raise group.exceptions[0] from None


def _in_its_lane(endpoint: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a blocking route, which FastAPI would run in one pool with all the others."""
    if inspect.iscoroutinefunction(endpoint):
        return endpoint

    @wraps(endpoint)
    async def awaited(**arguments: Any) -> Any:
        return await in_thread(partial(endpoint, **arguments))

    return awaited


async def _authenticate(request: Request) -> tuple[Credential, BrowserSession | None]:
    """Takes the header or, with none, the cookie. In lanes of its own, a refusal waits behind no work."""
    server, headers = request.app.state, request.headers
    if "authorization" not in headers and (session := server.sessions.of(request)):
        credential = await in_thread(session.credential, "keys" if session.is_key else "provider")
        session.require_own_page(request)
        return credential, session
    shown = f"{headers.get('authorization', '')} {headers.get(SIGNED_USER, '')}"
    with server.failure_limit.attempt(request.client.host if request.client else "", shown):
        presented = Presented.of(headers)
        check = partial(server.authenticator.credential, presented)
        return await in_thread(check, "keys" if presented.is_key else "provider"), None


def context_for(request: Request, credential: Credential) -> Context:
    context: Context = request.app.state.context
    return replace(context, caller=credential.caller)


async def _context(request: Request) -> Context:
    return context_for(request, request.state.credential)


AsCaller = Annotated[Context, Depends(_context)]
