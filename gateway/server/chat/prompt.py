"""The request that the model receives. It is built anew: nothing is copied over unguarded."""

from collections.abc import Iterator, Sequence
from typing import Any

from paravent.connectors.llm import Json
from paravent.guard.guard import Guard
from paravent.server.chat.request import INSTRUCTING, ChatRequest, ChosenTool, Message, Sampling, text_of

CALL_ID_LENGTH = 9  # Mistral takes exactly so many letters or digits, and the others take anything.


def guarded_prompt(guard: Guard, request: ChatRequest, system: str | None, max_tokens: int) -> Json:
    """Builds the request. `system` holds the passages, already guarded."""
    guard.require_plain_names(_names(request))
    prediction = text_of(request.prediction.content) if request.prediction else ""
    texts: list[Any] = [[_texts(message) for message in request.messages], request.stop or [], prediction]
    turns, stop, prediction = guard.send(texts)

    ids = (call.id for message in request.messages for call in message.tool_calls or ())
    guard.check_handles([each for each in ids if len(each) == CALL_ID_LENGTH])

    prompt = request.model_dump(include=set(Sampling.model_fields), exclude_none=True)
    # Mistral refuses the newer name, and Ollama would ignore it.
    prompt["max_tokens"] = prompt.pop("max_completion_tokens", None) or request.max_tokens or max_tokens
    prompt["messages"] = _with_system(list(_messages(guard, request.messages, turns)), system)
    if stop:
        prompt["stop"] = stop
    if prediction:
        prompt["prediction"] = {"type": "content", "content": prediction}
    if request.stream and (system or request.wants_usage):  # The count shows a prompt that was shortened.
        prompt["stream_options"] = {"include_usage": True}
    return prompt | _definitions(guard, request)


def _names(request: ChatRequest) -> Iterator[str]:
    yield from (tool.function.name for tool in request.tools or ())
    yield from (call.function.name for message in request.messages for call in message.tool_calls or ())
    if isinstance(request.tool_choice, ChosenTool):
        yield request.tool_choice.function.name
    if request.response_format and request.response_format.json_schema:
        yield request.response_format.json_schema.name


def _texts(message: Message) -> list[Any]:
    arguments = [call.function.arguments for call in message.tool_calls or ()]
    return [
        message.reasoning_content or message.reasoning,
        text_of(message.content),
        message.refusal,
        arguments,
    ]


def _messages(guard: Guard, messages: Sequence[Message], turns: Sequence[Any]) -> Iterator[Json]:
    for message, (reasoning, content, refusal, arguments) in zip(messages, turns, strict=True):
        sent: Json = {"role": message.role, "content": content}
        thinking = "reasoning_content" if message.reasoning_content else "reasoning"
        sent |= {key: text for key, text in ((thinking, reasoning), ("refusal", refusal)) if text}
        if message.name and message.role != "tool":
            sent["name"] = guard.speaker(message.name)
        if message.tool_call_id:
            sent["tool_call_id"] = _call_id(guard, message.tool_call_id)
        if message.tool_calls:
            sent["tool_calls"] = [
                tool_call(_call_id(guard, call.id), call.function.name, guarded)
                for call, guarded in zip(message.tool_calls, arguments, strict=True)
            ]
        yield sent


def _call_id(guard: Guard, given: str) -> str:
    is_plain = len(given) == CALL_ID_LENGTH and given.isalnum() and guard.handle(given) == given
    return given if is_plain else guard.party.digest("handle", given)[:CALL_ID_LENGTH]


def tool_call(call_id: str, name: str, arguments: str) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def _with_system(messages: list[Json], system: str | None) -> list[Json]:
    """Joins all instructions, since many chat templates take one system message, at the start."""
    parts = [each["content"] for each in messages if each["role"] in INSTRUCTING] + (
        [system] if system else []
    )
    spoken = [each for each in messages if each["role"] not in INSTRUCTING]
    return [{"role": "system", "content": "\n\n".join(parts)}, *spoken] if parts else spoken


def _definitions(guard: Guard, request: ChatRequest) -> Json:
    fields = request.model_dump(
        include={"tools", "tool_choice", "response_format"}, exclude_none=True, by_alias=True
    )
    named = [tool["function"] for tool in fields.get("tools", ())]
    named += filter(None, [fields.get("response_format", {}).get("json_schema")])
    # The names have been checked, and must stay as they are.
    free = [(each, key) for each in named for key in ("description", "parameters", "schema") if key in each]
    if free:
        guarded = guard.send([each[key] for each, key in free], schema=True)
        for (each, key), value in zip(free, guarded, strict=True):
            each[key] = value
    return {key: value for key, value in fields.items() if value}
