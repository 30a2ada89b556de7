"""paravent ask"""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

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
from paravent.cli.search import FilterJson, HistoryFile, Question, Reference, WholeCohort, selection

if TYPE_CHECKING:
    from paravent import Answer

Reidentify = Annotated[
    bool, typer.Option("--reidentify", help="Put the real values back. It needs --reason, and is audited.")
]
Reason = Annotated[str | None, typer.Option("--reason", help="Why you re-identify, for the audit log.")]
Passages = Annotated[
    int | None, typer.Option("-k", "--k", min=1, help="So many passages, in place of a budget.")
]
Budget = Annotated[int | None, typer.Option(min=1, help="The most characters of record in the prompt.")]


def ask(
    question: Question,
    subject: SubjectId = None,
    k: Passages = None,
    reference: Reference = False,
    cohort: WholeCohort = False,
    reidentify: Reidentify = False,
    reason: Reason = None,
    budget: Budget = None,
    filter: FilterJson = None,
    history: HistoryFile = None,
    data: Data = None,
    policy: PolicyName = None,
    as_json: Json = False,
) -> None:
    """Answer from one record, with the LLM at PARAVENT_LLM_URL. With none, show the best passages."""
    permissions = [name for name, wanted in (("cohort", cohort), ("reidentify", reidentify)) if wanted]
    options = selection(filter, history)
    options.update(k=k, budget=budget, reference=reference, cohort=cohort)
    with open_gateway(data, policy, *permissions) as gateway:
        answer = gateway.ask(question, subject, reidentify=reidentify, reason=reason, **options)
    if as_json:
        print_json(_as_json(answer))
        return
    # On standard output, so that no pipe parts an answer from what qualifies it.
    typer.echo(printable(answer.text.strip()))
    if not answer.complete:
        typer.echo("\nWarning: This answer was cut short. Raise PARAVENT_LLM_MAX_TOKENS, or ask again.")
    for warning in answer.warnings:
        typer.echo(f"\nWarning: {warning}")
    if answer.subject:
        typer.echo(printable(f"\nRecord: {answer.subject}"))
    if answer.sources:
        typer.echo("\nSources:")
    citations = {citation.number: citation for citation in answer.citations}
    for number, source in enumerate(answer.sources, 1):
        place = [str(source.metadata.get("source", source.id))]
        if cited := citations.get(number):
            place = [
                cited.file or place[0],
                f"page {cited.page}" if cited.page else "",
                cited.date or cited.header,
            ]
        typer.echo(printable(f"[{number}] {', '.join(part for part in place if part)}"))


def _as_json(answer: "Answer") -> dict[str, Any]:
    return {
        "text": answer.text,
        "generated": answer.generated,
        "complete": answer.complete,
        "subject": answer.subject,
        "warnings": [{"code": warning.code, "message": warning} for warning in answer.warnings],
        "sources": [passage_json(source) for source in answer.sources],
        "citations": [asdict(citation) for citation in answer.citations],
    }
