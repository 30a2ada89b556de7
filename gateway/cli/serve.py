"""paravent serve"""

import signal
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, PolicyName, say
from paravent.errors import ConfigurationError

Host = Annotated[str, typer.Option("--host", metavar="ADDRESS", help="The address to listen on.")]
Port = Annotated[int, typer.Option("--port", min=0, max=65535, help="0 takes any free port.")]
Certificate = Annotated[
    Path | None, typer.Option("--tls-cert", metavar="FILE", help="A PEM certificate, to serve TLS 1.3.")
]
Key = Annotated[Path | None, typer.Option("--tls-key", metavar="FILE", help="The certificate's key.")]
BehindProxy = Annotated[
    bool, typer.Option("--behind-proxy", help="Allow plain HTTP beyond loopback: a proxy does the TLS.")
]


def serve(
    port: Port = 8000,
    host: Host = "127.0.0.1",
    tls_cert: Certificate = None,
    tls_key: Key = None,
    behind_proxy: BehindProxy = False,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Serve the OpenAI-compatible API, the REST API and the console."""
    from paravent.hosts import is_this_machine
    from paravent.server.app import create_app
    from paravent.server.listening import listen, log_as_json, tls_context, uvicorn_server
    from paravent.services import create_first_key, open_context
    from paravent.settings import Settings

    tls = tls_context(tls_cert, tls_key) if tls_cert or tls_key else None
    if not (tls or behind_proxy or (host and is_this_machine(host))):
        raise ConfigurationError(
            "Beyond loopback, plain HTTP would expose keys and clear text. "
            "Pass --tls-cert and --tls-key, or --behind-proxy."
        )
    with listen(host, port) as listener:
        context = open_context(Settings.load(data=data), policy)
        with closing(context):
            app = create_app(context)
            say("Loading the models...")
            context.warm_up()
            place = f"[{host}]" if ":" in host else host
            address = f"{'https' if tls else 'http'}://{place}:{listener.getsockname()[1]}"
            _announce(address, create_first_key(context), has_llm=app.state.llm is not None)
            log_as_json()
            # Once it has drained, uvicorn raises the signal again. The store must still be closed.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                uvicorn_server(app, tls).run([listener])


def _announce(address: str, first_key: str | None, *, has_llm: bool) -> None:
    if first_key:
        typer.echo(f"Administrator key, shown this once: {first_key}")
    else:
        say("Sign in with your key. `paravent key create` makes another.")
    if not has_llm:
        say("No LLM is configured (PARAVENT_LLM_URL), so chat over a record returns its passages.")
    typer.echo(f"Paravent is at {address} (console at /, API reference at /docs)")
