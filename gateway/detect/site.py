"""A site's own patterns and word lists, from its policy."""

from collections.abc import Iterable, Iterator

import regex

from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.values import Token, occurrences, parts_of
from paravent.errors import DetectionError
from paravent.policies.schema import Policy, SitePattern
from paravent.spans import Range

SOURCE = "site"
_SCORE = 0.98
_CONTEXT_REACH = 60
_SECONDS, _SECONDS_PER_CHARACTER = 1.0, 5e-6


class SiteRules:
    def __init__(self, policy: Policy) -> None:
        self._patterns = policy.patterns
        self._hidden = {_key(word): entity for entity, words in policy.hide_words.items() for word in words}
        self._kept = {_key(word) for word in policy.keep_words}

    def spans(self, page: Page, tokens: list[Token]) -> Iterator[Span]:
        for number, pattern in enumerate(self._patterns, 1):
            for start, end in _matches(number, pattern, page):
                yield Span(start, end, pattern.entity, _SCORE, SOURCE, f"pattern_{number}")
        for start, end, key in occurrences(self._hidden, tokens):
            yield Span(start, end, self._hidden[key], _SCORE, SOURCE, "hide_words")

    def kept(self, tokens: list[Token]) -> list[Range]:
        return [found[:2] for found in occurrences(self._kept, tokens)]


class ContextWords:
    """Holds the words that announce a match, in any case and with or without accents."""

    def __init__(self, words: Iterable[str]) -> None:
        self._spaced = [_spaced(word) for word in words]

    def precede(self, page: Page, start: int) -> bool:
        before = _spaced(page.text[max(0, start - _CONTEXT_REACH) : start])
        return any(word in before for word in self._spaced)


def _spaced(text: str) -> str:
    return f" {' '.join(parts_of(text))} "


def _key(word: str) -> str:
    return "".join(parts_of(word))


def _matches(number: int, pattern: SitePattern, page: Page) -> list[Range]:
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
    context = ContextWords(pattern.context)
    return [extent for extent in extents if not pattern.context or context.precede(page, extent[0])]
