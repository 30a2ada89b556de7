"""One exchange with the model. Guarding runs in threads; the wait for the model holds none."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Self

from anyio.to_thread import run_sync
from langchain_core.documents import Document

from paravent.connectors.llm import ChatClient, Json
from paravent.errors import InputError
from paravent.guard.guard import Guard
from paravent.server.chat.prompt import guarded_prompt
from paravent.server.chat.reply import StreamedChoice, Upstream, whole_choices
from paravent.server.chat.request import ChatRequest
from paravent.server.errors import Refusal
from paravent.server.shapes import Restoring, Retrieval
from paravent.services import Context, configured_recipient, open_guard, retrieve, system_prompt, without_llm


@dataclass(frozen=True, repr=False)
class Exchange:
    request: ChatRequest
    guard: Guard
    sources: Sequence[Document]
    llm: ChatClient | None  # None when no model is asked.
    prompt: Json
    instead: str = ""  # What is said in its place.

    @classmethod
    def open(
        cls, context: Context, llm: ChatClient | None, request: ChatRequest, *, ask: bool = False
    ) -> Self:
        """With `ask`, the question may name its own subject, and is not put to a model without passages."""
        retrieves = ask or request.subject is not None or request.reference or request.cohort is not False
        guard, sources = _guard(context, request, retrieves=retrieves)
        if (retrieves and llm is None) or (ask and not sources):
            return cls(request, guard, sources, None, {}, without_llm(guard, sources))
        if llm is None:
            message = "No LLM is configured. Set PARAVENT_LLM_URL, or name a subject to get their passages."
            raise Refusal(400, "no_llm", message)
        system = system_prompt(guard, sources) if sources else None
        prompt = guarded_prompt(guard, request, system, context.settings.llm_max_tokens)
        return cls(request, guard, sources, llm, prompt)

    async def whole(self) -> Json:
        """The "choices" of the completion, and its "usage" if the model gave one."""
        if self.llm is None:
            message = {"role": "assistant", "content": self.instead}
            return {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        reply = Upstream.read(await self.llm.acreate(self.prompt))
        choices = await run_sync(whole_choices, self.guard, reply, self._tools)
        return {"choices": choices} | ({"usage": reply.usage.model_dump()} if reply.usage else {})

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
            raise Refusal(503, "unavailable", "The LLM wrote no answer. Try again.")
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


def _guard(context: Context, request: ChatRequest, *, retrieves: bool) -> tuple[Guard, list[Document]]:
    restoring = request.model_dump(include=set(Restoring.model_fields))
    if not retrieves:
        return open_guard(context, configured_recipient(context), **restoring), []
    if not request.question:
        raise InputError("There is no question to search the record for. Send a user message with text.")
    retrieval = request.model_dump(include=set(Retrieval.model_fields))
    return retrieve(context, request.question, **retrieval, **restoring)


def _chunk(index: int, delta: Json, finish_reason: str | None = None) -> Json:
    return {"choices": [{"index": index, "delta": delta, "finish_reason": finish_reason}]}
