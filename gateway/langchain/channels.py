"""Every place in a LangChain message where text can travel. What is not listed here is dropped or refused."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    ChatMessage,
    FunctionMessage,
    ToolMessage,
)
from langchain_core.messages.tool import tool_call_chunk

from paravent.errors import BlockedError, InputError
from paravent.limits import MAX_NESTING

Message = TypeVar("Message", bound=BaseMessage)

_CALLS = frozenset(["tool_use", "tool_call", "tool_call_chunk", "function_call", "invalid_tool_call"])
_READABLE = _CALLS | {
    *("text", "text-plain", "input_text", "output_text", "json", "refusal", "tool_result"),
    *("reasoning", "reasoning_text", "summary_text", "thinking"),
}
_BINARY = frozenset(["base64", "data", "url", "file_id", "source", "audio", "images"])
_HANDLES = frozenset(
    [
        *("id", "call_id", "tool_use_id", "index", "type", "status", "phase", "ttl"),
        *("signature", "encrypted_content"),
    ]
)
_ROLES = frozenset(
    [
        *("system", "developer", "user", "human", "assistant", "ai", "model"),
        *("tool", "function", "ipython", "control"),
    ]
)
_ARGUMENTS = frozenset(["args", "arguments", "input", "partial_json"])
_NESTED = frozenset(["extras", "cache_control"])
_REPEATS = frozenset(["tool_calls", "parsed"])  # A provider's raw copy of what the message has elsewhere.
_FIELD = re.compile(r"[a-z_]{1,40}")
# Not logprobs, which spell the unchecked answer out.
_METADATA = frozenset(
    [
        *("id", "model", "model_name", "model_provider", "output_version", "system_fingerprint"),
        *("finish_reason", "stop_reason", "done_reason", "status", "service_tier", "token_usage", "usage"),
        "complete",
    ]
)


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Channels:
    """What to do with each kind of content."""

    data: Callable[[Any], Any]
    arguments: Callable[[str, Any], Any]
    tool_name: Callable[[str], str] = _same
    handle: Callable[[str], str] = _same
    speaker: Callable[[str], str] = _same
    called: Collection[str] = ()  # The names of the tools that the conversation calls.

    def message(self, message: Message) -> Message:
        copy = message.model_copy(update=self.walk(message))
        (copy.model_extra or {}).clear()
        return copy

    def walk(self, message: BaseMessage) -> dict[str, Any]:
        """Passes each channel of a message to its function, and returns the fields that result."""
        fields = {
            "content": self._content(message.content, depth=0),
            "additional_kwargs": self._additional(message.additional_kwargs)
            if message.additional_kwargs
            else {},
            "response_metadata": self.metadata(message.response_metadata)
            if message.response_metadata
            else {},
            "name": self._name(message),
            "id": message.id and self.handle(message.id),
        }
        if isinstance(message, AIMessage):
            fields |= self._calls(message)
        elif isinstance(message, ToolMessage):
            fields |= {"tool_call_id": self.handle(message.tool_call_id), "artifact": None}
        elif isinstance(message, ChatMessage) and message.role not in _ROLES:
            fields["role"] = self.speaker(message.role)
        return fields

    def metadata(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        kept = {key: value for key, value in metadata.items() if key in _METADATA}
        return {key: self._counts_or_handle(value, key) for key, value in kept.items()}

    def _counts_or_handle(self, value: Any, key: str) -> Any:
        if isinstance(value, Mapping):
            return {name: self._counts_or_handle(item, name) for name, item in value.items()}
        if isinstance(value, str):
            return value if key.startswith("model") else self.handle(value)  # Models are named by date.
        return value if isinstance(value, int | float) else None

    def _content(self, content: Any, depth: int) -> Any:
        if isinstance(content, str):
            return self.data(content)
        if depth > MAX_NESTING:
            raise InputError(f"A message is nested over {MAX_NESTING} levels deep. Flatten it.")
        if isinstance(content, list):
            return [self._content(part, depth + 1) for part in content]
        if not isinstance(content, Mapping):
            return self.data(content)
        if not isinstance(content.get("type"), str) or content["type"] not in _READABLE:
            _refuse(content.get("type"))
        return self._fields(content, str(content.get("name")) if content["type"] in _CALLS else None, depth)

    def _fields(self, block: Mapping[str, Any], tool: str | None, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in block.items():
            if not _FIELD.fullmatch(str(key)) or (key in _BINARY and value):
                _refuse(block.get("type"))
            if value is None or (key == "index" and isinstance(value, int)):
                fields[key] = value
            elif key in _HANDLES and isinstance(value, str):
                fields[key] = self.handle(value)
            elif key in _NESTED and isinstance(value, Mapping) and depth <= MAX_NESTING:
                fields[key] = self._fields(value, None, depth + 1)
            elif key in ("content", "summary"):
                fields[key] = self._content(value, depth + 1)
            elif tool is not None and key == "name":
                fields[key] = self.tool_name(tool)
            elif tool is not None and key in _ARGUMENTS:
                fields[key] = self.arguments(tool, value)
            else:
                fields[key] = self.data(value)
        return fields

    def _additional(self, additional: Mapping[str, Any]) -> Any:
        if binary := [key for key in additional if key in _BINARY and additional[key]]:
            _refuse(binary[0])
        rest = {key: value for key, value in additional.items() if key not in _REPEATS}
        if isinstance(call := rest.get("function_call"), Mapping) and isinstance(call.get("name"), str):
            self.tool_name(call["name"])
        # langchain-openai sends it as the message's name.
        named = {"name": self.speaker(str(name))} if (name := rest.pop("name", None)) else {}
        return (self.data(rest) if rest else {}) | named

    def _calls(self, message: AIMessage) -> dict[str, Any]:
        calls: dict[str, Any] = {
            "tool_calls": [self._call(call) for call in message.tool_calls],
            # The parser's error quotes the arguments.
            "invalid_tool_calls": [self._call(call | {"error": None}) for call in message.invalid_tool_calls],
        }
        if isinstance(message, AIMessageChunk):
            calls["tool_call_chunks"] = call_chunks([*calls["tool_calls"], *calls["invalid_tool_calls"]])
        return calls

    def _call(self, call: Any) -> dict[str, Any]:
        return self._fields(call, call.get("name") or "", depth=0)

    def _name(self, message: BaseMessage) -> str | None:
        # Some providers match a result to its call by the tool's name.
        is_tool = isinstance(message, ToolMessage | FunctionMessage) and message.name in self.called
        return message.name and (message.name if is_tool else self.speaker(message.name))


def call_chunks(calls: list[Any]) -> list[Any]:
    """Whole calls, in the form that a stream carries."""
    return [
        tool_call_chunk(
            name=call["name"],
            args=json.dumps(call["args"], ensure_ascii=False)
            if isinstance(call["args"], dict)
            else call["args"],
            id=call["id"],
            index=index,
        )
        for index, call in enumerate(calls)
    ]


def _refuse(kind: object) -> NoReturn:
    known = kind in ("image", "image_url", "audio", "input_audio", "video", "file", "document")
    raise BlockedError(
        f"Blocked: a message has a part that the guard cannot read{f' ({kind})' if known else ''}. "
        "Send text only, and ingest scans and PDFs as files."
    )
