"""paravent search"""

import json
import warnings
from pathlib import Path
from typing import Annotated, Any

import typer

from paravent.cli.common import (
    Data,
    Json,
    PolicyName,
    SubjectId,
    open_gateway,
    passage_json,
    print_json,
    printable,
    say,
)
from paravent.errors import InputError

Question = Annotated[str, typer.Argument(help="Without --subject, it must name the patient.")]
Count = Annotated[int, typer.Option("-k", "--k", min=1, help="How many passages.")]
Reference = Annotated[bool, typer.Option("--reference", help="Include the documents about nobody.")]
WholeCohort = Annotated[bool, typer.Option("--cohort", help="Search every subject. It is audited.")]
FilterJson = Annotated[
    str | None,
    typer.Option(
        "--filter", metavar="JSON", help='Such as {"date": {"$gte": "2025-01-01"}, "type": "biologie"}.'
    ),
]
HistoryFile = Annotated[
    Path | None,
    typer.Option(
        "--history",
        metavar="FILE",
        exists=True,
        dir_okay=False,
        help='The earlier turns: a JSON list of {"role": "user", "content": "..."}.',
    ),
]


def selection(filter: str | None, history: Path | None) -> dict[str, Any]:
    """Reads the options that `search` and `ask` share. The search checks what they hold."""
    written = {"filter": filter, "history": history.read_bytes() if history else None}
    options = {}
    for name, content in written.items():
        try:
            options[name] = None if content is None else json.loads(content)
        except (ValueError, RecursionError):
            raise InputError(f"--{name} is not valid JSON. See --help for an example.") from None
    return options


def search(
    question: Question,
    subject: SubjectId = None,
    k: Count = 4,
    reference: Reference = False,
    cohort: WholeCohort = False,
    filter: FilterJson = None,
    history: HistoryFile = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Find the pseudonymised passages of one subject that best match a question."""
    options = selection(filter, history)
    with open_gateway(data, policy, *(["cohort"] if cohort else [])) as gateway, warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(str(message))
        passages = gateway.search(question, subject, k, reference=reference, cohort=cohort, **options)
    if as_json:
        print_json([passage_json(passage) for passage in passages])
        return
    for rank, passage in enumerate(passages, 1):
        source = passage.metadata.get("source", "")
        typer.echo(printable(f"[{rank}] {source}".strip() + f"\n{passage.page_content.strip()}\n"))
    if not passages:
        say("No document passes this filter." if filter else "Nothing is indexed here yet.")
