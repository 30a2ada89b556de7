"""The guard for `create_agent`."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, TracePolicy, omit_payload
from langchain.tools.tool_node import ToolCallRequest
from langchain_core.messages import AIMessage, BaseMessage, RemoveMessage, convert_to_messages
from langchain_core.runnables.config import run_in_executor
from langgraph.types import Command

from paravent.gateway import Gateway, context_of
from paravent.guard.guard import Guard
from paravent.langchain.chat import GuardedChatModel
from paravent.langchain.exchange import ModelCall
from paravent.langchain.messages import ANSWER_NOTE, NOTE, protected
from paravent.langchain.terms import Terms
from paravent.services import IN_PROCESS, open_guard
from paravent.subject import Subject


class ParaventMiddleware(AgentMiddleware):
    """List it last: a middleware after it could change the model or the prompt once they are guarded.

    A tool that the policy lists gets its real values as it runs, so that they never enter the agent's state.
    What any tool returns is pseudonymised before it does.
    """

    trace_policy = TracePolicy(process_inputs=omit_payload, process_outputs=omit_payload)

    def __init__(
        self,
        gateway: Gateway,
        subject: Subject | str | None = None,
        *,
        recipient: str | None = None,
        reidentify: bool = False,
        reason: str | None = None,
    ) -> None:
        self._terms = Terms(context_of(gateway), subject, recipient, reidentify, reason)

    def protect(self, messages: Any) -> list[BaseMessage]:
        """An agent's input, pseudonymised. LangGraph saves and traces it before any middleware runs."""
        return protected(
            self._guard(), convert_to_messages([messages] if isinstance(messages, str) else messages)
        )

    def display(self, message: BaseMessage, reason: str) -> str:
        """Returns a message's text with real values, and leaves the message as it is. It needs "reidentify".

        An alias that the model made up stays: only those that it had been sent are restored.
        """
        guard = open_guard(
            self._terms.context, IN_PROCESS, self._terms.subject, reidentify=True, reason=reason
        )
        for note in filter(None, map(message.response_metadata.get, (NOTE, ANSWER_NOTE))):
            guard.resume(note, sent=True)
        return guard.restore(str(message.text))

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], Any]) -> Any:
        return handler(self._guarded(request))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[Any]]
    ) -> Any:
        return await handler(self._guarded(request))

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        return self._protected_result(handler(self._with_real_values(request)), request.tool_call["name"])

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        result = await handler(await run_in_executor(None, self._with_real_values, request))
        return await run_in_executor(None, self._protected_result, result, request.tool_call["name"])

    def _guard(self) -> Guard:
        return open_guard(self._terms.context, IN_PROCESS, self._terms.subject)

    def _guarded(self, request: ModelRequest) -> ModelRequest:
        model = request.model._model if isinstance(request.model, GuardedChatModel) else request.model
        return request.override(model=_AgentModel(model, self._terms))

    def _with_real_values(self, request: ToolCallRequest) -> ToolCallRequest:
        call = request.tool_call
        if call["name"] not in self._terms.context.policy.guard.real_value_tools:
            return request
        guard = self._guard()
        state = request.state
        for message in reversed(state["messages"] if isinstance(state, Mapping) else state.messages):
            if isinstance(message, AIMessage) and any(
                each["id"] == call["id"] for each in message.tool_calls
            ):
                if note := message.response_metadata.get(NOTE):
                    guard.resume(note, sent=True)
                break
        arguments = guard.tool_arguments(call["name"], call["args"], through_caller=False)
        return request.override(tool_call={**call, "args": arguments})

    def _protected_result(self, result: Any, tool: str) -> Any:
        if isinstance(result, BaseMessage) and not isinstance(result, RemoveMessage):
            return protected(self._guard(), [result], [tool])[0]
        if isinstance(result, list):
            return [self._protected_result(each, tool) for each in result]
        if isinstance(result, Command) and isinstance(result.update, Mapping) and "messages" in result.update:
            messages = self._protected_result(convert_to_messages(result.update["messages"]), tool)
            return replace(result, update={**result.update, "messages": messages})
        return result


class _AgentModel(GuardedChatModel):
    """It leaves a tool's arguments pseudonymised: the middleware restores them as the tool runs."""

    def __init__(self, model: Any, terms: Terms) -> None:
        self._wrap(model, {})
        self._terms = terms

    def _exchange(self, input: Any, kwargs: dict[str, Any]) -> ModelCall:
        exchange = super()._exchange(input, kwargs)
        exchange.defers_tools = True
        return exchange
