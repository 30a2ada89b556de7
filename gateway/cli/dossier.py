"""paravent dossier"""

from pathlib import Path
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, print_json, say
from paravent.cli.operating import read_small, signing_store

app = typer.Typer(help="Write the DPO's signed audit file, or verify one.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def dossier(
    context: typer.Context,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For dossier.html and dossier.json.")
    ] = None,
    language: Annotated[str, typer.Option("--lang", metavar="fr|en", help="The page's language.")] = "fr",
    organisation: Annotated[
        Path | None, typer.Option(metavar="FILE", help="What only the organisation knows, in TOML.")
    ] = None,
    evaluation: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="From `paravent evaluate --json`.  [default: the shipped one]"),
    ] = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    from paravent.services import write_dossier

    if context.invoked_subcommand is not None:  # The flags may come before the subcommand too.
        context.default_map = {context.invoked_subcommand: {"data": data, "as_json": as_json}}
        return
    if out is None:
        raise typer.BadParameter("give the folder to write to.", param_hint="--out")
    with open_context(data, policy, "cohort", "reidentify") as opened:
        signed = write_dossier(opened, out, language.lower(), organisation, evaluation)
    if as_json:
        print_json(signed)
    say(f"Wrote {out / 'dossier.html'} and the signed {out / 'dossier.json'}.")
    if gaps := signed["organisation"]["to_fill"]:
        say(f"{len(gaps)} items are still to be filled in, with --organisation. See docs/dossier.md.")


@app.command()
def verify(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="The dossier's folder, or one of its files.")],
    public_key: Annotated[
        Path | None, typer.Option(metavar="PEM", help="From `paravent receipt key`. Without it, the store's.")
    ] = None,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Check that neither the JSON nor the page was edited after signing."""
    from paravent.evidence.dossier.signed import verify_dossier

    if public_key:
        signed = verify_dossier(path, read_small(public_key))
    else:
        with signing_store(data) as context:
            signed = verify_dossier(path, context.public_key)
    if as_json:
        print_json({"valid": True, "date": signed["date"], "signing_key": signed["signing_key"]})
    else:
        typer.echo(f"Valid: written at {signed['date']}, signed by key {signed['signing_key']}.")
