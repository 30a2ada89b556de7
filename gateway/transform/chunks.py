"""Cutting verified text to fit an embedder's window."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Protocol

import numpy as np

from paravent.alias_format import ALIAS, OLD_AGE
from paravent.finding import SafeText

CountTokens = Callable[[Sequence[str]], list[int]]

_UNBREAKABLE = re.compile(f"{ALIAS.pattern}|{re.escape(OLD_AGE)}")
# A cut comes after a match. A piece that is still too long is cut at the next, finer level.
_LEVELS = (
    re.compile(r"(?<!\b[A-Z])(?<!\b[DP]r)(?<!\bcf)[.!?…]\s+(?=[^a-zà-ÿ])|\n\s*(?=[^a-zà-ÿ\s])|\n\s*\n"),
    re.compile(r"[.;:,]\s+|\n\s*"),
    re.compile(r"\s+"),
    re.compile(r".{1,4}", re.DOTALL),
)


def split(text: SafeText, count_tokens: CountTokens, window: int) -> list[SafeText]:
    """Keeps sentences whole while they fit, and never cuts an alias. Joined, the chunks are the text."""
    chunks: list[list[str]] = []
    used = 0
    for piece, tokens in _pieces(text, count_tokens, window, level=0):
        if not chunks or (tokens and used + tokens > window):
            chunks.append([])
            used = 0
        chunks[-1].append(piece)
        used += tokens
    return [SafeText("".join(pieces)) for pieces in chunks]


def _pieces(text: str, count_tokens: CountTokens, window: int, level: int) -> Iterator[tuple[str, int]]:
    inside = {
        place for alias in _UNBREAKABLE.finditer(text) for place in range(alias.start() + 1, alias.end())
    }
    cuts = sorted({0, len(text), *(match.end() for match in _LEVELS[level].finditer(text))} - inside)
    pieces = [text[start:end] for start, end in pairwise(cuts)]
    for piece, tokens in zip(pieces, count_tokens(pieces), strict=True):
        if tokens > window and level + 1 < len(_LEVELS):
            yield from _pieces(piece, count_tokens, window, level + 1)
        else:
            yield piece, tokens


class Embeds(Protocol):
    window: int

    def count_tokens(self, texts: Sequence[str]) -> list[int]: ...

    def embed(self, chunks: Sequence[SafeText]) -> np.ndarray: ...


def cut_and_embed(texts: Iterable[SafeText], embedder: Embeds) -> Iterator[tuple[list[str], np.ndarray]]:
    """Yields each text's chunks with their vectors. All the texts are embedded in one batch."""
    chunked = [split(text, embedder.count_tokens, embedder.window) for text in texts]
    vectors = embedder.embed([chunk for chunks in chunked for chunk in chunks])
    for chunks in chunked:
        yield list(chunks), vectors[: len(chunks)]
        vectors = vectors[len(chunks) :]
