"""Builds lists of fixed phrases, and finds any of them in one pass."""

import re
from collections.abc import Iterable

_BETWEEN_WORDS = r"[\s.'°/-]{0,3}"
_NOT_WORD = re.compile(r"[^a-z0-9]+")
_Trie = dict[str, "_Trie"]


def phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split(","))


def combined(heads: str, tails: str) -> tuple[str, ...]:
    """Returns each head followed by each tail. An empty entry stands for nothing."""
    return tuple(f"{head} {tail}".strip() for head in phrases(heads) for tail in phrases(tails))


def squeeze(folded: str) -> str:
    """Keeps the letters and digits alone, which all spellings of a phrase share."""
    return _NOT_WORD.sub("", folded)


def any_of(phrases: Iterable[str]) -> str:
    """Returns an expression for the longest of the folded phrases, whether its words are spaced, hyphenated
    or glued. Phrases that start alike share a branch, so its cost hardly grows with their number."""
    root: _Trie = {}
    for phrase in sorted(phrases):
        node = root
        for character in _NOT_WORD.sub(" ", phrase).strip():
            node = node.setdefault(character, {})
        node[""] = {}
    return _expression(root)


def _expression(node: _Trie) -> str:
    branches = [
        (_BETWEEN_WORDS if character == " " else character) + _expression(child)
        for character, child in sorted(node.items(), reverse=True)
        if character
    ]
    if "" in node:
        return f"(?:{'|'.join(branches)})?" if branches else ""
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
