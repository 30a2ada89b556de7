"""paravent review"""

import re
from dataclasses import asdict
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, SubjectId, open_gateway, print_json, printable, say
from paravent.cli.files import BirthDate, FamilyName, GivenName, flagged_subject

app = typer.Typer(help="List the held documents, then show, release or drop one.", rich_markup_mode=None)

HeldId = Annotated[str, typer.Argument(metavar="ID", help="As `paravent review` lists it.")]


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context, data: Data = None, policy: PolicyName = None, as_json: Json = False
) -> None:
    if context.invoked_subcommand is None:
        list_held(data, policy, as_json)
    else:  # The flags may come before the subcommand too.
        context.default_map = {
            context.invoked_subcommand: {"data": data, "policy": policy, "as_json": as_json}
        }


@app.command("list")
def list_held(data: Data = None, policy: PolicyName = None, as_json: Json = False) -> None:
    """List the held documents and why each is held."""
    with open_gateway(data, policy) as gateway:
        queue = gateway.review.pending()
    if as_json:
        print_json([asdict(held) for held in queue])
        return
    for held in queue:
        typer.echo(
            printable(f"{held.id}  {held.since[:10]}  {held.subject or '-'}  {held.verdict}  {held.reason}")
        )
    say("Look at one with `paravent review show ID`." if queue else "No document is held.")


@app.command()
def show(held_id: HeldId, data: Data = None, policy: PolicyName = None, as_json: Json = False) -> None:
    """Print a held document in clear, with the spans to settle. It is audited."""
    with open_gateway(data, policy) as gateway:
        held = gateway.review.show(held_id)
    if as_json:
        print_json(asdict(held))
        return

    def line(start: int, end: int, entity: str) -> str:
        return f"  {start}-{end}:{entity}  {' '.join(held.text[start:end].split())}"

    lines = [f"Source: {held.metadata.get('source', '-')}", "", held.text.rstrip(), "", "Hidden already:"]
    lines += [line(f.start, f.end, f.entity) for f in held.findings if f.action != "keep"]
    lines += ["", f"Held: {held.reason}"]
    lines += [
        line(r.start, r.end, r.entity)
        + ("  (certain: --hide it)" if r.certain else "  (--hide or --clear it)")
        for r in held.residues
    ]
    typer.echo(printable("\n".join(lines)))


@app.command()
def release(
    held_id: HeldId,
    hide: Annotated[
        list[str] | None, typer.Option(metavar="START-END:TYPE", help="Hide this span too.")
    ] = None,
    clear: Annotated[
        list[str] | None, typer.Option(metavar="START-END", help="This span is no identifier.")
    ] = None,
    subject: SubjectId = None,
    given_name: GivenName = None,
    family_name: FamilyName = None,
    birth_date: BirthDate = None,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Verify a held document again with your changes, and index it. A new subject needs a name."""
    if (given_name or family_name or birth_date) and not subject:
        raise typer.BadParameter("a name or a birth date goes with --subject.")
    whose = flagged_subject(subject, given_name, family_name, birth_date) if subject is not None else None
    to_hide = [_span(written) for written in hide or ()]
    to_clear = [_span(written)[:2] for written in clear or ()]
    with open_gateway(data, policy) as gateway:
        gateway.review.release(held_id, hide=to_hide, clear=to_clear, subject=whose)
    say("Released and indexed.")


@app.command()
def drop(held_id: HeldId, data: Data = None, policy: PolicyName = None) -> None:
    """Destroy a held document without indexing it."""
    with open_gateway(data, policy) as gateway:
        gateway.review.drop(held_id)
    say("Dropped.")


def _span(written: str) -> tuple[int, int, str]:
    match = re.fullmatch(r"(\d+)-(\d+)(?::(\w+))?", written.strip())
    if not match:
        raise typer.BadParameter("write a span as 120-134, or 120-134:PERSON.")
    return int(match[1]), int(match[2]), (match[3] or "OTHER_ID").upper()
