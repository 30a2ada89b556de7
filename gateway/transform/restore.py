"""From aliases back to values."""

from collections.abc import Callable, Iterable, Mapping

from paravent.alias_format import find_aliases
from paravent.finding import Known


def restore(text: str, mapping: Mapping[str, Known]) -> str:
    """Restores in one pass, so that a value is never read as an alias. An alias with no mapping stays."""
    labels = {name.rpartition("_")[0] for name in mapping}
    return replace_aliases(text, labels, lambda name: mapping[name].value if name in mapping else None)


def replace_aliases(text: str, labels: Iterable[str], replacement: Callable[[str], str | None]) -> str:
    pieces: list[str] = []
    copied = 0
    for alias in find_aliases(text, labels):
        if (value := replacement(alias.name)) is not None:
            pieces += text[copied : alias.start], value
            copied = alias.end
    return "".join([*pieces, text[copied:]])
