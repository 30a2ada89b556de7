"""The model as callbacks see it: a guarded prompt goes in, and a checked answer comes out."""

import warnings
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, suppress
from typing import Any, TypeVar

from langchain_core.language_models import BaseChatModel, LangSmithParams
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import RunnableBinding, RunnableConfig
from langchain_core.runnables.config import run_in_executor
from pydantic import Field

from paravent.connectors.llm_reply import empty_answer, says_cut
from paravent.errors import ConfigurationError
from paravent.guard.guard import Guard
from paravent.langchain.chunks import ChunkFilter
from paravent.langchain.messages import received

Reply = TypeVar("Reply", bound=AIMessage)

_TOOL_OPTIONS = ("tool_choice", "strict", "parallel_tool_calls")


class CheckedModel(BaseChatModel):
    """One request. The wrapped model inherits no callback, for they would get its answer unchecked."""

    wrapped: BaseChatModel = Field(repr=False)
    guard: Guard = Field(repr=False)
    binds_tools: bool  # The tools are in OpenAI's form, and the wrapped model must put them in its own.

    @property
    def _llm_type(self) -> str:
        return "paravent-guarded"

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        return self.wrapped._get_ls_params(stop, **kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        model, options = self._bound(stop, kwargs)
        reply = model.invoke(messages, _apart(), **options)
        checked = _concluded(received(self.guard, reply), messages, says_cut(reply.response_metadata))
        return ChatResult(generations=[ChatGeneration(message=checked)])

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        model, options = self._bound(stop, kwargs)
        reply = await model.ainvoke(messages, _apart(), **options)
        checked = await run_in_executor(None, received, self.guard, reply)
        checked = _concluded(checked, messages, says_cut(reply.response_metadata))
        return ChatResult(generations=[ChatGeneration(message=checked)])

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        (model, options), chunks = self._bound(stop, kwargs), ChunkFilter(self.guard)
        with closing(model.stream(messages, _apart(), **options)) as stream:
            for chunk in stream:
                yield from (ChatGenerationChunk(message=shown) for shown in chunks.feed(chunk))
        yield from (ChatGenerationChunk(message=shown) for shown in _ending(chunks, messages))

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        (model, options), chunks = self._bound(stop, kwargs), ChunkFilter(self.guard)
        async with aclosing(model.astream(messages, _apart(), **options)) as stream:
            async for chunk in stream:
                for shown in await run_in_executor(None, chunks.feed, chunk):
                    yield ChatGenerationChunk(message=shown)
        for shown in await run_in_executor(None, _ending, chunks, messages):
            yield ChatGenerationChunk(message=shown)

    def _bound(self, stop: list[str] | None, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        options: dict[str, Any] = kwargs | ({"stop": stop} if stop else {})
        if not self.binds_tools:
            return self.wrapped, options
        rest = {key: value for key, value in options.items() if key not in ("tools", *_TOOL_OPTIONS)}
        if not options["tools"]:
            return self.wrapped, rest
        with suppress(NotImplementedError):
            chosen = {key: options[key] for key in _TOOL_OPTIONS if options.get(key) is not None}
            model, bound = unwrapped(self.wrapped.bind_tools(options["tools"], **chosen))
            return model, bound | rest
        return self.wrapped, options


def unwrapped(model: Any) -> tuple[BaseChatModel, dict[str, Any]]:
    """The chat model under its bindings, and their options, which must be guarded too."""
    options: dict[str, Any] = {}
    while isinstance(model, RunnableBinding):
        model, options = model.bound, {**model.kwargs, **options}
    if not isinstance(model, BaseChatModel):
        raise ConfigurationError(
            f"GuardedChatModel wraps a chat model, not a {type(model).__name__}. "
            "Wrap the model first, then add retries, fallbacks or a parser."
        )
    return model, options


def _ending(chunks: ChunkFilter, prompt: list[BaseMessage]) -> list[AIMessageChunk]:
    *tails, last = chunks.finish()
    return [*tails, _concluded(last, prompt, chunks.is_cut, has_text=chunks.has_text)]


def _concluded(reply: Reply, prompt: list[BaseMessage], is_cut: bool, *, has_text: bool = False) -> Reply:
    """Raises for an empty answer, and marks a cut one."""
    extras = (reply.additional_kwargs.get(key) for key in ("refusal", "function_call"))
    has_answered = (
        has_text or reply.text.strip() or reply.tool_calls or reply.invalid_tool_calls or any(extras)
    )
    # An agent may have nothing to add once its tool has run.
    if not has_answered and (is_cut or not (prompt and isinstance(prompt[-1], ToolMessage))):
        raise empty_answer()
    if not is_cut:
        return reply
    # A parser keeps the text alone, so the metadata is not enough.
    warnings.warn("The model's answer was cut short: do not rely on its end.", RuntimeWarning, stacklevel=2)
    return reply.model_copy(update={"response_metadata": reply.response_metadata | {"complete": False}})


def _apart() -> RunnableConfig:
    return {"callbacks": []}
