"""What an OpenAI client calls."""

import base64
import secrets
import time
from typing import Annotated, Any, Literal

from anyio.to_thread import run_sync
from fastapi import Header, Request, Response
from pydantic import BeforeValidator, Field

from paravent.errors import InputError
from paravent.server.chat.events import EventStream
from paravent.server.chat.exchange import Exchange, FixedReply
from paravent.server.chat.front_end import RecordChat
from paravent.server.chat.request import ChatRequest
from paravent.server.chat.tasks import task_reply
from paravent.server.errors import JsonReply
from paravent.server.gate import AsCaller, gated_router, needs
from paravent.server.shapes import Closed, SubjectId, one_or_list
from paravent.services import embed

CHAT_MODEL, RECORD_MODEL, EMBEDDING_MODEL = "paravent", "paravent-record", "paravent-embedding"

router = gated_router("/v1", "OpenAI-compatible")

SubjectHeader = Annotated[
    list[str] | None, Header(alias="X-Paravent-Subject", description="In place of the field `subject`.")
]
TaskHeader = Annotated[
    str | None,
    Header(alias="X-Paravent-Task", description="Marks a front end's own request, which reads no record."),
]


def _no_tokens(inputs: list[Any]) -> list[Any]:
    if any(isinstance(item, int | list) for item in inputs):
        raise ValueError(
            "token ids cannot be checked for identifiers. Send text: "
            "with LangChain, OpenAIEmbeddings(check_embedding_ctx_length=False)"
        )
    return inputs


class EmbeddingRequest(Closed):
    input: Annotated[
        list[str],
        Field(min_length=1, max_length=2048),
        BeforeValidator(_no_tokens),
        one_or_list(str),
    ]
    model: str | None = Field(None, description="Any name: the store's embedder is used.")
    encoding_format: Literal["float", "base64"] | None = None
    dimensions: int | None = None
    user: str | None = Field(None, description="Ignored.")
    subject: SubjectId | None = Field(None, description="Use this subject's aliases and known values.")


@router.post("/chat/completions", openapi_extra=needs("search"))
async def chat(
    body: ChatRequest,
    context: AsCaller,
    request: Request,
    named: SubjectHeader = None,
    task: TaskHeader = None,
) -> Response:
    """Guarded both ways. With a subject, it answers from that record, and `sources` lists the passages."""
    body.subject = _one_subject(body.subject, named)
    model = RECORD_MODEL if body.model == RECORD_MODEL else CHAT_MODEL
    reads_record = model == RECORD_MODEL or body.find_subject or body.subject is not None
    reply: Exchange | RecordChat | FixedReply
    if text := task_reply(body, task, reads_record=reads_record):
        reply = FixedReply(text)
    elif model == RECORD_MODEL:
        reply = await run_sync(RecordChat.open, context, request.app.state.llm, body)
    else:
        reply = await run_sync(
            lambda: Exchange.open(context, request.app.state.llm, body, ask=body.find_subject)
        )
    envelope = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}
    if body.stream:
        return EventStream(reply.chunks(), envelope | {"object": "chat.completion.chunk"}, reply.fields())
    return JsonReply(envelope | {"object": "chat.completion"} | reply.fields() | await reply.whole())


@router.post("/embeddings", openapi_extra=needs("search"))
def embeddings(body: EmbeddingRequest, context: AsCaller, named: SubjectHeader = None) -> Response:
    """Each text is pseudonymised, then embedded whole, on this machine."""
    vectors, tokens = embed(context, body.input, _one_subject(body.subject, named))
    if body.dimensions not in (None, vectors.shape[1]):
        raise InputError(f"dimensions: this embedder gives {vectors.shape[1]}. Remove the field.")
    as_text = body.encoding_format == "base64"
    written = [base64.b64encode(row.tobytes()).decode() if as_text else row.tolist() for row in vectors]
    data = [{"object": "embedding", "index": index, "embedding": each} for index, each in enumerate(written)]
    usage = {"prompt_tokens": tokens, "total_tokens": tokens}
    return JsonReply({"object": "list", "model": EMBEDDING_MODEL, "data": data, "usage": usage})


@router.get("/models", openapi_extra=needs("search"))
async def models() -> dict[str, Any]:
    """The names under which the operator's LLM and embedder are served."""
    facts = {"object": "model", "created": 0, "owned_by": "paravent"}
    return {
        "object": "list",
        "data": [{"id": name} | facts for name in (CHAT_MODEL, RECORD_MODEL, EMBEDDING_MODEL)],
    }


def _one_subject(field: str | None, headers: list[str] | None) -> str | None:
    given = {each.strip() for each in (field, *(headers or ())) if each is not None}
    if len(given) > 1 or "" in given:
        raise InputError("X-Paravent-Subject is empty, or differs from the field subject. Give one id.")
    if not all(header.isascii() for header in headers or ()):
        raise InputError("X-Paravent-Subject takes ASCII only. Give this id in the field subject.")
    return given.pop() if given else None
