"""paravent key"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import Data, Json, print_json, say

if TYPE_CHECKING:
    from paravent.services.context import Context

app = typer.Typer(help="Create, list and revoke the server's API keys.", no_args_is_help=True)

Permissions = Annotated[
    list[str] | None,
    typer.Option(
        "--permission",
        metavar="NAME",
        help="ingest, search, cohort, reidentify, review, erase or audit. Repeat it, or use commas.",
    ),
]
Subjects = Annotated[
    list[str] | None,
    typer.Option("--subject", metavar="ID", help="Limit the key to this subject. Repeat it."),
]
Days = Annotated[int | None, typer.Option("--days", min=1, max=36500, help="Expire after this many days.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who holds it, as the audit log will show.")],
    permission: Permissions = None,
    subject: Subjects = None,
    days: Days = None,
    data: Data = None,
) -> None:
    """Print a new key, this once."""
    from paravent.services.api_keys import create_key

    permissions = [each for given in permission or () for each in given.replace(",", " ").lower().split()]
    with _opened(data, create=True) as context:
        typer.echo(create_key(context, name, permissions, subject or None, days))
    if not permissions:
        say("With no --permission, this key reads /metrics and little else.")


@app.command("list")
def list_(data: Data = None, as_json: Json = False) -> None:
    """List the keys that are not revoked."""
    from paravent.services.api_keys import list_keys

    with _opened(data) as context:
        keys = list_keys(context)
    if as_json:
        return print_json([asdict(key) for key in keys])
    for key in keys:
        reach = "all subjects" if key.subjects is None else f"{len(key.subjects)} subject(s)"
        end = f"until {key.expires_at[:10]}" if key.expires_at else "no expiry"
        typer.echo(f"{key.id}  {key.name}  {','.join(key.permissions) or '-'}  {reach}  {end}")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `paravent key list` shows it.")],
    data: Data = None,
) -> None:
    """Refuse a key from the next request on, for good."""
    from paravent.services.api_keys import revoke_key

    with _opened(data) as context:
        revoke_key(context, key_id)
    say("Revoked.")


@contextmanager
def _opened(data: Path | None, *, create: bool = False) -> Iterator["Context"]:
    from paravent.services.opening import open_context
    from paravent.settings import Settings

    context = open_context(Settings.load(data=data), create=create)
    with closing(context.store):
        yield context
