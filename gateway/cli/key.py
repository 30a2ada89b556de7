"""paravent key"""

from dataclasses import asdict
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, open_context, print_json, say

app = typer.Typer(help="Create, list and revoke the server's API keys.", no_args_is_help=True)

Permissions = Annotated[
    list[str] | None,
    typer.Option(
        "--permission",
        metavar="NAME",
        help="ingest, search, cohort, reidentify, review, erase, find, emergency or audit. "
        "Repeat it, or use commas.",
    ),
]
Subjects = Annotated[
    list[str] | None,
    typer.Option("--subject", metavar="ID", help="Limit the key to this subject. Repeat it."),
]
Units = Annotated[
    list[str] | None,
    typer.Option("--unit", metavar="NAME", help="Limit the key to this care unit's subjects. Repeat it."),
]
Days = Annotated[int | None, typer.Option("--days", min=1, max=36500, help="Expire after this many days.")]


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who holds it, as the audit log will show.")],
    permission: Permissions = None,
    subject: Subjects = None,
    unit: Units = None,
    days: Days = None,
    data: Data = None,
) -> None:
    """Print a new key, this once."""
    from paravent.services import create_key

    permissions = [each for given in permission or () for each in given.replace(",", " ").lower().split()]
    with open_context(data, None, create=True) as context:
        typer.echo(create_key(context, name, permissions, subject or None, days, unit or None))
    if not permissions:
        say("With no --permission, this key reads /metrics and little else.")


@app.command("list")
def list_(data: Data = None, as_json: Json = False) -> None:
    """List the keys that are not revoked."""
    from paravent.services import list_keys

    with open_context(data, None) as context:
        keys = list_keys(context)
    if as_json:
        return print_json([asdict(key) for key in keys])
    for key in keys:
        reach = "all subjects" if key.subjects is None else f"{len(key.subjects)} subject(s)"
        if key.units:
            reach = f"units {','.join(key.units)}" + (f" and {reach}" if key.subjects else "")
        end = f"until {key.expires_at[:10]}" if key.expires_at else "no expiry"
        typer.echo(f"{key.id}  {key.name}  {','.join(key.permissions) or '-'}  {reach}  {end}")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `paravent key list` shows it.")],
    data: Data = None,
) -> None:
    """Refuse a key from the next request on, for good."""
    from paravent.services import revoke_key

    with open_context(data, None) as context:
        revoke_key(context, key_id)
    say("Revoked.")
