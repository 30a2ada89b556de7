"""One exchange with the model. Guarding runs in threads; the wait for the model holds none."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Self

from anyio.to_thread import run_sync

from paravent.connectors.llm import ChatClient, Json, empty_answer
from paravent.errors import InputError
from paravent.guard.guard import Guard
from paravent.server.chat.prompt import guarded_prompt
from paravent.server.chat.reply import CUT_REASONS, StreamedChoice, Upstream, whole_choices
from paravent.server.chat.request import Budgeting, ChatRequest
from paravent.server.errors import Refusal
from paravent.server.shapes import Restoring
from paravent.services import Briefing, Context, brief, configured_recipient, open_guard, own_history


@dataclass(frozen=True, repr=False)
class Exchange:
    request: ChatRequest
    guard: Guard
    briefing: Briefing | None  # None when no record is read.
    llm: ChatClient | None  # None when no model is asked.
    prompt: Json
    instead: str = ""  # What is said in its place.

    @classmethod
    def open(
        cls, context: Context, llm: ChatClient | None, request: ChatRequest, *, ask: bool = False
    ) -> Self:
        """With `ask`, the conversation may name its subject, and is not put to a model without passages."""
        retrieves = ask or request.subject is not None or request.reference or request.cohort is not False
        if retrieves and request.subject is None and request.cohort is False:
            kept = own_history(context, request.question, request.history)
            request = request.since(sum(turn["role"] == "user" for turn in kept))
        briefing = _briefing(context, request) if retrieves else None
        guard = briefing.guard if briefing else _plain_guard(context, request)
        if briefing and (llm is None or (ask and not briefing.sources)):
            return cls(request, guard, briefing, None, {}, briefing.without_llm())
        if llm is None:
            message = "No LLM is configured. Set PARAVENT_LLM_URL, or name a subject to get their passages."
            raise Refusal(400, "no_llm", message)
        system = briefing.system_prompt() if briefing and briefing.sources else None
        prompt = guarded_prompt(guard, request, system, context.settings.llm_max_tokens)
        return cls(request, guard, briefing, llm, prompt)

    async def whole(self) -> Json:
        """Returns the "choices", whether all are "complete", and the "usage" if the model gave one."""
        if self.llm is None:
            message = {"role": "assistant", "content": self.instead}
            return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "complete": True}
        reply = Upstream.read(await self.llm.acreate(self.prompt))
        choices = await run_sync(whole_choices, self.guard, reply, self._tools)
        complete = not any(choice["finish_reason"] in CUT_REASONS for choice in choices)
        return {"choices": choices, "complete": complete} | (
            {"usage": reply.usage.model_dump()} if reply.usage else {}
        )

    async def chunks(self) -> AsyncGenerator[Json, None]:
        """The first comes only once the model has begun, so that its refusal can still be an HTTP status."""
        if self.llm is None:
            yield _chunk(0, {"role": "assistant", "content": self.instead})
            yield _chunk(0, {}, "stop")
            return
        choices: dict[int, StreamedChoice] = {}
        usage = None
        async with aclosing(self.llm.astream(self.prompt)) as upstream:
            async for event in upstream:
                reply = Upstream.read(event)
                usage = reply.usage or usage
                for choice in reply.choices:
                    index = choice.index
                    if index not in choices:
                        choices[index] = StreamedChoice(
                            self.guard, self._tools, is_json=self.request.wants_json
                        )
                        yield _chunk(index, {"role": "assistant", "content": ""})
                    for delta in await run_sync(choices[index].feed, choice):
                        yield _chunk(index, delta)
        if not choices:
            raise empty_answer()
        for index, streamed in choices.items():
            deltas, reason = await run_sync(streamed.finish)
            for delta in deltas:
                yield _chunk(index, delta)
            yield _chunk(index, {}, reason)
        if usage and "stream_options" in self.prompt:
            yield {"choices": [], "usage": usage.model_dump()}

    @property
    def _tools(self) -> set[str]:
        return {tool.function.name for tool in self.request.tools or ()}


def _plain_guard(context: Context, request: ChatRequest) -> Guard:
    if request.filter or request.budget:
        raise InputError("filter and budget select from a record, and none is named. Add subject.")
    restoring = request.model_dump(include=set(Restoring.model_fields))
    return open_guard(context, configured_recipient(context), **restoring)


def _briefing(context: Context, request: ChatRequest) -> Briefing:
    if not request.question:
        raise InputError("There is no question to search the record for. Send a user message with text.")
    selection = request.model_dump(include={*Budgeting.model_fields, *Restoring.model_fields})
    return brief(context, request.question, history=request.history, **selection)


def _chunk(index: int, delta: Json, finish_reason: str | None = None) -> Json:
    ending = {"complete": finish_reason not in CUT_REASONS} if finish_reason else {}
    return {"choices": [{"index": index, "delta": delta, "finish_reason": finish_reason}]} | ending
