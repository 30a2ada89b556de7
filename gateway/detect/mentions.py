"""Finds every mention of known names, and spares the plain words and eponyms that they also are."""

import re
from collections.abc import Iterable, Iterator

from rapidfuzz import process
from rapidfuzz.distance import OSA

from paravent.detect.initials import is_short_form
from paravent.detect.names import follows_title, name
from paravent.detect.page import Page
from paravent.detect.rule import Extent
from paravent.detect.values import Token, occurrences, parts_of
from paravent.detect.vocabulary import PARTICLES, is_common, is_everyday, is_given
from paravent.policies.eponyms import is_eponym, is_eponymous_name, may_be_eponym
from paravent.policies.titles import TITLES, any_title

_TITLE_BEFORE = re.compile(
    rf"\b(?:{any_title(TITLES - {'me', 'mm', 'ms', 'pr'})}|famille|nee|nom ?:)\.?\s{{1,3}}\Z"
)
_ACTS = re.compile(
    r"\s(?:a|est|va|vit|se|s'|ne|n'|nous|me|m'|dit|doit|peut|"
    r"prend|presente|reste|sera|avait|etait|semble|souhaite|"
    r"refuse|reclame|demande|appelle|pleure|tousse|vomit|joue|boit|tete|"
    r"sort|rentre|signale|accepte|revient|mange|dort|decrit|rapporte|"
    r"consulte|is|was|has)(?![a-z])|[ .,]{0,3}(?:\n|\Z)|, \d{1,3} ans"
)
_WORD_BEFORE = re.compile(r"(?<![A-Za-z0-9'])(?:[A-Z][A-Za-z-]{1,30}|[A-Z]\.(?:-?[A-Z]\.)?) \Z")
_SHORT_TEXT = 400
_VERB_ENDINGS = ("e", "er", "ez", "ir", "u", "is", "it", "ant", "ent", "s")


def spellings(written: str) -> set[str]:
    """Returns the words of a name and the ways they are glued: "legoff", "odilevasseur", "ovasseur"."""
    words = [word for word in parts_of(written)[:8] if word not in TITLES and word.isalpha()]
    own = [word for word in words if len(word) > 1 and word not in PARTICLES] or words[-1:]
    runs = {
        "".join(words[first:last]) for first in range(len(words)) for last in range(first + 2, len(words) + 1)
    }
    pairs = {
        head + other
        for word in own
        for other in own
        if other != word
        for head in (word, word[0])
        if len(other) > 3
    }
    glued = {run for run in runs | pairs if len(run) > 4 and not is_everyday(run)}
    return {word for word in own if len(word) > 1} | glued


def mentions(
    names: Iterable[str], page: Page, tokens: list[Token], *, misspelt: bool = False
) -> Iterator[Extent]:
    keys = {key for written in names for key in spellings(written)}
    words = {word for _, _, word in tokens if len(word) > 3}
    typos = _typos(keys, words) if misspelt else set()
    if misspelt:
        yield from _glued(keys, page)
    misspelt_eponyms = typos if any(map(is_eponymous_name, keys)) else set()
    keys |= _logins(keys, words)
    found = list(occurrences(keys | typos, tokens))
    starts, ends = {start for start, _, _ in found}, {end for _, end, _ in found}
    for start, end, key in found:
        beside = (start - 1 in ends and page.folded[start - 1] in " -\n^") or (
            end + 1 in starts and page.folded[end] in " -\n^"
        )
        if is_eponym(page.folded, start, end) or (
            key in misspelt_eponyms and may_be_eponym(page.folded, start, end)
        ):
            continue
        # Someone's initials may spell "OD". The subject's own name is never given that doubt.
        if not (misspelt or follows_title(page, start)) and is_short_form(page, start, end):
            continue
        if _is_mention(page, start, end, key in typos, beside):
            yield _whole_name(page, start, end)


def _typos(keys: set[str], words: set[str]) -> set[str]:
    close = {
        key[:length] for key in keys if len(key) < 12 for length in range(4, len(key))
    } & words  # Pet names.
    choices = list(words)
    for key in (key for key in keys if len(key) > 3):
        slips = 1 + (len(key) > 8)
        close |= {
            near[0]
            for near in process.extract(key, choices, scorer=OSA.distance, score_cutoff=slips, limit=None)
        }
    return {word for word in close - keys if not is_everyday(word)}


def _logins(keys: set[str], words: set[str]) -> set[str]:
    """Returns the words that are a surname with initials stuck to it: "jmartinot"."""
    return {
        word
        for word in words
        for key in (word[1:], word[2:], word[:-1])
        if key in keys and len(key) > 5 and not (is_everyday(key) or is_given(key) or is_everyday(word))
    }


def _glued(keys: set[str], page: Page) -> Iterator[Extent]:
    """Finds a name by its capital where OCR lost the spaces."""
    for key in (key for key in keys if len(key) > 4 and not is_everyday(key)):
        start = page.folded.find(key)
        while start >= 0:
            end = start + len(key)
            before, after = page.cased[max(0, start - 1) : start], page.cased[end : end + 2]
            if page.cased[start].isupper() and (before.islower() or (after.isalpha() and after.istitle())):
                yield start, end
            start = page.folded.find(key, end)


def _is_mention(page: Page, start: int, end: int, typo: bool, beside: bool) -> bool:
    written = page.cased[start:end]
    words = re.findall(r"[a-z]+", written.lower())
    titled = bool(_TITLE_BEFORE.search(page.before(start, 20)))
    if typo:
        # In lower case, a near miss is more often another word.
        careless = len(written) > 6 or (len(written) > 4 and len(page.text) < _SHORT_TEXT)
        shortest = 5 if written.isupper() else 4
        return len(words) == 1 and (
            titled or beside or (len(written) >= shortest if written[0].isupper() else careless)
        )
    if len(words) > 1:
        spaced_out = all(len(word) == 1 for word in words)
        plain = all(is_everyday(word) or len(word) == 1 for word in words) and not spaced_out
        if re.search(r"[A-Za-z]{2}[.,;:!?]\s", written):
            return False
        if len(words[0]) == 1 and not spaced_out and (written[0].islower() or written[1] not in ".'"):
            return False  # "à Vasseur" is not "A. Vasseur".
        return not plain or titled or not written[1:].islower() or all(map(is_given, words[:1]))
    if not words or not (is_everyday(words[0]) or len(written) < 3):
        return True
    if titled or (beside and not (is_common(words[0]) and written.islower())):
        return True
    if written.islower():
        verb = _ACTS.match(page.folded, end)
        return (
            bool(verb and verb[0][-1:].isalpha())
            and is_given(words[0])
            and page.before(start, 2).rstrip(" ")[-1:] in ".\n"
        )
    if written.isupper():
        around = (
            page.cased[max(0, start - 12) : start].split("\n")[-1],
            page.cased[end : end + 12].split("\n")[0],
        )
        return not is_common(words[0]) and not any(
            re.search(r"[A-Z]{3}", side) and side.isupper() for side in around
        )
    return not page.starts_sentence(start) or (
        not is_common(words[0]) and bool(_ACTS.match(page.folded, end))
    )


def _whole_name(page: Page, start: int, end: int) -> Extent:
    """Extends a known surname to the given name beside it, which may be a relative's."""
    if page.cased[start:end].islower():
        return start, end
    if before := _WORD_BEFORE.search(page.cased, max(0, start - 34), start):
        word = before[0].strip().lower()
        alone = page.folded[end : end + 2].strip(" ")[:1] in "\n|-(,"
        plain = (
            word.rstrip(".") in TITLES
            or is_everyday(word, by_ending=not alone)
            or (page.starts_sentence(before.start()) and word.endswith(_VERB_ENDINGS) and not alone)
        )
        if is_given(word) or not plain or (word.endswith(".") and word != "m."):
            start = before.start()
    after = name(page, start, end)
    return start, max(end, after[1]) if after else end
