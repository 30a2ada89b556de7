"""From aliases back to values."""

from collections.abc import Callable, Iterable, Mapping

from paravent.alias_format import find_aliases
from paravent.finding import Known


def restore(text: str, way_back: Mapping[str, Known]) -> str:
    """One pass, so that a restored value is never read as an alias. An alias with no way back stays."""
    labels = {name.rpartition("_")[0] for name in way_back}
    return replace_aliases(text, labels, lambda name: way_back[name].value if name in way_back else None)


def replace_aliases(text: str, labels: Iterable[str], replacement: Callable[[str], str | None]) -> str:
    pieces: list[str] = []
    copied = 0
    for alias in find_aliases(text, labels):
        if (value := replacement(alias.name)) is not None:
            pieces += text[copied : alias.start], value
            copied = alias.end
    return "".join([*pieces, text[copied:]])
