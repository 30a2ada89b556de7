"""paravent ask"""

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
)
from paravent.cli.search import Count, Question, Reference, WholeCohort

Reidentify = Annotated[
    bool, typer.Option("--reidentify", help="Put the real values back. It needs --reason, and is audited.")
]
Reason = Annotated[str | None, typer.Option("--reason", help="Why you re-identify, for the audit log.")]


def ask(
    question: Question,
    subject: SubjectId = None,
    k: Count = 4,
    reference: Reference = False,
    cohort: WholeCohort = False,
    reidentify: Reidentify = False,
    reason: Reason = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Answer from one record, with the LLM at PARAVENT_LLM_URL. With none, show the best passages."""
    permissions = [name for name, wanted in (("cohort", cohort), ("reidentify", reidentify)) if wanted]
    with open_gateway(data, policy, *permissions) as gateway:
        answer = gateway.ask(
            question, subject, k=k, reference=reference, cohort=cohort, reidentify=reidentify, reason=reason
        )
    if as_json:
        sources = [passage_json(source) for source in answer.sources]
        print_json({"text": answer.text, "generated": answer.generated, "sources": sources})
        return
    typer.echo(printable(answer.text.strip()))
    if answer.sources:
        typer.echo("\nSources:")
    for rank, source in enumerate(answer.sources, 1):
        typer.echo(printable(f"[{rank}] {source.metadata.get('source', source.id)}"))
