"""Health and metrics."""

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from paravent.errors import ParaventError
from paravent.server.errors import Refusal
from paravent.server.gate import ANY_CREDENTIAL, PUBLIC, gated_router, needs
from paravent.server.observation import reported

router = gated_router("", "Operations")


@router.get("/health", openapi_extra=needs(PUBLIC))
async def health() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/ready", openapi_extra=needs(PUBLIC))
async def ready(request: Request) -> dict[str, str]:
    """The key store, the audit log and the index answer, and searches and erasures have room."""
    try:
        await request.app.state.readiness.require()
    except ParaventError as error:
        reported(error, request.scope)  # The cause may name a host or a path, and anyone may ask here.
        raise Refusal(503, "unavailable", "The store does not answer. The server's log says why.") from None
    return {"status": "ready"}


@router.get("/metrics", response_class=PlainTextResponse, openapi_extra=needs(ANY_CREDENTIAL))
async def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
