"""How a stored document gets back each value as it was written.

The document keeps where its replacements are, with the name of a spelling for each. The spellings themselves
are in the alias table, and are destroyed with their alias.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from paravent.alias_format import ALIAS
from paravent.errors import InputError
from paravent.policies.schema import Policy
from paravent.transform.aliases import AliasTable

Path = tuple[str | int | None, ...]  # To a value in metadata. A last None means the key itself.


class Place(NamedTuple):
    """Marks a replacement in a pseudonymised text. It is stored as a list, in this order."""

    start: int
    end: int
    name: str | None  # Of its spelling, if one is kept.
    entity: str | None = None  # The first release stored none.
    is_pinned: bool = False  # A reviewer or the verifier hid it, whatever the policy says of its type.


def places_in(stored: Sequence[Sequence[Any]] | None, text: str) -> list[Place]:
    """Reads stored places. A text from the first release has none, and its aliases stand in for them."""
    if stored is None:
        return [Place(*alias.span(), alias["name"]) for alias in ALIAS.finditer(text)]
    return [Place(*each) for each in stored]


def keep_spelling(
    written: str, replacement: str, entity: str, policy: Policy, table: AliasTable
) -> str | None:
    """Puts a value in the table, and returns the name to find it by."""
    if alias := ALIAS.fullmatch(replacement):
        return table.spell(alias["name"], written) or alias["name"]
    is_masked = policy.entities[entity].action == "mask"  # The policy wants no trace of this type.
    return None if is_masked else table.spell(entity, written)


def as_written(text: str, places: Sequence[Place], table: AliasTable) -> str:
    """Puts the spellings back. Where one has been destroyed, its replacement stays."""
    pieces: list[str] = []
    copied = 0
    for place in places:
        if (written := table.spelling(place.name)) is not None:
            pieces += text[copied : place.start], written
            copied = place.end
    return "".join([*pieces, text[copied:]])


def map_leaves(value: Any, change: Callable[[Any, str, Path], Any], key: str = "", path: Path = ()) -> Any:
    """Gives metadata with `change(leaf, its key, its path)` for each key and each plain value. A path counts
    keys by rank, so that it holds no text and is the same before and after."""
    if isinstance(value, dict):
        changed = {
            change(name, "", (*path, rank, None)): map_leaves(item, change, name, (*path, rank))
            for rank, (name, item) in enumerate(value.items())
        }
        if len(changed) < len(value):
            raise InputError("Two metadata keys are identifiers that are hidden alike. Rename them.")
        return changed
    if isinstance(value, list):
        return [map_leaves(item, change, key, (*path, rank)) for rank, item in enumerate(value)]
    return change(value, key, path)


def path_name(path: Path) -> str:
    return ".".join("key" if step is None else str(step) for step in path)
