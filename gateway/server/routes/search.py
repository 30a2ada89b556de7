"""Searching and asking."""

from typing import Literal

from anyio.to_thread import run_sync
from fastapi import Request
from pydantic import BaseModel, Field

from paravent.errors import InputError
from paravent.server.chat.exchange import Exchange
from paravent.server.chat.provenance import AnswerWarning, Provenance, provenance
from paravent.server.chat.request import Budgeting, ChatRequest, Filtering
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, Passage, Restoring, passages
from paravent.services import as_documents, no_llm_notice, search as search_records

router = gated_router("/api/v1", "Text and questions")


class EarlierTurn(Closed):
    role: Literal["user", "assistant"]
    content: str


class FollowUp(Closed):
    question: str = Field(description="Without `subject`, it or an earlier turn must name one.")
    history: list[EarlierTurn] = Field([], max_length=1000, description="The earlier turns, oldest first.")


class SearchRequest(FollowUp, Filtering):
    pass


class SearchReply(BaseModel):
    passages: list[Passage]
    subject: str | None = Field(description="The id of the record that was read.")
    warnings: list[AnswerWarning]


class Question(FollowUp, Budgeting, Restoring):
    pass


class AnswerReply(Provenance):
    text: str
    generated: bool = Field(description="Whether an LLM wrote the text.")
    notice: str = Field(description="If none did, the sentence with which the text says so. Otherwise empty.")
    complete: bool = Field(description="False if the LLM's answer was cut short.")
    prompt: list[dict[str, str]] = Field(description="Exactly the messages that the LLM received.")


@router.post("/search", openapi_extra=needs("search"))
def search(body: SearchRequest, context: AsCaller) -> SearchReply:
    """Pseudonymised passages, best first."""
    found = search_records(context, **body.model_dump())
    subject = found.record.subject if found.record else None
    return SearchReply(
        passages=passages(as_documents(context, found)),
        subject=subject.id if subject else None,
        warnings=list(map(AnswerWarning.of, found.warnings)),
    )


@router.post("/ask", openapi_extra=needs("search"))
async def ask(body: Question, context: AsCaller, request: Request) -> AnswerReply:
    """An answer from the record. With no LLM, the passages."""
    if not body.question.strip():  # Or an earlier turn would be taken for it.
        raise InputError("The question is empty.")
    fields = body.model_dump(exclude={"question"})
    messages = [*fields.pop("history"), {"role": "user", "content": body.question}]
    chat = ChatRequest.model_validate(fields | {"messages": messages, "temperature": 0})
    exchange = await run_sync(lambda: Exchange.open(context, request.app.state.llm, chat, ask=True))
    sources = exchange.briefing.sources if exchange.briefing else []
    completion = await exchange.whole()
    message = completion["choices"][0]["message"]
    return AnswerReply(
        text=message["content"] or message.get("refusal", ""),
        generated=exchange.llm is not None,
        notice="" if exchange.llm else no_llm_notice(sources),
        complete=completion["complete"],
        prompt=exchange.prompt.get("messages", []),
        **dict(provenance(exchange.briefing)),
    )
