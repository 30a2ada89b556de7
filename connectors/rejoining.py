"""Puts back together a text that a splitter cut into chunks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

_RANKS = ("chunk_index", "chunk_number", "chunk_idx", "chunk_id", "chunk")
ORDER_FIELDS = ("start_index", *_RANKS)
_SHORTEST_OVERLAP = 12  # Where no offset proves it, less may be chance.


class Chunk(NamedTuple):
    point: int | str
    text: str
    metadata: Mapping[str, Any]


class Rejoined(NamedTuple):
    text: str
    is_ordered: bool = True
    is_consistent: bool = True  # No two chunks claim the same place.


def rejoin(chunks: Sequence[Chunk]) -> Rejoined:
    """Orders chunks by offset, rank, point number or else by their overlaps, and drops only repeated text."""
    if starts := _numbered(chunks, "start_index"):
        return _by_offset(starts)
    ranked = next(filter(None, (_numbered(chunks, field) for field in _RANKS)), None)
    if not ranked and all(isinstance(chunk.point, int) for chunk in chunks):
        ranked = sorted((int(chunk.point), chunk.text) for chunk in chunks)
    if ranked:
        return Rejoined(_in_order([text for _, text in ranked]), True, len(dict(ranked)) == len(ranked))
    runs = _chained(sorted({chunk.text for chunk in chunks}))
    return Rejoined("\n\n".join(map(_in_order, runs)), is_ordered=len(runs) == 1)


def _numbered(chunks: Sequence[Chunk], field: str) -> list[tuple[int, str]]:
    """Sorts the chunks by a field, if all have a number there. A chunk that was added twice counts once."""
    numbers = [str(chunk.metadata.get(field)) for chunk in chunks]
    if not all(number.isdecimal() and len(number) < 20 for number in numbers):
        return []
    return sorted({(int(number), chunk.text) for number, chunk in zip(numbers, chunks, strict=True)})


def _by_offset(chunks: Sequence[tuple[int, str]]) -> Rejoined:
    (last_start, last), *rest = chunks
    pieces = [last]
    for start, text in rest:
        gap = start - last_start - len(last)
        shared = last[start - last_start :][: len(text)]
        if not text.startswith(shared):
            return Rejoined("\n\n".join(text for _, text in chunks), is_consistent=False)
        if len(text) > len(shared):
            pieces += ["" if gap <= 0 else _blank(last, text) if gap == 1 else "\n\n", text[len(shared) :]]
            last_start, last = start, text
    return Rejoined("".join(pieces))


def _blank(before: str, after: str) -> str:
    """Gives the blank that was stripped. The usual splitter cuts at a space only within a line too long for
    one chunk, and then never adds another line to that chunk."""
    return "\n" if "\n" in before or "\n" in after else " "


def _in_order(texts: Sequence[str]) -> str:
    # Chunks that keep their blanks, or are all of one length, were cut anywhere: even inside a word.
    is_exact = any(text != text.strip() for text in texts) or (
        len(texts) > 2 and len({len(text) for text in texts[:-1]}) == 1
    )
    pieces = [texts[0]]
    for before, after in pairwise(texts):
        shared = _overlap(before, after)
        pieces += ["" if shared or is_exact else _blank(before, after), after[shared:]]
    return "".join(pieces)


def _overlap(before: str, after: str) -> int:
    if len(after) > _SHORTEST_OVERLAP:
        start = 0
        while (start := before.find(after[:_SHORTEST_OVERLAP], start + 1)) > 0:
            if after.startswith(before[start:]):
                return len(before) - start
    return 0


def _chained(texts: Sequence[str]) -> list[list[str]]:
    """Links two chunks where the end of one is the start of the other, and of no third."""
    by_start = defaultdict(list)
    for text in texts:
        by_start[text[:_SHORTEST_OVERLAP]].append(text)
    before: defaultdict[str, list[str]] = defaultdict(list)
    for text in texts:
        for start in range(1, len(text) - _SHORTEST_OVERLAP + 1):
            alike = by_start.get(text[start : start + _SHORTEST_OVERLAP], ())
            if found := [other for other in alike if other != text and other.startswith(text[start:])]:
                if len(found) == 1:
                    before[found[0]].append(text)
                break
    following = {earlier[0]: text for text, earlier in before.items() if len(earlier) == 1}
    followers, seen, runs = set(following.values()), set(), []
    for first in sorted(texts, key=followers.__contains__):  # Those of a loop come last.
        run, current = [], first
        while current not in seen:
            seen.add(current)
            run.append(current)
            current = following.get(current, current)
        runs += [run] if run else []
    return runs
