"""The earlier turns of a conversation, as a caller gives them."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from langchain_core.messages import BaseMessage

from paravent.errors import InputError
from paravent.limits import MAX_DOCUMENT_CHARACTERS, require_text

History = Sequence[Mapping[str, Any] | BaseMessage] | None

_ROLES = {"user": "user", "human": "user", "assistant": "assistant", "ai": "assistant"}
_UNSPOKEN = {"system", "developer", "tool", "function"}
_SHAPE = 'history is a list of turns such as {"role": "user", "content": "..."}, oldest first.'


class Turn(TypedDict):
    role: str  # "user" or "assistant".
    content: str


def read_history(history: History) -> list[Turn]:
    """Returns what the user and the assistant said, in clear. Instructions and tool results are left out."""
    if isinstance(history, str | bytes) or not isinstance(history, Sequence | None):
        raise InputError(_SHAPE)
    turns = []
    for message in history or ():
        if isinstance(message, BaseMessage):
            role, content = getattr(message, "role", message.type), str(message.text)
        elif isinstance(message, Mapping) and "content" in message:
            role, content = message.get("role"), message["content"] or ""
        else:
            raise InputError(_SHAPE)
        if not isinstance(role, str) or not isinstance(content, str) or role not in {*_ROLES, *_UNSPOKEN}:
            raise InputError(_SHAPE)
        if role in _ROLES and content.strip():
            turns.append(Turn(role=_ROLES[role], content=content))
    require_text("".join(turn["content"] for turn in turns), MAX_DOCUMENT_CHARACTERS, "history")
    return turns
