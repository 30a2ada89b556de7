"""Tokens that only have to match, such as the id of a message or of a tool call."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

from paravent.finding import Finding
from paravent.guard.earlier_turns import FindingCache
from paravent.guard.fragments import Fragment
from paravent.guard.screen import Screen
from paravent.names import identifiers

_PLAIN = re.compile(r"[A-Za-z0-9_.:|+/=-]*")
_UUID = re.compile(
    r"(?:lc_)?(?:run-+)?(?P<uuid>[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12})"
)
_MANY = 10
_TELLING = (Finding(0, 1, "OTHER_ID", "direct", "mask", 1.0, "verifier"),)  # Marks a token in the cache.


class Handles:
    """Tells the tokens that say nothing from those that may carry an identifier."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._verdicts: dict[str, bool] = {}

    def is_opaque(self, token: str) -> bool:
        if token not in self._verdicts:
            self._verdicts[token] = self._judge(token)
        return self._verdicts[token]

    def judge_together(self, tokens: Sequence[str], open_cache: Callable[[], FindingCache]) -> None:
        """Takes all of a conversation's tokens, so that those of earlier turns are not verified again."""
        tokens = [token for token in dict.fromkeys(tokens) if not _UUID.fullmatch(token)]
        if len(tokens) < _MANY:
            return
        cache = open_cache()
        keys = cache.keys(map(Fragment, tokens), "handles")
        self._verdicts |= {
            token: not found for token, found in zip(tokens, cache.longest(keys), strict=False)
        }
        cache.keep(keys, [() if self.is_opaque(token) else _TELLING for token in tokens])

    def _judge(self, token: str) -> bool:
        # LangChain draws one for every message. It tells something only as a number of the record.
        if random := _UUID.fullmatch(token):
            return random["uuid"] not in self._known
        words = "id " + re.sub(r"[_.:|-]", " ", token).title()
        verify, scope = self._screen.pseudonymiser.verify, self._screen.scope
        return bool(_PLAIN.fullmatch(token)) and not verify(words, (), scope).residues

    @cached_property
    def _known(self) -> str:
        scope = self._screen.scope
        known = [*scope.known(), *(identifiers(scope.subject) if scope.subject else ())]
        return " ".join(each.value for each in known if "-" in each.value).lower()
