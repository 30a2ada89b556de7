"""The model's reply, whole or in chunks. Only the fields named here are read, and each text is guarded."""

import json
import secrets
import string
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError, field_validator, model_validator

from paravent.connectors.llm import Json
from paravent.connectors.llm_reply import (
    NOT_OPENAI,
    InlineThinking,
    empty_answer,
    is_cut,
    split_thinking,
    thought_and_answer,
)
from paravent.errors import BlockedError, UnavailableError
from paravent.guard.guard import Guard
from paravent.guard.stream import StreamFilter
from paravent.server.chat.prompt import CALL_ID_LENGTH, tool_call

_TEXTS = ("reasoning_content", "content", "refusal")
CUT_REASONS = ("length", "content_filter")  # The only two that OpenAI's clients know.


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallPiece(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = _Function()


class _Said(BaseModel):
    thought: str = ""
    content: str = ""
    refusal: str | None = None
    tool_calls: list[_CallPiece] | None = None

    @model_validator(mode="before")
    @classmethod
    def _as_texts(cls, said: Any) -> Any:
        if not isinstance(said, dict):
            return said
        thought, content = thought_and_answer(said)
        return said | {"thought": thought, "content": content}


class _Choice(BaseModel):
    index: int = Field(0, ge=0, lt=8)
    message: _Said | None = None
    delta: _Said | None = None
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0

    @field_validator("*", mode="before")
    @classmethod
    def _null_is_zero(cls, count: Any) -> Any:
        return count or 0


class Upstream(BaseModel):
    choices: list[_Choice] = []
    usage: Usage | None = None

    @classmethod
    def read(cls, reply: Json) -> "Upstream":
        try:
            return cls.model_validate(reply)
        except ValidationError:
            pass  # It quotes the reply, so it must not be the next error's context.
        raise UnavailableError(NOT_OPENAI)


def whole_choices(guard: Guard, reply: Upstream, tools: Collection[str]) -> list[Json]:
    choices = []
    for choice in reply.choices:
        if (said := choice.message) is None:
            raise UnavailableError(NOT_OPENAI)
        inline, content = split_thinking(said.content)
        texts = guard.restore(guard.receive([said.thought + inline, content, said.refusal]))
        message: Json = {"role": "assistant", "content": None}
        message |= {field: text for field, text in zip(_TEXTS, texts, strict=True) if text}
        if calls := _calls(guard, [call.function for call in said.tool_calls or ()], tools):
            message["tool_calls"] = calls
        if not calls and not content.strip() and not said.refusal:
            raise empty_answer()
        reason = _finish_reason(choice.finish_reason, calls)
        choices.append({"index": choice.index, "message": message, "finish_reason": reason})
    if not choices:
        raise UnavailableError(NOT_OPENAI)
    return choices


class StreamedChoice:
    """Text goes out as the guard releases it. Tool calls wait for the end, and go out whole."""

    def __init__(self, guard: Guard, tools: Collection[str], *, is_json: bool) -> None:
        self._guard, self._tools, self._is_json = guard, tools, is_json
        self._filters: dict[str, StreamFilter] = {}
        self._thinking = InlineThinking()
        self._calls: list[_StreamedCall] = []
        self._open_calls: dict[int | None, _StreamedCall] = {}
        self._reason: str | None = None
        self._has_answered = False

    def feed(self, choice: _Choice) -> list[Json]:
        """Returns the deltas that may go out now."""
        self._reason = choice.finish_reason or self._reason
        said = choice.delta or _Said()
        for piece in said.tool_calls or ():
            call = self._open_calls.get(piece.index)
            if call is None or call.ends_before(piece):
                call = self._open_calls[piece.index] = _StreamedCall(piece.id)
                self._calls.append(call)
            call.add(piece.function)
        inline, content = self._thinking.feed(said.content)
        return self._released(said.thought + inline, content, said.refusal or "")

    def finish(self) -> tuple[list[Json], str]:
        """Returns the last deltas, and why the model stopped."""
        deltas = self._released(*self._thinking.feed("", is_last=True), "")
        deltas += [
            delta for field, each in self._filters.items() for delta in self._delta(field, each.finish())
        ]
        if not self._has_answered and not self._calls:
            raise empty_answer()
        functions = [_Function(name=call.name, arguments="".join(call.arguments)) for call in self._calls]
        calls = _calls(self._guard, functions, self._tools)
        deltas += [{"tool_calls": [call | {"index": index}]} for index, call in enumerate(calls)]
        return deltas, _finish_reason(self._reason, calls)

    def _released(self, *pieces: str) -> list[Json]:
        deltas: list[Json] = []
        for field, piece in zip(_TEXTS, pieces, strict=True):
            if not piece:
                continue
            if (
                field == "content"
                and field not in self._filters
                and (thinking := self._filters.pop("reasoning_content", None))
            ):
                # Or its tail would be shown after the answer.
                deltas += self._delta("reasoning_content", thinking.finish())
            self._has_answered |= field != "reasoning_content" and not piece.isspace()
            if field not in self._filters:
                self._filters[field] = self._guard.stream()
            deltas += self._delta(field, self._filters[field].feed(piece))
        return deltas

    def _delta(self, field: str, text: str) -> Iterator[Json]:
        if text:
            yield {field: self._guard.restore(text, inside_json=self._is_json and field == "content")}


class _StreamedCall:
    """Gathers one tool call. Some servers give every call the same index, or its name in every piece."""

    def __init__(self, call_id: str | None) -> None:
        self._id = call_id
        self.name = ""
        self.arguments: list[str] = []

    def ends_before(self, piece: _CallPiece) -> bool:
        if not piece.function.name:
            return False
        if piece.id and self._id and piece.id != self._id:
            return True
        if piece.index is None and piece.function.name != self.name:
            return True
        try:
            json.loads("".join(self.arguments))
        except (ValueError, RecursionError):
            return False
        return piece.function.name != self.name or bool(piece.function.arguments) or piece.index is None

    def add(self, function: _Function) -> None:
        if function.name and function.name != self.name:
            self.name += function.name
        self.arguments.append(function.arguments or "")


def _calls(guard: Guard, functions: Sequence[_Function], tools: Collection[str]) -> list[Json]:
    """The model also writes the name, which must be a tool on offer, and the id, which is replaced."""
    if any(function.name not in tools for function in functions):
        message = "Blocked: the model called a tool that the request did not offer. Ask again."
        raise BlockedError(message, code="answer_blocked")
    if not functions:
        return []
    names = [function.name or "" for function in functions]
    arguments = guard.receive([function.arguments or "{}" for function in functions])
    return [
        tool_call(_new_id(), name, guard.tool_arguments(name, received))
        for name, received in zip(names, arguments, strict=True)
    ]


def _new_id() -> str:
    return "".join(secrets.choice(string.ascii_letters) for _ in range(CALL_ID_LENGTH))


def _finish_reason(given: str | None, calls: Sequence[Any]) -> str:
    if is_cut(given):
        return given if given in CUT_REASONS else "length"
    return given if given in ("stop", "tool_calls") else "tool_calls" if calls else "stop"
