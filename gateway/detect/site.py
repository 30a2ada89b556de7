"""A site's own patterns and word lists, from its policy."""

from collections.abc import Iterator

import regex

from paravent.detect.page import Page
from paravent.detect.rule import Extent
from paravent.detect.span import Span
from paravent.detect.values import Token, occurrences, parts_of
from paravent.errors import DetectionError
from paravent.policies.schema import Policy, SitePattern

SOURCE = "site"
_CONTEXT_REACH = 60
_SECONDS, _SECONDS_PER_CHARACTER = 1.0, 5e-6


class SiteRules:
    def __init__(self, policy: Policy) -> None:
        self._patterns = policy.patterns
        self._hidden = {_key(word): entity for entity, words in policy.hide_words.items() for word in words}
        self._kept = {_key(word) for word in policy.keep_words}

    def spans(self, page: Page, tokens: list[Token]) -> Iterator[Span]:
        for number, pattern in enumerate(self._patterns, 1):
            yield from (
                Span(*extent, pattern.entity, 0.98, SOURCE) for extent in _matches(number, pattern, page)
            )
        for start, end, key in occurrences(self._hidden, tokens):
            yield Span(start, end, self._hidden[key], 0.98, SOURCE)

    def kept(self, tokens: list[Token]) -> list[Extent]:
        return [found[:2] for found in occurrences(self._kept, tokens)]


def _key(word: str) -> str:
    return "".join(parts_of(word))


def _matches(number: int, pattern: SitePattern, page: Page) -> list[Extent]:
    seconds = _SECONDS + _SECONDS_PER_CHARACTER * len(page.text)
    try:
        extents = [
            match.span() for match in regex.finditer(pattern.regex, page.text, timeout=seconds) if match[0]
        ]
    except TimeoutError:
        raise DetectionError(
            f"Pattern {number} of the policy ({pattern.entity}) ran out of time, so the text was stopped. "
            "Give its repeats an upper bound."
        ) from None
    contexts = [f" {' '.join(parts_of(word))} " for word in pattern.context]
    return [extent for extent in extents if not contexts or _follows(page, extent[0], contexts)]


def _follows(page: Page, start: int, contexts: list[str]) -> bool:
    before = f" {' '.join(parts_of(page.text[max(0, start - _CONTEXT_REACH) : start]))} "
    return any(context in before for context in contexts)
