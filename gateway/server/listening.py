"""The socket, TLS and uvicorn."""

import asyncio
import logging
import socket
import ssl
from pathlib import Path
from typing import cast

import uvicorn
from fastapi import FastAPI

from paravent.errors import ConfigurationError
from paravent.server.observation import LOG, JsonLines

GRACE_SECONDS = 30
_STOPPING_SECONDS = 10  # For work that was told to stop to reach a checkpoint.


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Stops jobs at once, and requests after their grace. Uvicorn alone cannot stop a thread."""
        state = cast(FastAPI, self.config.app).state
        state.jobs.stop()
        asyncio.get_running_loop().call_later(GRACE_SECONDS, state.workers.stop)
        await super().shutdown(sockets)


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise ConfigurationError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each small write waits 40 ms.
    return listener


def tls_context(certificate: Path | None, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    try:
        context.load_cert_chain(certificate or "", key, password="")
    except OSError:
        raise ConfigurationError(
            "--tls-cert and --tls-key must be a PEM certificate and its key, with no passphrase."
        ) from None
    return context


def uvicorn_server(app: FastAPI, tls: ssl.SSLContext | None = None) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        access_log=False,  # It would write whatever a client put in the URL.
        log_config=None,
        server_header=False,
        ws="none",
        lifespan="on",
        timeout_graceful_shutdown=GRACE_SECONDS + _STOPPING_SECONDS,
        ssl_context_factory=(lambda *_: tls) if tls else None,
    )
    return _Server(config)


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    LOG.setLevel(logging.INFO)
    logging.captureWarnings(True)  # A warning may quote a cell or a document too.
