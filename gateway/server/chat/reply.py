"""The model's reply, whole or in chunks. Only the fields named here are read, and each text is guarded."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from paravent.connectors.llm import NOT_OPENAI, Json, empty_answer, is_cut
from paravent.errors import BlockedError, UnavailableError
from paravent.guard.guard import Guard
from paravent.guard.stream import StreamFilter
from paravent.server.chat.prompt import tool_call

_TEXTS = ("reasoning_content", "content", "refusal")
CUT_REASONS = ("length", "content_filter")  # The only two that OpenAI's clients know.


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _Call(BaseModel):
    index: int | None = None
    function: _Function = _Function()


class _Said(BaseModel):
    reasoning_content: str | None = None
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    index: int = Field(0, ge=0, lt=8)
    message: _Said | None = None
    delta: _Said | None = None
    finish_reason: str | None = None


class Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0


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
        texts = guard.restore(guard.receive([getattr(said, field) for field in _TEXTS]))
        message: Json = {"role": "assistant", "content": None}
        message |= {field: text for field, text in zip(_TEXTS, texts, strict=True) if text is not None}
        if calls := _calls(guard, [call.function for call in said.tool_calls or ()], tools):
            message["tool_calls"] = calls
        if not calls and not (said.content or "").strip() and not said.refusal:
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
        self._calls: list[tuple[list[str], list[str]]] = []
        self._places: dict[int | None, int] = {}
        self._reason: str | None = None
        self._has_answered = False

    def feed(self, choice: _Choice) -> list[Json]:
        """The deltas that may go out now."""
        deltas: list[Json] = []
        self._reason = choice.finish_reason or self._reason
        said = choice.delta or _Said()
        for field in _TEXTS:
            if piece := getattr(said, field):
                self._has_answered |= field != "reasoning_content" and not piece.isspace()
                if field not in self._filters:
                    self._filters[field] = self._guard.stream()
                deltas += self._delta(field, self._filters[field].feed(piece))
        for call in said.tool_calls or ():
            # A server that numbers no call starts each with its name.
            if call.index not in self._places or (call.index is None and call.function.name):
                self._places[call.index] = len(self._calls)
                self._calls.append(([], []))
            name, arguments = self._calls[self._places[call.index]]
            name.append(call.function.name or "")
            arguments.append(call.function.arguments or "")
        return deltas

    def finish(self) -> tuple[list[Json], str]:
        """The last deltas, and why the model stopped."""
        deltas = [
            delta for field, each in self._filters.items() for delta in self._delta(field, each.finish())
        ]
        if not self._has_answered and not self._calls:
            raise empty_answer()
        functions = [_Function(name="".join(name), arguments="".join(parts)) for name, parts in self._calls]
        calls = _calls(self._guard, functions, self._tools)
        deltas += [{"tool_calls": [call | {"index": index}]} for index, call in enumerate(calls)]
        return deltas, _finish_reason(self._reason, calls)

    def _delta(self, field: str, text: str) -> Iterator[Json]:
        if text:
            yield {field: self._guard.restore(text, inside_json=self._is_json and field == "content")}


def _calls(guard: Guard, functions: Sequence[_Function], tools: Collection[str]) -> list[Json]:
    """The model also writes the name, which must be a tool on offer, and the id, which is replaced."""
    if any(function.name not in tools for function in functions):
        raise BlockedError("Blocked: the model called a tool that the request did not offer. Ask again.")
    if not functions:
        return []
    names = [function.name or "" for function in functions]
    arguments = guard.receive([function.arguments or "{}" for function in functions])
    return [
        tool_call(f"call_{secrets.token_hex(12)}", name, guard.tool_arguments(name, received))
        for name, received in zip(names, arguments, strict=True)
    ]


def _finish_reason(given: str | None, calls: Sequence[Any]) -> str:
    if is_cut(given):
        return given if given in CUT_REASONS else "length"
    return given if given in ("stop", "tool_calls") else "tool_calls" if calls else "stop"
