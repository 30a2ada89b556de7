"""Any chat model, guarded both ways."""

import warnings
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.language_models import BaseChatModel, LangSmithParams, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatResult, LLMResult
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import run_in_executor
from langchain_core.utils.function_calling import convert_to_openai_tool

from paravent.errors import ConfigurationError
from paravent.gateway import Gateway, context_of
from paravent.langchain.checked import unwrapped
from paravent.langchain.exchange import ModelCall
from paravent.langchain.structured import StructuredOutput
from paravent.langchain.terms import Terms
from paravent.services import model_recipient
from paravent.subject import Subject

_CHARACTERS_PER_TOKEN = 3
_CALL_OPTIONS = ("temperature", "max_tokens", "stop")
_CLIENT_OPTIONS = ("api_key", "timeout", "max_retries", "streaming")


class GuardedChatModel(BaseChatModel):
    """The model and callbacks get pseudonymised text. With `reidentify`, the caller alone gets real values.

    A Subject is enrolled, and an id must be known. `recipient` names one of the policy's, for a model whose
    address does not show. It keeps nothing between calls.
    """

    _model: Runnable[Any, Any]
    _terms: Terms

    def __init__(
        self,
        model: Runnable[Any, Any],
        gateway: Gateway,
        subject: Subject | str | None = None,
        *,
        recipient: str | None = None,
        reidentify: bool = False,
        reason: str | None = None,
        **fields: Any,
    ) -> None:
        """`fields` are those of any chat model, such as `callbacks` and `tags`."""
        options = {name: fields.pop(name) for name in _CALL_OPTIONS if name in fields}
        if ignored := [name for name in _CLIENT_OPTIONS if fields.pop(name, None) is not None]:
            warnings.warn(
                f"Set {', '.join(ignored)} on the wrapped model: here it has no effect.", stacklevel=2
            )
        if unknown := sorted(fields.keys() - type(self).model_fields.keys()):
            raise ConfigurationError(f"GuardedChatModel has no argument {unknown[0]}. See docs/langchain.md.")
        self._wrap(model.bind(**options) if options else model, fields)
        model_recipient(
            context_of(gateway).policy, model, recipient
        )  # A wrong name fails now, not at a call.
        self._terms = Terms(context_of(gateway), subject, recipient, reidentify, reason)

    def generate(
        self,
        messages: list[list[BaseMessage]],
        stop: list[str] | None = None,
        callbacks: Callbacks = None,
        **kwargs: Any,
    ) -> LLMResult:
        run, results = _run_settings(kwargs), []
        for conversation in messages:
            exchange = self._exchange(conversation, kwargs | {"stop": stop})
            result = exchange.model.generate(
                [exchange.prompt], callbacks=callbacks, **run, **exchange.options
            )
            results.append(exchange.result(result))
            run.pop("run_id", None)
        return _joined(results)

    async def agenerate(
        self,
        messages: list[list[BaseMessage]],
        stop: list[str] | None = None,
        callbacks: Callbacks = None,
        **kwargs: Any,
    ) -> LLMResult:
        run, results = _run_settings(kwargs), []
        for conversation in messages:
            exchange = await run_in_executor(None, self._exchange, conversation, kwargs | {"stop": stop})
            checked, prompts = exchange.model, [exchange.prompt]
            result = await checked.agenerate(prompts, callbacks=callbacks, **run, **exchange.options)
            results.append(await run_in_executor(None, exchange.result, result))
            run.pop("run_id", None)
        return _joined(results)

    def stream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[AIMessageChunk]:
        exchange = self._exchange(input, kwargs)
        stream: Any = exchange.model.stream(exchange.prompt, config, **exchange.options)
        with closing(stream):
            yield from map(exchange.chunk, stream)

    async def astream(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessageChunk]:
        exchange = await run_in_executor(None, self._exchange, input, kwargs)
        stream: Any = exchange.model.astream(exchange.prompt, config, **exchange.options)
        async with aclosing(stream):
            async for chunk in stream:
                yield await run_in_executor(None, exchange.chunk, chunk)

    def stream_events(self, input: Any, config: Any = None, *, version: Any = "v2", **kwargs: Any) -> Any:
        """Events are what callbacks see, so they stay pseudonymised."""
        if version != "v3":
            return super().stream_events(input, config, version=version, **kwargs)
        exchange = self._exchange(input, kwargs)
        return exchange.model.stream_events(exchange.prompt, config, version="v3", **exchange.options)

    def astream_events(self, input: Any, config: Any = None, *, version: Any = "v2", **kwargs: Any) -> Any:
        async def events() -> Any:
            exchange = await run_in_executor(None, self._exchange, input, kwargs)
            return await exchange.model.astream_events(
                exchange.prompt, config, version="v3", **exchange.options
            )

        return (
            events() if version == "v3" else super().astream_events(input, config, version=version, **kwargs)
        )

    def bind_tools(
        self, tools: Sequence[dict[str, Any] | type | Callable[..., Any] | Any], **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        # The wrapped model leaves a converted tool as it is, so it is made strict here.
        strict = kwargs.get("strict")
        if strict is None and kwargs.get("response_format"):
            strict = True  # Or the openai client refuses the request.
        return self.bind(tools=[convert_to_openai_tool(tool, strict=strict) for tool in tools], **kwargs)

    def with_structured_output(  # type: ignore[override]
        self,
        schema: dict[str, Any] | type,
        *,
        include_raw: bool = False,
        method: str = "function_calling",
        strict: bool | None = None,
    ) -> Runnable[LanguageModelInput, Any]:
        return StructuredOutput(self, schema, method, strict, include_raw)

    def get_num_tokens(self, text: str) -> int:
        """An estimate. LangChain's default downloads a tokenizer, and a provider's may send it the text."""
        return -(-len(text) // _CHARACTERS_PER_TOKEN)

    @property
    def _llm_type(self) -> str:
        return "paravent-guarded"

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        model, options = unwrapped(self._model)
        return model._get_ls_params(**{"stop": stop} | options | kwargs)

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        generations: Any = self.generate([messages], stop, **kwargs).generations[0]
        return ChatResult(generations=generations)

    def _wrap(self, model: Runnable[Any, Any], fields: dict[str, Any]) -> None:
        # The provider's own structured output is not claimed: an agent then asks for it through a tool.
        fields.setdefault("profile", {**(unwrapped(model)[0].profile or {}), "structured_output": False})
        super().__init__(**fields)
        self._model = model

    def _exchange(self, input: LanguageModelInput, kwargs: dict[str, Any]) -> ModelCall:
        messages = self._convert_input(input).to_messages()
        return ModelCall(self._terms.guard(self._model), self, self._model, messages, kwargs)


def _run_settings(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {name: kwargs.pop(name) for name in ("tags", "metadata", "run_name", "run_id") if name in kwargs}


def _joined(results: Sequence[LLMResult]) -> LLMResult:
    runs = [run for result in results for run in result.run or ()]
    return LLMResult(generations=[result.generations[0] for result in results], run=runs or None)
