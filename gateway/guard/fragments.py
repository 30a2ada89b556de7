"""Nested JSON as a flat list of texts that are read together, and back again."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar, cast

from paravent.errors import BlockedError, InputError
from paravent.limits import MAX_NESTING
from paravent.normalise import folded_words

Value = TypeVar("Value")  # A text, or any nesting of JSON.

MAX_CHARACTERS = 1_000_000

_SHORTEST_NUMBER = 5  # Shorter ones are counts, doses and years.
# From the first backslash only, or a long run of them would take quadratic time.
_ESCAPE = re.compile(r"(?<!\\)\\+(?:[nrt\"']|xa[0d]|\\(?=u[0-9a-fA-F]{4}|/))")
_UNSEEN = "\u200b"  # Normalising drops it.
_CODE_NAME = re.compile(r"[$_]*(?:[a-z][a-zA-Z0-9]*|(?:[A-Z][a-z0-9]+){2,})(?:[_-]+[a-zA-Z0-9]+)*")
_SCHEMA_WORD = re.compile(
    r"type|function|name|description|parameters|properties|required|items|enum|title|default|format|string"
    r"|number|integer|boolean|object|array|null|strict|schema|json_schema|json_object|text|auto|any|none"
    r"|anyOf|oneOf|allOf|const|additionalProperties|minimum|maximum|pattern|input_schema|\$defs|\$ref"
)


@dataclass(frozen=True)
class Fragment:
    text: str = field(repr=False)
    # A field is the value right after its key.
    role: Literal["text", "key", "field", "schema", "title"] = "text"

    @property
    def is_code(self) -> bool:
        """Says whether it is a programmer's name for something, such as get_weather."""
        if self.role == "title":
            return True
        return (
            self.role in ("key", "schema") and len(self.text) <= 64 and bool(_CODE_NAME.fullmatch(self.text))
        )


class Layout:
    """Lays fragments out as one text. A key stands before its value as on a form: "nom : Rose" is a name."""

    def __init__(self, fragments: Sequence[Fragment]) -> None:
        self.fragments = fragments
        self.spans: list[tuple[int, int]] = []
        parts: list[str] = []
        length = 0
        for fragment in fragments:
            gap = "" if not parts else " : " if fragment.role == "field" else "\n\n"
            parts += gap, fragment.text.replace("_", " ") if _has_words(fragment) else fragment.text
            self.spans.append((length + len(gap), length + len(gap) + len(fragment.text)))
            length = self.spans[-1][1]
        self.written = "".join(parts)
        self.text = readable(self.written)

    def rewritten(self, texts: Sequence[str]) -> "Layout":
        return Layout(
            [replace(fragment, text=text) for fragment, text in zip(self.fragments, texts, strict=True)]
        )


def readable(text: str) -> str:
    """Undoes escapes and keeps the length: in "\\nVasseur" the n would hide the name."""
    return _ESCAPE.sub(_undone, text)


def _undone(escape: re.Match[str]) -> str:
    code, length = escape[0].lstrip("\\"), len(escape[0])
    if code in ("xa0", "xad", ""):
        # Python's repr of a no-break space or a soft hyphen, or an accent that JSON escaped twice.
        return {"xa0": " ", "xad": "", "": "\\"}[code].rjust(length, _UNSEEN)
    return {"n": "\n", "r": " ", "t": " "}.get(code, code).rjust(length)


def fragments_of(value: Any, *, schema: bool = False) -> list[Fragment]:
    fragments: list[Fragment] = []
    size = 0

    def collect(fragment: Fragment) -> str:
        nonlocal size
        size += len(fragment.text) + 2
        if size > MAX_CHARACTERS:
            raise InputError(f"The text to guard is over {MAX_CHARACTERS:,} characters. Send less at a time.")
        fragments.append(fragment)
        return fragment.text

    map_texts(value, collect, schema=schema)
    return fragments


def with_texts(value: Value, texts: Sequence[str], *, schema: bool = False) -> Value:
    """Returns `value` with its fragments replaced, in the order of `fragments_of`."""
    remaining: Iterator[str] = iter(texts)
    return cast(Value, map_texts(value, lambda _: next(remaining), schema=schema))


def map_texts(value: Any, change: Callable[[Fragment], str], *, schema: bool = False) -> Any:
    """Changes keys, values, long numbers, and strings that are themselves JSON."""

    def text(written: str, role: Any) -> str:
        if not written or (schema and _SCHEMA_WORD.fullmatch(written)):
            return written
        return change(Fragment(written, "schema" if schema and role != "title" else role))

    def walk(item: Any, role: str, depth: int, owner: str = "") -> Any:
        if depth > MAX_NESTING:
            raise InputError(f"The text to guard is nested over {MAX_NESTING} levels deep. Flatten it.")
        if isinstance(item, str):
            if (inner := _embedded_json(item)) is None:
                return text(item, role)
            changed = walk(inner, role, depth + 1)
            if changed == inner:
                return item
            return item.replace(item.strip(), json.dumps(changed, ensure_ascii=False))
        if item is None or isinstance(item, bool):
            return item
        if isinstance(item, int | float):
            written = str(item)
            changed = written if len(written) < _SHORTEST_NUMBER else text(written, role)
            return item if changed == written else changed
        if isinstance(item, list | tuple):
            return [walk(each, "text" if place else role, depth + 1) for place, each in enumerate(item)]
        if isinstance(item, Mapping):
            entries: dict[str, Any] = {}
            for key, each in item.items():
                name = text(str(key), "key")
                # Pydantic repeats each property's name as a title: max_results, "Max Results".
                is_title = schema and key == "title" and _repeats(each, owner)
                walked = walk(each, "title" if is_title else "field", depth + 1, str(key))
                # Two keys may be hidden alike, and neither value may be lost.
                entries[f"{name} ({len(entries) + 1})" if name in entries else name] = walked
            return entries
        raise BlockedError(
            f"Blocked: the guard cannot read a value of type {type(item).__name__}. Send text."
        )

    return walk(value, "text", 0)


def _repeats(title: Any, name: str) -> bool:
    is_code = isinstance(title, str) and _CODE_NAME.fullmatch(name)
    return bool(is_code) and folded_words(title) == folded_words(name)


def _has_words(fragment: Fragment) -> bool:
    return fragment.is_code and not re.search(r"_\d{3}", fragment.text)  # personne_001 is an alias.


def _embedded_json(text: str) -> Any:
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        return None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(entries := dict(pairs)) < len(pairs):
        raise ValueError("A repeated key would leave its first value unread.")
    return entries
