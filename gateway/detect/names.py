"""Reads where a name ends. The functions that return an extent serve as a rule's `read`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from paravent.detect.page import Page
from paravent.detect.phrases import phrases
from paravent.detect.rule import Extent
from paravent.detect.vocabulary import (
    FIELD_HEADS,
    ORDINARY,
    PARTICLES,
    is_common,
    is_everyday,
    is_given,
)
from paravent.policies.eponyms import is_eponymous_name, may_be_eponym
from paravent.policies.titles import TITLES, USUAL, any_title
from paravent.policies.words import word_list

_WORD = re.compile(
    r"(?P<gap>\x1f{0,20}(?:,? {0,2}\n {0,8}|, ?| {0,2})\x1f{0,20})"
    r"(?P<word>(?P<initials>[A-Z](?:h?\.(?: ?-)?|-)"
    r"(?:[A-Z](?![A-Za-z])(?:\.-?|-)?){0,2}(?<!-)|[A-Z](?![A-Za-z'-]))"
    r"|[dDlL]'|[A-Za-z]{1,30}+(?:(?:--?\n?|')[A-Za-z]{1,30}+){0,4}+)(?![@]|(?<![a-z]{4})[0-9])"
)
_TITLE_BEFORE = re.compile(rf"\b{any_title(USUAL)}\.? \Z")
_DOTTED = re.compile(r"(?:[A-Z]\.){1,9}[A-Z](?![A-Za-z])")
_MOST_WORDS = 7
_PLACES = word_list("places") | word_list("countries") | word_list("hospitals")
_VERB_ENDING = re.compile(r"(?:ait|aient|ent|era|ira|ant|ees?|ons)\Z")
_LINKS = frozenset(phrases("de, du, des, d, la, le, les, l, sur, sous, en, aux, au, lez, et, of, the"))
_DIRECTIONS = frozenset(
    phrases(
        "europeen, americain, general, generale, prive, privee, regional, universitaire, hospitalier, medical"
    )
)


class Word(NamedTuple):
    start: int
    end: int
    gap: str
    written: str
    folded: str
    initials: bool
    last: bool  # Of its line or field.

    @property
    def capital(self) -> bool:
        return self.written[0].isupper()


def follows_title(page: Page, position: int) -> bool:
    return bool(_TITLE_BEFORE.search(page.before(position, 14)))


def words_from(page: Page, position: int) -> Iterator[Word]:
    for _ in range(_MOST_WORDS):
        if not (match := _WORD.match(page.cased, position)):
            return
        written = match["word"]
        folded = written.lower().rstrip("'").removesuffix("'s")
        end = match.end() - 2 * written.endswith("'s")
        yield Word(
            match.start("word"),
            end,
            match["gap"],
            written,
            folded,
            bool(match["initials"]),
            page.cased[end : end + 1] in '\n"',
        )
        position = end


def name(page: Page, start: int, _: int, *, small: bool = False) -> Extent | None:
    """Reads one person's name. With `small`, it may be in lower case."""
    taken: list[Word] = []
    end = 0
    for word in words_from(page, start):
        if not (_continues(page, taken, word) if taken else "," not in word.gap):
            break
        if word.initials:
            if not _is_initial(page, word):
                break
        elif word.folded in PARTICLES and not _ends_name(page, word):
            taken.append(word)
            continue
        elif not _is_name_word(word, taken, small):
            break
        taken.append(word)
        end = word.end
    return (taken[0].start, end) if end else None


def name_in_any_case(page: Page, start: int, end: int) -> Extent | None:
    return name(page, start, end, small=True)


def _continues(page: Page, taken: list[Word], word: Word) -> bool:
    names = [earlier for earlier in taken if earlier.folded not in PARTICLES]
    if "\n" in word.gap:
        # A wrapped line, unless the next one is a field of its own.
        unfinished = all(earlier.initials or is_given(earlier.folded) for earlier in names)
        labelled = page.folded[word.end : word.end + 3].lstrip().startswith(":")
        unfinished = unfinished and (len(names) < 2 or names[-1].initials)
        unfinished = unfinished and word.folded not in FIELD_HEADS
        inverted = len(names) == 1 and is_given(word.folded) and not _opens_name(page, word)
        return "," not in word.gap and not labelled and (unfinished or inverted)
    if "," in word.gap:
        alone = len(names) == 1 and names[0].written.isupper() and not names[0].initials
        return alone and is_given(word.folded) and not _opens_name(page, word)
    return not (names and taken[-1].folded in ("de", "d", "du") and word.folded in _PLACES)


def _opens_name(page: Page, word: Word) -> bool:
    following = next(words_from(page, word.end), None)
    return bool(following and following.gap == " " and following.capital and not is_common(following.folded))


def _ends_name(page: Page, word: Word) -> bool:
    """Says whether a particle is the surname itself, as in "Mme LE" but not "DUPONT LE 3 MARS"."""
    following = page.folded[word.end : word.end + 4].lstrip()[:1]
    if not word.capital or word.folded in ("de", "du", "des", "d", "l", "la") or following.isdigit():
        return False
    if word.folded == "le" and following.isalpha() and not follows_title(page, word.start):
        return False
    return not _opens_name(page, word)


def is_dotted_acronym(page: Page, position: int) -> bool:
    """Tells "I.R.M." from initials, which are fewer, or follow a title."""
    dotted = _DOTTED.match(page.cased, position)
    if not dotted or follows_title(page, position):
        return False
    letters = dotted[0].replace(".", "").lower()
    return len(letters) > 2 or is_common(letters)


def _is_initial(page: Page, word: Word) -> bool:
    if is_dotted_acronym(page, word.start):
        return False
    if word.written in ("A", "Y", "N", "I", "F", "H"):  # Also a word, "N°", or a sex.
        return _opens_name(page, word) or (
            word.written != "N" and page.folded[word.end : word.end + 1] in ",)"
        )
    return True


def _is_name_word(word: Word, taken: list[Word], small: bool) -> bool:
    if word.folded in TITLES or len(word.folded) < 2:
        return False
    if is_common(word.folded) or word.folded.startswith(("c'", "j'", "qu'", "s'")):
        return word.folded in PARTICLES
    if word.folded in FIELD_HEADS and not all(
        earlier.initials or is_given(earlier.folded) for earlier in taken
    ):
        return False
    if word.capital:
        # After "J. Martin." comes a new sentence; after "Martin J." too.
        return not (len(taken) > 1 and taken[-1].written.endswith(".") and not taken[0].initials) or (
            is_given(taken[0].folded) and not is_everyday(word.folded)
        )
    if not small or any(earlier.capital and not is_given(earlier.folded) for earlier in taken):
        return False
    names = [earlier for earlier in taken if earlier.folded not in PARTICLES]
    if is_given(word.folded):
        return len(names) < 3
    if (
        taken
        and taken[-1].folded in ("le", "la", "l", "de", "du", "des", "d")
        and (names or is_everyday(word.folded))
    ):
        return False
    if names and (_VERB_ENDING.search(word.folded) or (word.folded in ORDINARY and names[-1].capital)):
        return False
    return all(is_given(earlier.folded) for earlier in names) or (
        len(names) == 1 and word.last and not is_everyday(word.folded)
    )


def unannounced_name(page: Page, start: int, end: int) -> Extent | None:
    """Reads a name that no title or label announces: it needs two words, and no medicine about it."""
    extent = name(page, start, end)
    if not extent or not re.search(r"[\s.]\S", page.cased[slice(*extent)]):
        return None
    return None if may_be_eponym(page.folded, *extent) else extent


def proper_noun(page: Page, start: int, _: int) -> Extent | None:
    """Reads the capitalised name of a place or an institution, with the small words inside it."""
    first = end = 0
    for count, word in enumerate(words_from(page, start)):
        first = first if count else word.start
        if "," in word.gap or (count and ("\n" in word.gap and end == word.start - len(word.gap))):
            break
        if word.folded in _LINKS or (not end and word.folded in _DIRECTIONS):
            if word.folded == "et" or (end and word.written in ("le", "en", "au", "Le", "La", "Les", "L'")):
                break
            continue
        if not word.capital or word.folded in TITLES or is_common(word.folded) or word.written in ("A", "N"):
            break
        end = word.end
    return (first, end) if end else None


def town(page: Page, start: int, end: int) -> Extent | None:
    if not (extent := proper_noun(page, start, end)):
        return None
    written = page.folded[slice(*extent)]
    medical = is_eponymous_name(written) and page.before(extent[0], 4) == " en "
    return None if len(written) < 2 or written in FIELD_HEADS or medical else extent
