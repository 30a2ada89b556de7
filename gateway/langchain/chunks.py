"""A stream of message chunks through the guard."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.ai import add_ai_message_chunks

from paravent.connectors.llm_reply import says_cut
from paravent.guard.guard import Guard
from paravent.guard.stream import StreamFilter
from paravent.langchain.channels import call_chunks
from paravent.langchain.messages import received

_PROSE_BLOCKS = ("text", "reasoning", "thinking")  # Each has its text under a key of the same name.
_PROSE_KWARGS = ("reasoning_content", "reasoning")


class _Slot(NamedTuple):
    """Where a piece of prose came: the content itself, a block of it, or additional_kwargs."""

    part: str
    key: str
    index: Any = None


class ChunkFilter:
    """Prose flows, behind the guard's tail. Tool calls and all the rest wait for the end, and go whole."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._filters: dict[str, StreamFilter] = {}
        self._places: dict[str, _Slot] = {}
        self._waiting: list[AIMessageChunk] = []
        self._id: str | None = None
        self.has_text = False  # Reasoning is no answer.
        self.is_cut = False

    def feed(self, chunk: AIMessage) -> list[AIMessageChunk]:
        chunk = _as_chunk(chunk)
        self._id = self._id or (chunk.id and self._guard.handle(chunk.id))
        self.has_text |= bool(chunk.text.strip())
        self.is_cut |= says_cut(chunk.response_metadata)
        prose, rest = _split(chunk)
        self._waiting.append(rest)
        shown = []
        for place, text in prose:
            if place.key not in self._filters:
                self._filters[place.key] = self._guard.stream()
            # An empty block keeps its rank, however long its text is held.
            is_new_block = place.part == "block" and self._places.get(place.key) != place
            self._places[place.key] = place
            if (released := self._filters[place.key].feed(text)) or is_new_block:
                shown.append(self._chunk(place, released))
        return shown

    def finish(self) -> list[AIMessageChunk]:
        tails = [self._chunk(self._places[key], stream.finish()) for key, stream in self._filters.items()]
        rest = add_ai_message_chunks(AIMessageChunk(content=""), *self._waiting)
        if isinstance(rest.content, list):
            rest.content = list(_parts(rest.content))
        last = received(self._guard, rest)
        # Added to blocks, an empty string would become one more block.
        content = last.content or ([] if any(isinstance(tail.content, list) for tail in tails) else "")
        return [
            *tails,
            last.model_copy(update={"content": content, "id": self._id, "chunk_position": "last"}),
        ]

    def _chunk(self, place: _Slot, text: str) -> AIMessageChunk:
        if place.part == "kwargs":
            return AIMessageChunk(content="", id=self._id, additional_kwargs={place.key: text})
        if place.part == "content":
            return AIMessageChunk(content=text, id=self._id)
        index = {} if place.index is None else {"index": place.index}
        return AIMessageChunk(content=[{"type": place.key, place.key: text} | index], id=self._id)


def _as_chunk(message: AIMessage) -> AIMessageChunk:
    """A model that cannot stream gives one whole message."""
    if isinstance(message, AIMessageChunk):
        return message
    return AIMessageChunk(
        content=message.content,
        id=message.id,
        additional_kwargs=message.additional_kwargs,
        response_metadata=message.response_metadata,
        usage_metadata=message.usage_metadata,
        tool_call_chunks=call_chunks([*message.tool_calls, *message.invalid_tool_calls]),
    )


def _split(chunk: AIMessageChunk) -> tuple[list[tuple[_Slot, str]], AIMessageChunk]:
    additional = dict(chunk.additional_kwargs)
    keys = [key for key in _PROSE_KWARGS if isinstance(additional.get(key), str)]
    prose = [(_Slot("kwargs", key), additional.pop(key)) for key in keys]
    blocks: list[Any] = []
    for part in _parts(chunk.content):
        if isinstance(part, str):
            prose.append((_Slot("content", "text"), part))
        elif (kind := part.get("type")) in _PROSE_BLOCKS and isinstance(part.get(kind), str):
            prose.append((_Slot("block", kind, part.get("index")), part[kind]))
            if part.keys() - {"type", "index", kind}:
                blocks.append(part | {kind: ""})
        else:
            blocks.append(part)
    return prose, chunk.model_copy(update={"content": blocks or "", "additional_kwargs": additional})


def _parts(content: str | list[Any]) -> Iterator[Any]:
    return filter(None, [content] if isinstance(content, str) else content)
