"""Putting the routes together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response

from paravent.connectors.llm import ChatClient
from paravent.errors import ParaventError
from paravent.server.credentials import Authenticator
from paravent.server.jobs import Jobs
from paravent.server.limits import FAILURES_PER_MINUTE, WORKER_THREADS, FailureLimit, RateLimit
from paravent.server.observation import Metrics, Observer, reported
from paravent.server.routes import audit, ingest, openai, operations, pages, review, rights, search, subjects
from paravent.services import Context

_GROUPS = (openai, search, ingest, review, subjects, rights, audit, operations, pages)
_DESCRIPTION = (
    "Every route but the health checks takes `Authorization: Bearer <API key or OIDC token>`. "
    "Text comes back pseudonymised, and is still personal data. Offsets count Unicode code points."
)


def create_app(context: Context) -> FastAPI:
    """Each request gets `context` with its own caller. Whoever opened the store closes it."""
    metrics = Metrics()
    app = FastAPI(
        title="Paravent",
        version=version("paravent"),
        description=_DESCRIPTION,
        routes=[route for group in _GROUPS for route in group.router.routes],
        middleware=[Middleware(Observer, metrics)],
        exception_handlers=dict.fromkeys((ParaventError, RequestValidationError, HTTPException), _refuse),
        lifespan=_lifespan,
        openapi_url=None,  # FastAPI's own pages load outside assets.
        redirect_slashes=False,
        # Its traces would carry paths and exception messages to wherever OpenTelemetry is pointed.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.openapi()["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    app.state.context, app.state.metrics, app.state.jobs = context, metrics, Jobs()
    app.state.authenticator = Authenticator(context)
    app.state.rate_limit = RateLimit(context.settings.requests_per_minute)
    app.state.failure_limit = FailureLimit(FAILURES_PER_MINUTE)
    app.state.llm = ChatClient(context.settings) if context.settings.llm_url else None
    metrics.open_jobs.set_function(app.state.jobs.count_open)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    anyio.to_thread.current_default_thread_limiter().total_tokens = WORKER_THREADS
    app.state.door = anyio.CapacityLimiter(WORKER_THREADS)
    app.state.probes = anyio.CapacityLimiter(1)  # Anyone may ask for /ready.
    yield
    await anyio.to_thread.run_sync(app.state.jobs.stop, limiter=app.state.door)


async def _refuse(request: Request, error: Exception) -> Response:
    return reported(error, request.scope).response()
