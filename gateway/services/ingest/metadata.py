"""Hiding identifiers in metadata, and in the fields that a source's structure marks."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from math import isfinite
from pathlib import PurePath
from typing import Any
from uuid import UUID

import numpy as np

from paravent.errors import InputError
from paravent.finding import Finding
from paravent.limits import MAX_METADATA_CHARACTERS, MAX_NESTING
from paravent.policies.columns import column_entity, is_placeholder
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.spans import within
from paravent.transform.spellings import Path, Place, map_leaves, path_name

Field = tuple[int, int, str]


def with_fields(
    pseudonymiser: Pseudonymiser, findings: Sequence[Finding], fields: Sequence[Field], text: str
) -> list[Finding]:
    rules = pseudonymiser.policy.entities
    hidden = [field for field in fields if rules[field[2]].action != "keep"]
    return pseudonymiser.also_hiding(findings, hidden, text, "field") if hidden else list(findings)


_SHORTEST_NUMBER = 5  # Shorter ones are pages, ranks and years.


def as_json(metadata: Mapping[str, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = _plain(metadata, depth=0)
    if len(str(plain)) > MAX_METADATA_CHARACTERS:
        raise InputError(f"The metadata is longer than {MAX_METADATA_CHARACTERS:,} characters. Shorten it.")
    return plain


def _plain(value: Any, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise InputError(f"The metadata is nested more than {MAX_NESTING} levels deep. Flatten it.")
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, date | PurePath | UUID | Decimal):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    raise InputError(f"The metadata holds a {type(value).__name__}, which cannot be checked. Make it text.")


class MetadataCleaner:
    """Pseudonymises metadata. Pages and chunks repeat theirs, so each distinct value is read once."""

    def __init__(self, pseudonymiser: Pseudonymiser) -> None:
        self._pseudonymiser = pseudonymiser
        self._found: dict[tuple[str, str], list[Finding]] = {}

    def clean(self, value: Any, scope: Scope, key: str = "", spellings: dict[str, Any] | None = None) -> Any:
        """Hides and verifies each key and value. Given `spellings`, it keeps them, and notes there where."""

        def cleaned(leaf: Any, key: str, path: Path) -> Any:
            if (text := text_of(leaf, key)) is None:
                return leaf
            draft = self._pseudonymiser.settle(text, self.find(text, key, scope), scope)
            if draft.text == text:
                return leaf
            if spellings is not None:
                note_places(spellings, path, leaf, self._pseudonymiser.keep_spellings(text, draft, scope))
            return draft.text

        return map_leaves(value, cleaned, key)

    def find(self, text: str, key: str, scope: Scope, *, has_aliases: bool = False) -> list[Finding]:
        if (key, text) not in self._found:
            # The key is the value's context: "nom : Rose" is a name, "couleur : rose" is not.
            label = f"{key.replace('_', ' ')} : " if key else ""
            findings = self._pseudonymiser.find(label + text, scope, has_aliases=has_aliases)
            own = within(findings, len(label), len(label) + len(text))
            # As in a table, "patient_id" is hidden whole, however short its value.
            is_hidden = has_aliases and text.startswith("[") and text.endswith("]")
            entity = None if is_placeholder(text) or is_hidden else column_entity(key)
            fields = [(0, len(text), entity)] if entity else []
            self._found[key, text] = with_fields(self._pseudonymiser, own, fields, text)
        return self._found[key, text]


def text_of(leaf: Any, key: str) -> str | None:
    """Gives a plain value as text, unless it cannot be an identifier."""
    if leaf is None or isinstance(leaf, bool):
        return None
    is_small = not isinstance(leaf, str) and len(str(leaf)) < _SHORTEST_NUMBER and not column_entity(key)
    return None if is_small else str(leaf)


def note_places(spellings: dict[str, Any], path: Path, leaf: Any, places: Sequence[Place]) -> None:
    spellings["metadata"][path_name(path)] = [list(place) for place in places]
    if isinstance(leaf, int) or (isinstance(leaf, float) and isfinite(leaf)):
        spellings.setdefault("numbers", []).append(path_name(path))
