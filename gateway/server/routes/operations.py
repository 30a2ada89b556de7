"""Health, metrics, and what a credential may do."""

from anyio.to_thread import run_sync
from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field

from paravent.errors import ParaventError
from paravent.server.errors import Refusal
from paravent.server.gate import ANY_CREDENTIAL, PUBLIC, AsCaller, gated_router, needs
from paravent.server.observation import reported

router = gated_router("", "Operations")


class SessionReply(BaseModel):
    name: str
    permissions: list[str]
    limited: bool = Field(description="Whether the credential reaches only some subjects.")
    policy: str
    reversible: bool
    entities: list[str]
    llm: bool = Field(description="Whether an LLM is configured.")


@router.get("/api/v1/session", openapi_extra=needs(ANY_CREDENTIAL))
async def session(context: AsCaller, request: Request) -> SessionReply:
    """Who this credential is, and under which policy."""
    caller, policy = context.caller, context.policy
    return SessionReply(
        name=caller.name,
        permissions=sorted(caller.permissions),
        limited=caller.subjects is not None,
        policy=policy.name,
        reversible=policy.reversible,
        entities=list(policy.entities),
        llm=request.app.state.llm is not None,
    )


@router.get("/health", openapi_extra=needs(PUBLIC))
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/ready", openapi_extra=needs(PUBLIC))
async def ready(request: Request) -> dict[str, str]:
    """The models are loaded, and the key store, the audit log and the index answer."""
    server = request.app.state
    try:
        await run_sync(server.context.probe, limiter=server.probes)
    except ParaventError as error:
        reported(error, request.scope)  # The cause may name a host or a path, and anyone may ask here.
        raise Refusal(503, "unavailable", "The store does not answer. The server's log says why.") from None
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra=needs(ANY_CREDENTIAL))
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
