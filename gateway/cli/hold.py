"""paravent hold"""

from dataclasses import asdict
from typing import Annotated

import typer

from paravent.cli.common import Data, Json, PolicyName, SubjectId, open_context, print_json, printable, say
from paravent.cli.operating import OneSubject, Reason

app = typer.Typer(
    help="Place, list or release the legal holds that forbid erasure.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def place(subject: OneSubject, reason: Reason, data: Data = None, policy: PolicyName = None) -> None:
    """Forbid the erasure and the expiry of a subject, and print the hold's id."""
    from paravent.services import place_legal_hold

    with open_context(data, policy) as context:
        hold = place_legal_hold(context, subject, reason)
    say("The legal hold is in place. Its id:")
    typer.echo(hold.id)


@app.command("list")
def list_holds(subject: SubjectId = None, data: Data = None, as_json: Json = False) -> None:
    """List the legal holds in force, on one subject or on all."""
    from paravent.services import legal_holds

    with open_context(data, None) as context:
        holds = legal_holds(context, subject)
    if as_json:
        print_json([{"subject": subject_id} | asdict(hold) for subject_id, hold in holds])
        return
    for subject_id, hold in holds:
        typer.echo(printable(f"{hold.id}  {hold.time[:10]}  {subject_id}  {hold.operator}  {hold.reason}"))
    if not holds:
        say("No legal hold is in force.")


@app.command()
def release(
    subject: OneSubject,
    reason: Reason,
    hold_id: Annotated[
        str | None, typer.Argument(metavar="ID", help="Which hold, if the subject has several.")
    ] = None,
    data: Data = None,
    policy: PolicyName = None,
) -> None:
    """Lift one legal hold."""
    from paravent.services import release_legal_hold

    with open_context(data, policy) as context:
        left = release_legal_hold(context, subject, reason, hold_id)
    say("The legal hold is lifted." + f" The subject is still under {left} more." * bool(left))
