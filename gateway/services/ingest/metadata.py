"""Hiding identifiers in metadata, and in the fields that a source's structure marks."""

from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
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

    def clean(self, value: Any, scope: Scope, key: str = "") -> Any:
        if isinstance(value, dict):
            cleaned = {
                self._text(name, "", scope): self.clean(item, scope, name) for name, item in value.items()
            }
            if len(cleaned) < len(value):
                raise InputError("Two metadata keys are identifiers that are hidden alike. Rename them.")
            return cleaned
        if isinstance(value, list):
            return [self.clean(item, scope, key) for item in value]
        if isinstance(value, str):
            return self._text(value, key, scope)
        if value is None or isinstance(value, bool):
            return value
        if len(str(value)) < _SHORTEST_NUMBER and not column_entity(key):
            return value
        number = self._text(str(value), key, scope)
        return value if number == str(value) else number

    def _text(self, text: str, key: str, scope: Scope) -> str:
        if (key, text) not in self._found:
            # The key is the value's context: "nom : Rose" is a name, "couleur : rose" is not.
            label = f"{key.replace('_', ' ')} : " if key else ""
            findings = self._pseudonymiser.find(label + text, scope)
            own = within(findings, len(label), len(label) + len(text))
            # As in a table, "patient_id" is hidden whole, however short its value.
            entity = None if is_placeholder(text) else column_entity(key)
            fields = [(0, len(text), entity)] if entity else []
            self._found[key, text] = with_fields(self._pseudonymiser, own, fields, text)
        return self._pseudonymiser.settle(text, self._found[key, text], scope).text
