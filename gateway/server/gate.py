"""What stands before every route: credential, rate, permission, and only then the body."""

from dataclasses import replace
from typing import Annotated, Any

import anyio
from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from paravent.server.bodies import FORM, JSON, read_body, require_plain_json
from paravent.server.credentials import Authenticator, Credential, bearer_token
from paravent.server.errors import Failure, JsonReply
from paravent.services import Context

PUBLIC, ANY_CREDENTIAL = "public", "any"


def needs(permission: str, *, otherwise: str | None = None, **extra: Any) -> dict[str, Any]:
    """For a route's `openapi_extra`. Which subjects a caller reaches is for the services to check."""
    extra |= {"x-permission-otherwise": otherwise} if otherwise else {}  # Another that is as good.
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

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        declared = self.openapi_extra or {}
        self.permission: str = declared["x-permission"]  # A route that states none cannot be built.
        self.otherwise: str | None = declared.get("x-permission-otherwise")
        self.media_type = FORM if "requestBody" in declared else JSON if self.body_field else None

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.permission == PUBLIC or scope["method"] not in (self.methods or ()):
            return await super().handle(scope, receive, send)
        request = Request(scope, receive)
        server = request.app.state
        credential = await _authenticate(request)
        request.state.credential = credential
        with server.rate_limit.admit(credential.id):
            if self.permission != ANY_CREDENTIAL and self.otherwise not in credential.caller.permissions:
                credential.caller.require(self.permission)
            body = await read_body(request, self.media_type) if self.media_type else b""
            if self.media_type == JSON:
                await anyio.to_thread.run_sync(require_plain_json, body, limiter=server.door)
            await self._serve_while_connected(scope, body, receive, send)

    async def _serve_while_connected(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> None:
        """A client that leaves cancels what is awaited for it, the LLM's call included. A thread finishes."""
        unread = [body]

        async def replay() -> Message:
            if not unread:
                await anyio.sleep_forever()
            return {"type": "http.request", "body": unread.pop()}

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(watch)
                await super().handle(scope, replay, send)
                tasks.cancel_scope.cancel()
        except ExceptionGroup as group:
            raise group.exceptions[0] from None


async def _authenticate(request: Request) -> Credential:
    server, header = request.app.state, request.headers.get("authorization", "")
    with server.failure_limit.attempt(request.client.host if request.client else "", header):
        token = bearer_token(header)
        # Threads of its own, so that a refusal never waits behind model work.
        authenticator: Authenticator = server.authenticator
        return await anyio.to_thread.run_sync(authenticator.credential, token, limiter=server.door)


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return replace(context, caller=request.state.credential.caller)


AsCaller = Annotated[Context, Depends(_context)]
