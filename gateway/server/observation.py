"""Logs and metrics. They name a route by its pattern, and hold nothing that a client wrote."""

import json
import logging
import secrets
import time
import traceback
from pathlib import Path
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paravent.audit.signing import now
from paravent.errors import ParaventError
from paravent.server.errors import Refusal, as_refusal

LOG = logging.getLogger("paravent.server")
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

_CLIENT_LEFT = 499
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": CONTENT_POLICY,
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class JsonLines(logging.Formatter):
    """A traceback or another library's message becomes its places: it could quote a document."""

    def format(self, record: logging.LogRecord) -> str:
        line = {"time": now(), "level": record.levelname.lower(), "event": str(record.msg).strip()}
        if record.name.startswith("uvicorn"):
            line["event"] = record.getMessage().strip()
        elif record.name != LOG.name:
            line |= {"event": record.name, "at": f"{record.filename}:{record.lineno}"}
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            places = " ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
            line |= {"error": type(error).__name__, "at": places}
        return json.dumps(line | getattr(record, "fields", {}))


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "paravent_requests", "Requests answered.", ["method", "route", "status"], registry=registry
        )
        self.errors = Counter("paravent_errors", "Refusals and failures.", ["code"], registry=registry)
        self.seconds = Histogram(
            "paravent_request_seconds",
            "Time to the last byte.",
            ["route"],
            buckets=(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300),
            registry=registry,
        )
        self.in_flight = Gauge("paravent_requests_in_flight", "Requests being served.", registry=registry)
        self.open_jobs = Gauge("paravent_jobs_open", "Jobs queued or running.", registry=registry)


def reported(error: BaseException, scope: Scope | None = None) -> Refusal:
    """What to tell the client. The request's log line gets its code."""
    refusal, state = as_refusal(error), scope["state"] if scope else {}
    state["error"] = refusal.code
    if refusal.status >= 500:
        cause = {"cause": str(error)} if isinstance(error, ParaventError) else {}
        LOG.error("failure", exc_info=error, extra={"fields": {"request": state.get("id")} | cause})
    return refusal


class Observer:
    """The outer layer: it sets the headers, answers for what was raised, and counts."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        state, started = scope.setdefault("state", {}), time.perf_counter()
        state["id"] = secrets.token_hex(8)

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                state["status"] = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in (_HEADERS | {"X-Request-Id": state["id"]}).items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            with self._metrics.in_flight.track_inprogress():
                await self._app(scope, receive, noting)
        except ClientDisconnect:
            pass
        except Exception as error:  # noqa: BLE001 - uvicorn would log its message, which may quote the text
            refusal = reported(error, scope)
            if "status" not in state:
                await refusal.response()(scope, receive, noting)
        finally:
            self._record(scope, state, time.perf_counter() - started)

    def _record(self, scope: Scope, state: dict[str, Any], seconds: float) -> None:
        route = getattr(scope.get("route"), "path", "unknown")
        method = scope["method"] if scope["method"] in _METHODS else "OTHER"
        status = state.get("status", _CLIENT_LEFT)
        self._metrics.requests.labels(method, route, status).inc()
        self._metrics.seconds.labels(route).observe(seconds)
        fields = {"request": state["id"], "method": method, "route": route, "status": status}
        fields["ms"] = round(seconds * 1000)
        if "credential" in state:
            # An OIDC subject may be a person's name or address. The audit log has it.
            key_id = state["credential"].key_id
            fields["credential"] = f"key:{key_id}" if key_id else "oidc"
        if "error" in state:
            fields["error"] = state["error"]
            self._metrics.errors.labels(state["error"]).inc()
        LOG.info("request", extra={"fields": fields})
