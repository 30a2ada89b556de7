"""One exchange with the model. Guarding runs in threads; the wait for the model holds none."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Self

from anyio.to_thread import run_sync

from paravent.connectors.llm import ChatClient, Json
from paravent.connectors.llm_reply import empty_answer, truncation_warnings
from paravent.errors import InputError, ParaventError
from paravent.guard.guard import Guard
from paravent.server.chat.prompt import guarded_prompt
from paravent.server.chat.provenance import AnswerWarning, provenance
from paravent.server.chat.reply import CUT_REASONS, StreamedChoice, Upstream, Usage, whole_choices
from paravent.server.chat.request import Budgeting, ChatRequest
from paravent.server.errors import Refusal, as_refusal
from paravent.server.shapes import Restoring
from paravent.services import (
    Briefing,
    Context,
    brief,
    configured_recipient,
    follow,
    no_llm_notice,
    open_guard,
)


@dataclass(frozen=True, repr=False)
class FixedReply:
    """Answers as a model would, with a text that none wrote."""

    text: str

    def fields(self) -> Json:
        return provenance(None).model_dump() | {"generated": False}

    async def whole(self) -> Json:
        message = {"role": "assistant", "content": self.text}
        return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "complete": True}

    async def chunks(self) -> AsyncGenerator[Json, None]:
        yield chunk_of(0, {"role": "assistant", "content": self.text})
        yield chunk_of(0, {}, "stop")


@dataclass(frozen=True, repr=False)
class Exchange:
    request: ChatRequest
    guard: Guard
    briefing: Briefing | None  # None when no record is read.
    llm: ChatClient | None  # None when no model is asked.
    prompt: Json
    instead: str = ""  # What is said in its place.
    named_as: str = ""  # The user's own words for the subject, if they led to the record.

    @classmethod
    def open(
        cls, context: Context, llm: ChatClient | None, request: ChatRequest, *, ask: bool = False
    ) -> Self:
        """With `ask`, the conversation may name its subject, and is not put to a model without passages."""
        if not (ask or request.subject is not None or request.reference or request.cohort is not False):
            return cls._asking(context, llm, request, _plain_guard(context, request))
        if not request.question:
            raise InputError("There is no question to search the record for. Send a user message with text.")
        named_as = ""
        if request.subject is None and request.cohort is False:
            thread = follow(context, request.question, request.history)
            request = request.since(sum(turn["role"] == "user" for turn in thread.history))
            request, named_as = request.model_copy(update={"subject": thread.subject}), thread.named_as
        selection = request.model_dump(include={*Budgeting.model_fields, *Restoring.model_fields})
        briefing = brief(context, request.question, history=request.history, **selection)
        if llm is None or (ask and not briefing.sources):
            return cls(request, briefing.guard, briefing, None, {}, briefing.without_llm(), named_as)
        return cls._asking(context, llm, request, briefing.guard, briefing, named_as)

    @classmethod
    def _asking(
        cls,
        context: Context,
        llm: ChatClient | None,
        request: ChatRequest,
        guard: Guard,
        briefing: Briefing | None = None,
        named_as: str = "",
    ) -> Self:
        if llm is None:
            message = "No LLM is configured. Set PARAVENT_LLM_URL, or name a subject to get their passages."
            raise Refusal(400, "no_llm", message)
        system = briefing.system_prompt() if briefing and briefing.sources else None
        prompt = guarded_prompt(guard, request, system, context.settings.llm_max_tokens)
        return cls(request, guard, briefing, llm, prompt, named_as=named_as)

    def fields(self) -> Json:
        """Returns what a reply has besides OpenAI's fields, as far as it is known before the model speaks."""
        fields = provenance(self.briefing).model_dump() | {"generated": self.llm is not None}
        if self.briefing and self.llm is None:
            fields["notice"] = no_llm_notice(self.briefing.sources)
        return fields | ({"prompt": self.prompt.get("messages", [])} if self.request.include_prompt else {})

    async def whole(self) -> Json:
        """Returns the "choices", "complete", any "usage", and all the "warnings" if one is new."""
        if self.llm is None:
            return await FixedReply(self.instead).whole()
        async with self._explaining_failures():
            reply = Upstream.read(await self.llm.acreate(self.prompt))
            choices = await run_sync(whole_choices, self.guard, reply, self._tools)
        complete = not any(choice["finish_reason"] in CUT_REASONS for choice in choices)
        usage = {"usage": reply.usage.model_dump()} if reply.usage else {}
        return {"choices": choices, "complete": complete} | usage | self._warnings(reply.usage)

    async def chunks(self) -> AsyncGenerator[Json, None]:
        """The first comes only once the model has begun, so that its refusal can still be an HTTP status."""
        chunks = self._streamed(self.llm) if self.llm else FixedReply(self.instead).chunks()
        async with self._explaining_failures(), aclosing(chunks):
            async for chunk in chunks:
                yield chunk

    async def _streamed(self, llm: ChatClient) -> AsyncGenerator[Json, None]:
        choices: dict[int, StreamedChoice] = {}
        usage = None
        async with aclosing(llm.astream(self.prompt)) as upstream:
            async for event in upstream:
                reply = Upstream.read(event)
                usage = reply.usage or usage
                for choice in reply.choices:
                    index = choice.index
                    if index not in choices:
                        choices[index] = StreamedChoice(
                            self.guard, self._tools, is_json=self.request.wants_json
                        )
                        yield chunk_of(index, {"role": "assistant", "content": ""})
                    for delta in await run_sync(choices[index].feed, choice):
                        yield chunk_of(index, delta)
        if not choices:
            raise empty_answer()
        for index, streamed in choices.items():
            deltas, reason = await run_sync(streamed.finish)
            for delta in deltas:
                yield chunk_of(index, delta)
            yield chunk_of(index, {}, reason) | self._warnings(usage)
        if usage and self.request.wants_usage:
            yield {"choices": [], "usage": usage.model_dump()}

    def _warnings(self, usage: Usage | None) -> Json:
        late = truncation_warnings(self.prompt["messages"], usage and usage.prompt_tokens)
        causes = [*(self.briefing.warnings if self.briefing else ()), *late]
        return {"warnings": [AnswerWarning.of(cause).model_dump() for cause in causes]} if late else {}

    @asynccontextmanager
    async def _explaining_failures(self) -> AsyncIterator[None]:
        try:
            yield
        except ParaventError as error:
            if self.request.include_prompt:
                await run_sync(self.guard.party.ensure_live)  # An erased record's passages are not shown.
            fields = self.fields() if self.request.include_prompt else {}
            raise _FailedTurn(error, fields).with_traceback(error.__traceback__) from None

    @property
    def _tools(self) -> set[str]:
        return {tool.function.name for tool in self.request.tools or ()}


class _FailedTurn(Refusal):
    """Tells a client whether to try again and, if it asked, what the model had received."""

    def __init__(self, error: ParaventError, fields: Json) -> None:
        usual, self._fields = as_refusal(error), fields
        status, code, headers = usual.status, usual.code, usual.headers
        if usual.cause == "llm_busy":
            status, code, headers = 429, "rate_limited", {"Retry-After": "10"}
        elif usual.cause == "llm_timeout":
            headers = {"X-Should-Retry": "false"}  # OpenAI's clients would wait as long twice more.
        super().__init__(status, code, str(usual), headers, cause=usual.cause)

    def body(self) -> Json:
        return super().body() | self._fields


def _plain_guard(context: Context, request: ChatRequest) -> Guard:
    if request.filter or request.budget:
        raise InputError("filter and budget select from a record, and none is named. Add subject.")
    restoring = request.model_dump(include=set(Restoring.model_fields))
    return open_guard(context, configured_recipient(context), **restoring)


def chunk_of(index: int, delta: Json, finish_reason: str | None = None) -> Json:
    ending = {"complete": finish_reason not in CUT_REASONS} if finish_reason else {}
    return {"choices": [{"index": index, "delta": delta, "finish_reason": finish_reason}]} | ending
