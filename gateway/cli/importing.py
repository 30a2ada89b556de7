"""paravent import"""

import os
from typing import Annotated

import typer

from paravent.cli.common import BLOCKED, Data, Json, PolicyName, open_context, print_json, progress, say

_API_KEY = "PARAVENT_SOURCE_API_KEY"

app = typer.Typer(help="Bring in an existing clear index.", no_args_is_help=True)


@app.command()
def qdrant(
    location: Annotated[str, typer.Argument(metavar="URL|FOLDER", help="A server, or a local-mode folder.")],
    collection: Annotated[str, typer.Option(metavar="NAME", help="The clear collection.")],
    subject_field: Annotated[str, typer.Option(metavar="FIELD", help="The field with the subject's id.")],
    source_field: Annotated[
        str, typer.Option(metavar="FIELD", help="The field that a document's chunks share.")
    ] = "source",
    text_field: Annotated[
        str, typer.Option(metavar="FIELD", help="The field with the text.")
    ] = "page_content",
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete the clear points that are indexed.")
    ] = False,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Import a clear langchain-qdrant collection. Run it again to resume.

    A server's API key is read from PARAVENT_SOURCE_API_KEY."""
    from paravent.services import PayloadFields, import_qdrant

    with open_context(data, policy, create=True) as context, progress() as bars:
        bar = bars.add_task("Sources", total=None)
        report = import_qdrant(
            context,
            location,
            collection,
            PayloadFields(subject_field, source_field, text_field),
            api_key=os.environ.get(_API_KEY) or None,
            delete=delete,
            on_source=lambda done, total: bars.update(bar, completed=done, total=total),
        )
    counts = {
        status: report.sources[status] for status in ("indexed", "unchanged", "quarantined", "rejected")
    }
    say(
        f"Points read: {report.points}. Sources: "
        + ", ".join(f"{n} {each}" for each, n in counts.items())
        + "."
    )
    for code, points in report.left.items():
        say(f"Points left ({code}): {len(points)}. {report.reasons[code]}")
    if report.left and not as_json:
        say("--json lists their ids.")
    if delete:
        say(f"Clear points deleted: {report.deleted}. Counted again, the collection has {report.remaining}.")
    else:
        say("The clear points are still there. --delete removes those that are indexed.")
    for note in report.notes:
        say(note)
    if as_json:
        print_json(vars(report) | {"sources": counts})
    if report.left:
        is_only_held = counts["quarantined"] and not counts["rejected"] and "no_subject" not in report.left
        raise typer.Exit(BLOCKED if is_only_held else 1)
