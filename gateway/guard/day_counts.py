"""The J+n of a date's alias: leaving it out of a prompt, and reading it alone in an answer."""

import re
from collections.abc import Callable, Collection, Iterable

from paravent.alias_format import ALIAS, find_aliases
from paravent.spans import Cover
from paravent.transform.rewrite import Rewritten

# With `event`, it is the clinicians' own notation: "J+3 postopératoire".
DAY_COUNT = re.compile(
    r"(?P<open>\[)?(?<![\w+-])(?P<count>[J-Z][+\u2212\u2013-]\d{1,6})(?!\w|[.,]\d)(?(open)\])"
    r"(?P<event> (?i:post|apr[eè]s\b|avant\b|d[eu'’] ?(?:(?:l[a'’]|s[ao]n?) ?)?"
    r"(?:op[eé]|interv|chir|greffe|cure|cycle|chimio|antibio|trait|vie\b|accouch)))?"
)
_ENDS_ALIAS = re.compile(r" [A-Z][+-]\d{1,6}(?=\]\Z)")
_LONGEST_CLINICAL = 100  # Days that clinicians count from an operation or a graft.


class DayCounts:
    """Remembers which alias each J+n of one request belongs to."""

    def __init__(self, labels: Collection[str]) -> None:
        self._labels = labels
        self._aliases: dict[str, set[str]] = {}
        self._clinical: set[str] = set()

    def note(self, sent: str) -> None:
        for alias in ALIAS.finditer(sent):
            if alias["interval"]:
                self._aliases.setdefault(alias["interval"].strip(), set()).add(alias["name"])
        bare = map(_count, DAY_COUNT.finditer(ALIAS.sub(" ", sent)))
        self._clinical |= {count for count in bare if abs(int(count[1:])) <= _LONGEST_CLINICAL}

    def as_aliases(self, text: str, is_restorable: Callable[[str], bool]) -> str:
        """Writes a bare J+n as its alias. It stays if it could mean anything else, as in two records."""
        if not self._aliases:
            return text
        aliases = Cover((alias.start, alias.end) for alias in find_aliases(text, self._labels))

        def written(match: re.Match[str]) -> str:
            count = _count(match)
            names = self._aliases.get(count, set())
            if len(names) != 1 or match["event"] or count in self._clinical:
                return match[0]
            [name] = names
            return (
                f"[{name}]" if is_restorable(name) and not aliases.holds(*match.span("count")) else match[0]
            )

        return DAY_COUNT.sub(written, text)


def without_day_counts(rewritten: Rewritten, is_alias: Iterable[bool]) -> Rewritten:
    """Drops the J+n from the aliases that were just written. `is_alias` has one item for each replacement."""
    text, pieces, ends, copied, dropped = rewritten.text, [], rewritten.ends[:1], 0, 0
    for (end, original_end), wanted in zip(rewritten.ends[1:], is_alias, strict=True):
        if wanted and (count := _ENDS_ALIAS.search(text, max(end - 10, 0), end)):
            pieces.append(text[copied : count.start()])
            copied, dropped = count.end(), dropped + len(count[0])
        ends.append((end - dropped, original_end))
    return Rewritten("".join([*pieces, text[copied:]]), ends)


def _count(match: re.Match[str]) -> str:
    return re.sub("[\u2212\u2013]", "-", match["count"])
