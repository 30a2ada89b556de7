"""LangChain messages through the guard."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, message_chunk_to_message

from paravent.guard.guard import Guard
from paravent.langchain.channels import Channels, Message

NOTE = "paravent"  # In response_metadata: a sealed way back from the message's aliases.
ANSWER_NOTE = "paravent_answer"  # The same for an agent's answer. Only its display reads it.

_END_USER_OPTIONS = ("user", "safety_identifier", "prompt_cache_key")  # They often hold a login.


def sent(guard: Guard, messages: Sequence[BaseMessage], called: Sequence[str] = ()) -> list[BaseMessage]:
    """`called` names the tools whose results are here without their calls."""
    for message in messages:
        if note := message.response_metadata.get(NOTE):
            guard.resume(note)
    return _together(guard, [message_chunk_to_message(message) for message in messages], guard.send, called)


def sent_options(guard: Guard, options: Mapping[str, Any]) -> dict[str, Any]:
    """Tool definitions, stop words, schemas, and whatever else goes with a call."""
    tools = [tool.get("function", tool) for tool in options.get("tools") or () if isinstance(tool, Mapping)]
    guard.require_plain_names(tool["name"] for tool in tools if isinstance(tool.get("name"), str))
    users = {key: guard.speaker(str(options[key])) for key in _END_USER_OPTIONS if options.get(key)}
    texts = {
        key: value
        for key, value in options.items()
        if key not in ("model", *users) and value and not isinstance(value, int | float)
    }
    guarded = guard.send(list(texts.values()), schema=True) if texts else []
    return {**options, **users, **dict(zip(texts, guarded, strict=True))}


def received(guard: Guard, message: Message) -> Message:
    [checked] = _together(guard, [message], guard.receive)
    if isinstance(checked.content, list) and len(checked.content) > 1:
        guard.check(str(checked.text), "answer")  # A reader sees the blocks end to end.
    return checked


def restored(
    guard: Guard, message: Message, arguments: Callable[[str, Any], Any], *, inside_json: bool = False
) -> Message:
    def data(value: Any) -> Any:
        return guard.restore(value, inside_json=inside_json and isinstance(value, str))

    return Channels(data, arguments).message(message)


def with_note(guard: Guard, message: Message, value: Any, key: str = NOTE) -> Message:
    note = guard.note(value)
    metadata = message.response_metadata | ({key: note} if note else {})
    return message.model_copy(update={"response_metadata": metadata})


def protected(guard: Guard, messages: Sequence[BaseMessage], called: Sequence[str] = ()) -> list[BaseMessage]:
    """Pseudonymised for keeping, each with its sealed way back and what the application hung on it."""
    kept = []
    for message, guarded in zip(messages, sent(guard, messages, called), strict=True):
        own = {
            name: getattr(message, name)
            for name in ("id", "tool_call_id", "artifact")
            if hasattr(message, name)
        }
        calls = guarded.tool_calls if isinstance(guarded, AIMessage) else []
        kept.append(with_note(guard, guarded.model_copy(update=own), [guarded.content, calls]))
    return kept


def _together(
    guard: Guard, messages: Sequence[Message], through: Callable[[list[Any]], Any], called: Sequence[str] = ()
) -> list[Message]:
    """Gather every text, pass them at once, and put each back where it was."""
    values: list[Any] = []
    tools, handles = list(called), list[str]()

    def gather(value: Any) -> Any:
        values.append(value)
        return value

    def noting(seen: list[str]) -> Callable[[str], str]:
        def note(name: str) -> str:
            seen.append(name)
            return name

        return note

    gathering = Channels(gather, lambda _, value: gather(value), noting(tools), noting(handles))
    for message in messages:
        gathering.walk(message)
    results = iter(through(values))
    guard.require_plain_names(tools)
    guard.check_handles(handles)
    put_back = Channels(
        lambda _: next(results),
        lambda *_: next(results),
        handle=guard.handle,
        speaker=guard.speaker,
        called=set(tools),
    )
    return [put_back.message(message) for message in messages]
