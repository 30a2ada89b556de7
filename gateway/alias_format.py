"""How an alias is written, and how it is recognised after a model has had its way with it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from paravent.normalise import fold

ALIAS = re.compile(r"\[(?P<name>(?P<label>[A-Z][A-Z_]{0,23})_\d{3,7})(?P<interval> [A-Z][+-]\d{1,6})?\]")
OLD_AGE = "[plus de 89 ans]"
DEFAULT_MASK = "[REDACT]"


class AliasMatch(NamedTuple):
    start: int
    end: int
    name: str  # As Paravent writes it: PERSONNE_001.


def alias_name(label: str, number: int) -> str:
    return f"{label}_{number:03d}"


@lru_cache(maxsize=16)
def placeholders(mask: str) -> re.Pattern[str]:
    """Matches an alias or this mask. A mask such as "X" is not matched inside "Xarelto"."""
    before = r"(?<!\w)" if mask[0].isalnum() else ""
    after = r"(?!\w)" if mask[-1].isalnum() else ""
    return re.compile(f"{ALIAS.pattern}|{before}{re.escape(mask)}{after}")


def find_aliases(text: str, labels: Iterable[str]) -> Iterator[AliasMatch]:
    """Finds aliases in any case, with any brackets or none, and with Markdown's backslashes."""
    for match in _loose_pattern(frozenset(labels)).finditer(fold(text)):
        label = re.sub(r"[\\_ -]+", "_", match["label"] or match["bare_label"]).upper()
        yield AliasMatch(*match.span(), alias_name(label, int(match["number"] or match["bare_number"])))


@lru_cache(maxsize=16)
def _loose_pattern(labels: frozenset[str]) -> re.Pattern[str]:
    label = "|".join(name.lower().replace("_", r"(?:\\?_|[ -])") for name in sorted(labels)) or "(?!)"
    interval = r"(?: ?[j-z][+-]\d{1,6}(?!\d))?"
    # A space stands for the underscore only before a leading zero: "(date 2024)" is no alias.
    return re.compile(
        rf"\\?[\[({{<«] ?(?P<label>{label})(?:\\?_|[ -](?=0\d\d\b))(?P<number>\d{{1,7}})"
        rf"{interval} ?\\?[\])}}>»]"
        rf"|(?<![a-z0-9])(?P<bare_label>{label})\\?_(?P<bare_number>\d{{3,7}})(?![a-z0-9]){interval}"
    )
