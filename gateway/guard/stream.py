"""Checking an answer while it is being written."""

import re
from collections.abc import Callable, Sequence

from paravent.alias_format import find_aliases
from paravent.dates import NUMBER_WORDS
from paravent.errors import BlockedError, InputError
from paravent.finding import Known
from paravent.guard.day_counts import DAY_COUNT
from paravent.guard.fragments import MAX_CHARACTERS, Fragment, Layout
from paravent.guard.screen import Inspection, Screen, masked
from paravent.normalise import Normalised, folded_words
from paravent.spans import overlapping, shifted
from paravent.verify.verdict import Residue

HELD_WORDS = 20  # Enough for an address, or for the title or surname that shows a word to be a name.
MAX_HELD_CHARACTERS = 1000

_LONGEST_IDENTIFIER = 500  # In characters, even spelt out.
# Each reading goes over the tail and its context again. So a step is longer as more is shown,
# which the user takes longer to read than the model to write more.
_SHORTEST_STEP, _LONGEST_STEP = 40, 760
_MOST_UNSHOWN = MAX_HELD_CHARACTERS + 160
_CONTEXT_CHARACTERS = 200
_NAMES_KEPT = 200
_WORD = re.compile(r"\S+")
_SPOKEN = {
    *NUMBER_WORDS,
    *("zero", "et", "point", "tiret", "arobase", "plus", "double"),
    *("oh", "one", "two", "three", "four", "five", "seven", "eight", "nine", "dot", "dash", "at"),
}


class StreamFilter:
    """Releases a word once enough has followed it to tell whether it is part of an identifier.

    The text is read at places that depend on the text alone, so every cutting gives the same result.
    Each reading covers a bounded window. What shows a word to be a name only after the held tail comes
    too late for that word: the stream then ends with the error.
    """

    def __init__(
        self,
        screen: Screen,
        read: Callable[[Layout], Inspection],
        judge: Callable[[Sequence[Residue]], None],
        conclude: Callable[[Inspection], None],
    ) -> None:
        self._screen, self._read, self._judge, self._conclude = screen, read, judge, conclude
        self._released: list[str] = []  # As the model wrote it.
        self._length = 0
        self._context = ""
        self._held = ""
        self._unread = ""
        self._masked: list[Residue] = []
        self._is_over = False

    def feed(self, piece: str) -> str:
        """Returns what may be shown now, often nothing. After a BlockedError, nothing more is released."""
        self._require_open()
        if self._length + len(piece) > MAX_CHARACTERS:
            raise InputError(f"The answer is over {MAX_CHARACTERS:,} characters. Lower max_tokens.")
        self._is_over = True  # Until this piece is through.
        shown = []
        unread, start = self._unread + piece, 0
        while len(unread) - start >= (step := self._step()):
            self._held += unread[start : start + step]
            start += step
            shown.append(self._advance())
        self._unread = unread[start:]
        self._is_over = False
        return "".join(shown)

    def finish(self) -> str:
        """Reads the whole answer again, and returns its tail. Do not call it on a stream that broke off."""
        self._require_open()
        self._is_over = True
        tail = self._held + self._unread
        inspection = self._read(Layout([Fragment("".join([*self._released, tail]))]))
        late = [residue for residue in inspection.residues if residue.end > self._length]
        self._judge(inspection.residues)
        self._conclude(Inspection([*self._masked, *late], inspection.passed))
        return masked(tail, self._length, late, self._screen.policy.mask)

    def _step(self) -> int:
        return _SHORTEST_STEP + max(min(3 * self._length, _LONGEST_STEP, _MOST_UNSHOWN - len(self._held)), 0)

    def _advance(self) -> str:
        if not (cut := _safe_cut(self._held)):
            return ""
        window, start = self._context + self._held, self._length - len(self._context)
        found = self._read(Layout([Fragment(window)])).residues
        end = self._length + cut
        residues = overlapping(shifted(found, start), self._length, end)
        self._judge(residues)

        # A mask, an alias, or a J+n with the words that qualify it, goes out whole.
        aliases = find_aliases(window, self._screen.pseudonymiser.labels)
        spans = [(alias.start + start, alias.end + start) for alias in aliases]
        spans += [(count.start() + start, count.end() + start) for count in DAY_COUNT.finditer(window)]
        for low, high in sorted([*spans, *((each.start, each.end) for each in residues)], reverse=True):
            if low < end < high:
                end = low if low > self._length or len(self._held) < MAX_HELD_CHARACTERS else high
        residues = [residue for residue in residues if residue.start < end]
        # A masked name may come back with no title, when the window has moved on.
        names = [window[r.start - start : r.end - start] for r in residues if r.entity == "PERSON"]
        self._screen.learn([Known("PERSON", name) for name in names if len(self._masked) < _NAMES_KEPT])
        return self._release(end - self._length, residues) if end > self._length else ""

    def _release(self, length: int, residues: Sequence[Residue]) -> str:
        text, self._held = self._held[:length], self._held[length:]
        shown = masked(text, self._length, residues, self._screen.policy.mask)
        self._masked += residues
        self._released.append(text)
        self._length += length
        self._context = (self._context + text)[-_CONTEXT_CHARACTERS:]
        return shown

    def _require_open(self) -> None:
        if self._is_over:
            raise BlockedError("Blocked: this stream has ended. Ask again.")


def _safe_cut(held: str) -> int:
    words = [word for word in _WORD.finditer(held) if any(map(str.isalnum, word[0]))]
    place = max(len(words) - 1 - HELD_WORDS, 0)  # The last word may not be whole.
    # A number said digit by digit, or a name letter by letter, can be longer than the tail.
    while place and _is_spelt(words[place - 1][0]) and _is_spelt(words[place][0]):
        place -= 1
    cut = words[place].start() if place else 0
    if len(held) - cut <= MAX_HELD_CHARACTERS:
        return cut
    if len(Normalised(held[-_LONGEST_IDENTIFIER:]).text) < _LONGEST_IDENTIFIER // 2:
        raise BlockedError(
            "Blocked: the answer is padded with invisible characters. Ask again.", code="answer_blocked"
        )
    return len(held) - _LONGEST_IDENTIFIER


def _is_spelt(word: str) -> bool:
    return all(len(part) == 1 or part in _SPOKEN or re.search(r"\d", part) for part in folded_words(word))
