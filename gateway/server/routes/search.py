"""Pseudonymising a text, searching and asking."""

from typing import Any

from anyio.to_thread import run_sync
from fastapi import Request
from pydantic import BaseModel, Field

from paravent import services
from paravent.finding import Finding
from paravent.server.chat.exchange import Exchange
from paravent.server.chat.request import ChatRequest
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, IdentityOrId, Passage, Restoring, Retrieval, passages
from paravent.services import as_documents, no_llm_notice, search as search_records

router = gated_router("/api/v1", "Text and questions")


class ClearText(Closed):
    text: str
    subject: IdentityOrId | None = Field(None, description="Also hide these values. No record is read.")


class Pseudonymised(BaseModel):
    text: str
    findings: list[Finding]
    report: dict[str, Any]


class SearchRequest(Retrieval):
    question: str = Field(description="Without `subject`, it must name one.")


class SearchReply(BaseModel):
    passages: list[Passage]


class Question(SearchRequest, Restoring):
    pass


class AnswerReply(BaseModel):
    text: str
    generated: bool = Field(description="Whether an LLM wrote the text.")
    notice: str = Field(description="If none did, the sentence with which the text says so. Otherwise empty.")
    sources: list[Passage]
    prompt: list[dict[str, str]] = Field(description="Exactly the messages that the LLM received.")


@router.post("/anonymize", openapi_extra=needs("search"))
def anonymize(body: ClearText, context: AsCaller) -> Pseudonymised:
    """Nothing is stored, so the aliases have no way back."""
    result = services.anonymize(context, body.text, body.subject.subject() if body.subject else None)
    return Pseudonymised(text=result.text, findings=result.findings, report=result.report)


@router.post("/search", openapi_extra=needs("search"))
def search(body: SearchRequest, context: AsCaller) -> SearchReply:
    """Pseudonymised passages, best first."""
    return SearchReply(passages=passages(as_documents(context, search_records(context, **body.model_dump()))))


@router.post("/ask", openapi_extra=needs("search"))
async def ask(body: Question, context: AsCaller, request: Request) -> AnswerReply:
    """An answer from the record. With no LLM, the passages."""
    turn = {"messages": [{"role": "user", "content": body.question}], "temperature": 0}
    chat = ChatRequest.model_validate(body.model_dump(exclude={"question"}) | turn)
    exchange = await run_sync(lambda: Exchange.open(context, request.app.state.llm, chat, ask=True))
    message = (await exchange.whole())["choices"][0]["message"]
    return AnswerReply(
        text=message["content"] or message.get("refusal", ""),
        generated=exchange.llm is not None,
        notice="" if exchange.llm else no_llm_notice(exchange.sources),
        sources=passages(exchange.sources),
        prompt=exchange.prompt.get("messages", []),
    )
