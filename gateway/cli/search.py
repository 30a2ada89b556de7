"""paravent search"""

from typing import Annotated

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

Question = Annotated[str, typer.Argument(help="Without --subject, it must name the patient.")]
Count = Annotated[int, typer.Option("-k", "--k", min=1, help="How many passages.")]
Reference = Annotated[bool, typer.Option("--reference", help="Include the documents about nobody.")]
WholeCohort = Annotated[bool, typer.Option("--cohort", help="Search every subject. It is audited.")]


def search(
    question: Question,
    subject: SubjectId = None,
    k: Count = 4,
    reference: Reference = False,
    cohort: WholeCohort = False,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Find the pseudonymised passages of one subject that best match a question."""
    with open_gateway(data, policy, *(["cohort"] if cohort else [])) as gateway:
        passages = gateway.search(question, subject, k, reference=reference, cohort=cohort)
    if as_json:
        print_json([passage_json(passage) for passage in passages])
        return
    for rank, passage in enumerate(passages, 1):
        source = passage.metadata.get("source", "")
        typer.echo(printable(f"[{rank}] {source}".strip() + f"\n{passage.page_content.strip()}\n"))
    if not passages:
        say("Nothing is indexed here yet.")
