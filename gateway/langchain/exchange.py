"""One call of a guarded model: what is sent, and what the caller is handed."""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.utils.function_calling import convert_to_json_schema

from paravent.guard.guard import Guard
from paravent.langchain.checked import CheckedModel, unwrapped
from paravent.langchain.messages import ANSWER_NOTE, restored, sent, sent_options, with_note

ANSWER_TOOL = "paravent_answer_tool"  # An option: the tool whose arguments are the answer.

_RUN_FIELDS = (
    "callbacks",
    "tags",
    "metadata",
    "verbose",
    "rate_limiter",
    "disable_streaming",
    "output_version",
)


class ModelCall:
    def __init__(
        self,
        guard: Guard,
        owner: BaseChatModel,
        model: Any,
        messages: list[BaseMessage],
        options: dict[str, Any],
    ) -> None:
        wrapped, bound = unwrapped(model)
        binds_tools = "tools" in options
        options = bound | {key: value for key, value in options.items() if value or key != "stop"}
        options.pop("ls_structured_output_format", None)
        if isinstance(options.get("response_format"), type):
            options["response_format"] = response_format(options["response_format"])
        self.defers_tools = False
        self._guard = guard
        self._answer_tool = options.pop(ANSWER_TOOL, None)
        self._opening = ""
        self.prompt = sent(guard, messages)
        self.options = sent_options(guard, options)
        self.model = CheckedModel(
            wrapped=wrapped,
            guard=guard,
            binds_tools=binds_tools,
            name=owner.get_name(),
            cache=False,
            **{name: getattr(owner, name) for name in _RUN_FIELDS},
        )

    def result(self, result: LLMResult) -> LLMResult:
        """A copy: callbacks keep the one that they were given."""
        [[generation]] = result.generations
        assert isinstance(generation, ChatGeneration)
        handed = self._handed(generation.message, inside_json=False)
        if self.defers_tools:
            handed = with_note(self._guard, handed, str(handed.text), ANSWER_NOTE)
        return LLMResult(generations=[[ChatGeneration(message=handed)]], run=result.run)

    def chunk(self, chunk: AIMessageChunk) -> Any:
        self._opening = self._opening or chunk.text.lstrip()[:1]
        return self._handed(chunk, inside_json=self._opening == "{" and bool(chunk.text))

    def _handed(self, message: BaseMessage, inside_json: bool) -> BaseMessage:
        handed = restored(self._guard, message, self._arguments, inside_json=inside_json)
        calls = getattr(message, "tool_calls", ()) if self.defers_tools else ()
        deferred = [
            call["args"] for call in calls if call["name"] in self._guard.policy.guard.real_value_tools
        ]
        return with_note(self._guard, handed, deferred) if deferred else handed

    def _arguments(self, tool: str, arguments: Any) -> Any:
        if tool == self._answer_tool:
            return self._guard.restore(arguments)
        return arguments if self.defers_tools else self._guard.tool_arguments(tool, arguments)


def response_format(schema: Any, strict: bool | None = None) -> dict[str, Any]:
    described = convert_to_json_schema(schema, strict=strict)
    named = {"name": described.get("title", "answer"), "schema": described}
    return {"type": "json_schema", "json_schema": named | ({} if strict is None else {"strict": strict})}
