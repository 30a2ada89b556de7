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
from paravent.server.limits import FAILURES_PER_MINUTE, THREADS, FailureLimit, RateLimit
from paravent.server.observation import Metrics, Observer, reported
from paravent.server.policies import TrialPolicies
from paravent.server.readiness import Readiness
from paravent.server.routes import (
    anonymize,
    audit,
    evidence,
    ingest,
    openai,
    operations,
    pages,
    review,
    rights,
    search,
    sign_in,
    subjects,
)
from paravent.server.sessions import Sessions
from paravent.server.threads import Workers
from paravent.services import Context

_GROUPS = (
    openai,
    anonymize,
    search,
    ingest,
    review,
    subjects,
    rights,
    audit,
    evidence,
    sign_in,
    operations,
    pages,
)
_DESCRIPTION = (
    "Every route but the health checks and `/auth` takes `Authorization: Bearer <API key or OIDC token>`, "
    "or the cookie of a sign-in. "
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
    app.state.sessions, app.state.policies = Sessions(context.settings), TrialPolicies(context)
    app.state.workers = Workers(context.settings.request_timeout)
    app.state.readiness = Readiness(context, app.state.workers)
    app.state.rate_limit = RateLimit(context.settings.requests_per_minute)
    app.state.failure_limit = FailureLimit(FAILURES_PER_MINUTE)
    app.state.llm = ChatClient(context.settings) if context.settings.llm_url else None
    metrics.open_jobs.set_function(app.state.jobs.count_open)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    # A conversation takes a thread for each piece of its answer, from this pool, which nothing else uses.
    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS["chat"]
    yield
    await anyio.to_thread.run_sync(app.state.jobs.close)


async def _refuse(request: Request, error: Exception) -> Response:
    return reported(error, request.scope).response()
