"""Remembering what was found in a conversation, so that each turn is read once and not at every later one."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from paravent.finding import Finding, Known
from paravent.guard.fragments import Fragment
from paravent.normalise import folded_words

Findings = tuple[Finding, ...]

_MOST_ENTRIES = 4096
_MOST_FINDINGS = 500_000
_LOCK = threading.Lock()


class FindingCache:
    """Holds offsets and types, never text, under keyed hashes that the subject's erasure makes meaningless.

    `entries` belongs to the store, which also empties it at every erasure.
    """

    def __init__(
        self, entries: OrderedDict[bytes, Any], digest: Callable[[str, str], str], terms: str
    ) -> None:
        """`terms` has all that findings depend on besides the text, such as the policy and the aliases."""
        self._entries = entries
        self._key = bytes.fromhex(digest("earlier turns", terms))

    def keys(self, fragments: Iterable[Fragment], purpose: str) -> list[bytes]:
        """Returns, for each fragment, the key of the conversation up to it."""
        chain, keys = hashlib.blake2b(purpose.encode(), key=self._key, digest_size=24), []
        for each in fragments:
            chain.update(f"\0{each.role} {len(each.text)} {each.text}".encode(errors="surrogatepass"))
            keys.append(chain.digest())
        return keys

    def longest(self, keys: Sequence[bytes]) -> Sequence[Findings]:
        """Returns the findings, by fragment, of the longest known beginning of a conversation."""
        with _LOCK:
            return next((entry[0] for key in reversed(keys) if (entry := self._entries.get(key))), ())

    def keep(self, keys: Sequence[bytes], findings: Sequence[Findings]) -> None:
        """Also keeps the turn before, for a user who edits their last message, and drops the older ones."""
        with _LOCK, suppress(KeyError):  # The store may empty it at any moment.
            for key in [key for key in keys[:-1] if key in self._entries][:-1]:
                self._entries.pop(key, None)
            self._entries.pop(keys[-1], None)
            self._entries[keys[-1]] = findings, len(findings) + sum(map(len, findings))
            size = sum(entry[1] for entry in list(self._entries.values()))
            while self._entries and (size > _MOST_FINDINGS or len(self._entries) > _MOST_ENTRIES):
                size -= self._entries.popitem(last=False)[1][1]


class Wording:
    """Tells quickly whether a text may carry a value. It errs towards yes."""

    def __init__(self, text: str) -> None:
        words = folded_words(text)
        self._words, self._squeezed = set(words), "".join(words)

    def may_carry(self, known: Known) -> bool:
        words = folded_words(known.value)
        if known.entity in ("PERSON", "HOSPITAL") and any(
            len(word) > 2 and word in self._words for word in words
        ):
            return True
        return "".join(words) in self._squeezed
