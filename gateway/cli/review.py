"""paravent review"""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import (
    BLOCKED,
    Data,
    Json,
    PolicyName,
    SubjectId,
    open_gateway,
    print_json,
    printable,
    say,
)
from paravent.cli.files import BirthDate, FamilyName, GivenName, flagged_subject

if TYPE_CHECKING:
    from paravent.services import Held

app = typer.Typer(help="List the held documents, then show, release or drop one.", rich_markup_mode=None)

HeldId = Annotated[str, typer.Argument(metavar="ID", help="As `paravent review` lists it.")]
WholeFile = Annotated[bool, typer.Option("--whole-file", help="Every held part of the same file.")]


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
        cells = held.id, held.since[:10], held.subject or "-", _place(held), held.verdict, held.reason
        typer.echo(printable("  ".join(cells)))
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

    lines = [f"Source: {_place(held)}" + f" ({held.parts} of its parts are held)" * (held.parts > 1)]
    for one in held.candidates:
        traits = (
            one.id,
            one.given_name,
            one.family_name,
            one.birth_date,
            "(no record yet)" * (not one.enrolled),
        )
        role = "Subject" if one.id == held.subject else "Possible subject"
        lines.append(f"{role}: {' '.join(map(str, filter(None, traits)))}")
    lines += ["", held.text.rstrip(), "", "Hidden already, unless you --clear it:"]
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
    hide_word: Annotated[
        list[str] | None, typer.Option(metavar="TEXT[:TYPE]", help="Hide this name or word, in any case.")
    ] = None,
    whole_file: WholeFile = False,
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
    words = [_word(written) for written in hide_word or ()]
    with open_gateway(data, policy) as gateway:
        settle = gateway.review.release_file if whole_file else gateway.review.release
        result = settle(held_id, hide=to_hide, clear=to_clear, hide_words=words, subject=whose)
    say(f"Parts released and indexed: {result.released}." if result else "Released and indexed.")
    if result and result.still_held:
        for part in result.still_held:
            say(f"{part.id}  {part.reason}")
        raise typer.Exit(BLOCKED)


@app.command()
def drop(
    held_id: HeldId, whole_file: WholeFile = False, data: Data = None, policy: PolicyName = None
) -> None:
    """Destroy a held document without indexing it."""
    with open_gateway(data, policy) as gateway:
        if whole_file:
            say(f"Parts dropped: {gateway.review.drop_file(held_id)}.")
        else:
            gateway.review.drop(held_id)
            say("Dropped.")


def _place(held: "Held") -> str:
    places = (
        f"{name} {number}" for name, number in (("page", held.page), ("row", held.row)) if number is not None
    )
    return ", ".join([" ".join((held.file_name or "-").split()), *places])


def _word(written: str) -> tuple[str, str]:
    typed = re.fullmatch(r"(.+):([A-Za-z_]+)", written.strip())
    return (typed[1], typed[2].upper()) if typed else (written, "PERSON")


def _span(written: str) -> tuple[int, int, str]:
    match = re.fullmatch(r"(\d+)-(\d+)(?::(\w+))?", written.strip())
    if not match:
        raise typer.BadParameter("write a span as 120-134, or 120-134:PERSON.")
    return int(match[1]), int(match[2]), (match[3] or "OTHER_ID").upper()
