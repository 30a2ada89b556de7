"""What a model's reply means, however its provider spells it: its answer, its thinking, and how it ended."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from paravent.cause import Cause
from paravent.errors import UnavailableError

NOT_OPENAI = "The LLM's reply is not in OpenAI's format. Check PARAVENT_LLM_URL, which usually ends in /v1."

# LangChain joins the reasons of a stream's chunks, so one may come twice.
_FINISHED = re.compile(
    r"(?:stop|end_turn|stop_sequence|eos|eos_token|completed?|tool_calls?|tool_use|function_call)+"
)
_OPENS, _CLOSES = "<think>", "</think>"
_AT_LEAST_A_TOKEN = re.compile(r"[^\W\d_]+|\d{1,3}")
_SMALLEST_WINDOW = 256  # In tokens.
_FULL_WINDOWS = {2**power - spare for power in range(11, 18) for spare in (0, 1)}
_TRUNCATED = Cause(
    "prompt_truncated",
    "The model seems to have read only part of the prompt. Raise its window (for Ollama, "
    "OLLAMA_CONTEXT_LENGTH), or lower the budget.",
)


@dataclass(frozen=True)
class ModelReply:
    text: str = field(repr=False)  # Not guarded yet.
    complete: bool = True  # False if it was cut short.
    warnings: Sequence[Cause] = ()


def is_cut(finish_reason: object) -> bool:
    """Tells whether a model was stopped before it had finished. An unknown reason counts as a cut."""
    return bool(finish_reason) and not _FINISHED.fullmatch(str(finish_reason).lower())


def says_cut(response_metadata: Mapping[str, Any]) -> bool:
    """Does as `is_cut` for a LangChain message, where each provider has its own key."""
    keys = ("finish_reason", "stop_reason", "stopReason", "done_reason")
    has_failed = response_metadata.get("status") in ("incomplete", "failed", "cancelled")
    return has_failed or any(is_cut(response_metadata.get(key)) for key in keys)


def empty_answer() -> UnavailableError:
    return UnavailableError(
        "The LLM wrote no answer. Try again, or raise its limit on tokens (PARAVENT_LLM_MAX_TOKENS).",
        code="empty_answer",
    )


def truncation_warnings(messages: Sequence[Mapping[str, Any]], prompt_tokens: object) -> list[Cause]:
    """Warns when a server counted fewer tokens than there were words, or exactly a usual window's worth.

    Ollama shortens a prompt with no error. Its count is the only sign, and not a sure one.
    """
    if not isinstance(prompt_tokens, int) or prompt_tokens < _SMALLEST_WINDOW:
        return []
    if prompt_tokens in _FULL_WINDOWS:
        return [_TRUNCATED]
    words = sum(len(_AT_LEAST_A_TOKEN.findall(message["content"])) for message in messages)
    return [_TRUNCATED] if prompt_tokens < words else []


def thought_and_answer(said: Mapping[str, Any]) -> tuple[str, str]:
    """Reads a message or a delta. Its content may be a list of thinking and text parts, as Mistral's is."""
    thought, content = said.get("reasoning_content") or said.get("reasoning"), said.get("content")
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    return _text(thought) + "".join(_text(part.get("thinking")) for part in parts), _text(content)


def split_thinking(content: str) -> tuple[str, str]:
    """Parts a whole reply's inline thinking from its answer. Some templates write the opening tag."""
    is_prefilled = _CLOSES in content and _OPENS not in content.partition(_CLOSES)[0]
    return InlineThinking().feed(_OPENS * is_prefilled + content, is_last=True)


class InlineThinking:
    """Parts the <think> block that opens a reply from the answer after it, as the reply comes in pieces."""

    def __init__(self) -> None:
        self._state = "opening"
        self._held = ""

    def feed(self, piece: str, *, is_last: bool = False) -> tuple[str, str]:
        """Returns the next thinking and the next answer. What may be the start of a tag is held."""
        text, thought, self._held = self._held + piece, "", ""
        if self._state == "opening":
            start = text.lstrip()
            if start.startswith(_OPENS):
                self._state, text = "thinking", start.removeprefix(_OPENS)
            elif _OPENS.startswith(start) and not is_last:
                self._held, text = text, ""
            else:
                self._state = "answering"
        if self._state == "thinking":
            thought, closed, text = text.partition(_CLOSES)
            if closed:
                self._state = "closed"
            elif not is_last:
                thought, self._held = thought[: -len(_CLOSES)], thought[-len(_CLOSES) :]
        if self._state == "closed" and (text := text.lstrip()):
            self._state = "answering"
        return thought, text


def _text(content: object) -> str:
    if isinstance(content, list) and all(isinstance(part, dict) for part in content):
        return "".join(_text(part.get("text")) for part in content if part.get("type") == "text")
    if content is None or isinstance(content, str):
        return content or ""
    raise UnavailableError(NOT_OPENAI)
