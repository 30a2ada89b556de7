"""paravent subject"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, open_context, print_json, printable, say
from paravent.cli.operating import Reason, ReceiptFolder, prepare, save_receipt

if TYPE_CHECKING:
    from paravent.subject import Subject

app = typer.Typer(
    help="Find, show, merge, correct or restrict subjects, and move a misfiled document.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

AnyId = Annotated[str, typer.Argument(metavar="ID", help="Any of the subject's identifiers.")]
Name = Annotated[str | None, typer.Option(metavar="NAME")]


@app.command()
def find(
    query: Annotated[list[str], typer.Argument(help="An identifier, or a name, a birth date or both.")],
    offset: Annotated[int, typer.Option(metavar="N", help="How many subjects to skip.")] = 0,
    limit: Annotated[int, typer.Option(metavar="N", help="How many to show.")] = 20,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Find subjects, closest first."""
    from paravent import services

    with open_context(data, None) as context:
        page = services.find_subjects(context, " ".join(query), offset=offset, limit=limit)
    if as_json:
        return print_json(asdict(page))
    for subject in page.subjects:
        typer.echo(_one_line(subject))
    if page.next is not None:
        say(f"{page.total} subjects match. --offset {page.next} shows the next ones.")
    elif not page.total:
        say("No subject matches.")
    return None


@app.command()
def show(subject: AnyId, data: Data = None, as_json: Json = False) -> None:
    """Show a subject's identity, and list their documents."""
    from paravent import services

    with open_context(data, None) as context:
        found = services.show_subject(context, subject)
    if as_json:
        return print_json(asdict(found))
    typer.echo(_one_line(found.subject))
    if found.subject.units:
        typer.echo(_units(found.subject))
    if found.restricted:
        typer.echo("Restricted: the record is neither searched nor sent.")
    if found.legal_holds:
        typer.echo(f"Legal holds: {found.legal_holds}.")
    for one in found.documents:
        state = "damaged" if one.damaged else "held" if one.held else "indexed"
        typer.echo(printable("  ".join(filter(None, (one.id, state, one.label, one.type, one.source)))))
    return None


@app.command()
def merge(
    duplicate: AnyId,
    into: Annotated[str, typer.Option(metavar="ID", help="The subject whose record is kept.")],
    reason: Reason,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Merge a duplicate into another record. It cannot be undone."""
    from paravent import services

    with open_context(data, policy) as context:
        services.merge_subjects(context, duplicate, into=into, reason=reason)
    say("Merged. Both ids now lead to one record.")


@app.command()
def correct(
    subject: AnyId,
    reason: Reason,
    given_name: Name = None,
    family_name: Name = None,
    birth_name: Name = None,
    birth_date: Annotated[str | None, typer.Option(metavar="DATE")] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="ID", help="An identifier to add.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="ID", help="An identifier to remove.")] = None,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Correct a subject's name, birth date or identifiers."""
    from paravent import services
    from paravent.connectors.sources import identity

    with open_context(data, policy) as context:
        corrected = services.correct_subject(
            context,
            subject,
            reason,
            given_name=given_name,
            family_name=family_name,
            birth_date=identity.birth_date(birth_date),
            birth_name=birth_name,
            add=add or (),
            remove=remove or (),
        )
    typer.echo(_one_line(corrected))
    say("Corrected. `paravent store refresh` hides the new values in the text already stored.")


@app.command()
def restrict(
    subject: AnyId,
    reason: Reason,
    lift: Annotated[bool, typer.Option("--lift", help="End the restriction.")] = False,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Stop a record from being searched or sent (art. 18, 21)."""
    from paravent import services

    with open_context(data, policy) as context:
        services.restrict_subject(context, subject, reason, lift=lift)
    say("The restriction is lifted." if lift else "Restricted. Access requests and erasure still work.")


@app.command()
def units(
    subject: AnyId,
    reason: Reason,
    add: Annotated[list[str] | None, typer.Option(metavar="UNIT", help="A unit that cares for them.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="UNIT", help="One that no longer does.")] = None,
    data: Data = None,
) -> None:
    """Change the units whose staff reach a subject."""
    from paravent import services

    with open_context(data, None) as context:
        changed = services.change_units(context, subject, reason, add=add or (), remove=remove or ())
    typer.echo(_units(changed))


@app.command()
def move(
    subject: AnyId,
    document: Annotated[str, typer.Option(metavar="ID|FILE", help="Its id, or the file ingested.")],
    to: Annotated[str, typer.Option(metavar="ID", help="The subject whose document it is.")],
    reason: Reason,
    out: ReceiptFolder = Path(),
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Move a misfiled document, and write the receipt of its erasure from the wrong record."""
    from paravent import services

    with open_context(data, policy) as context:
        prepare(out)
        moved = services.move_document(context, subject, document, to=to, reason=reason)
    say(f"Moved: {moved.indexed} indexed, {moved.held} held for review.")
    save_receipt(moved.receipt, out, as_json)


def _units(subject: "Subject") -> str:
    return f"Units: {', '.join(subject.units) or 'none'}."


def _one_line(subject: "Subject") -> str:
    born_as = subject.birth_name and f"(born {subject.birth_name})"
    name = " ".join(filter(None, (subject.given_name, subject.family_name, born_as)))
    fields = subject.id, name, subject.birth_date, *subject.identifiers
    return printable("  ".join(map(str, filter(None, fields))))
