"""What goes with an answer: whose record was read, the passages, and the warnings."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing

from pydantic import BaseModel, Field

from paravent.connectors.llm import Json
from paravent.server.chat.exchange import Exchange
from paravent.server.chat.reply import CUT_REASONS
from paravent.server.chat.request import ChatRequest, Part, text_of
from paravent.server.shapes import Passage, passages
from paravent.services import Briefing, Citation

_NOTICE = "> Paravent: {}\n"
_NOTICES = re.compile(r"^> Paravent: .*\n*", re.MULTILINE)
_CUT = "\n\n" + _NOTICE.format("This answer was cut short. Do not rely on its end.")


class AnswerWarning(BaseModel):
    code: str
    message: str


class Provenance(BaseModel):
    subject: str | None = Field(description="The id of the record that was read.")
    warnings: list[AnswerWarning]
    sources: list[Passage]
    citations: list[Citation] = Field(description="Their `file` and `date` are real, and need `reidentify`.")


def provenance(briefing: Briefing | None) -> Provenance:
    if briefing is None:
        return Provenance(subject=None, warnings=[], sources=[], citations=[])
    return Provenance(
        subject=briefing.subject,
        warnings=[AnswerWarning(code=warning.code, message=str(warning)) for warning in briefing.warnings],
        sources=passages(briefing.sources),
        citations=briefing.citations,
    )


class InText:
    """Writes the record's id, the warnings and a cut into the text, which is all that a chat page shows."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange, read = exchange, provenance(exchange.briefing)
        record = [f"record {' '.join(read.subject.split())}."] if read.subject else []
        notices = "".join(map(_NOTICE.format, [*record, *(each.message for each in read.warnings)]))
        self._opening = notices and f"{notices}\n"

    async def whole(self) -> Json:
        completion = await self._exchange.whole()
        for choice in completion["choices"]:
            ending = _CUT if choice["finish_reason"] in CUT_REASONS else ""
            choice["message"]["content"] = self._opening + (choice["message"]["content"] or "") + ending
        return completion

    async def chunks(self) -> AsyncGenerator[Json, None]:
        async with aclosing(self._exchange.chunks()) as chunks:
            async for chunk in chunks:
                for choice in chunk["choices"]:
                    if "role" in choice["delta"]:
                        choice["delta"]["content"] = self._opening + choice["delta"]["content"]
                    elif choice["finish_reason"] in CUT_REASONS:
                        choice["delta"]["content"] = _CUT
                yield chunk


def without_notices(request: ChatRequest) -> ChatRequest:
    """Takes the notices back out of earlier answers, so that the model does not learn to write its own."""
    messages = [
        each.model_copy(update={"content": [Part(type="text", text=_NOTICES.sub("", text_of(each.content)))]})
        if each.role == "assistant"
        else each
        for each in request.messages
    ]
    return request.model_copy(update={"messages": messages})
