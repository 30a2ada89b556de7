"""Corrects the tagger by what a word's spelling suggests, which it weighs too little against the context."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from paravent.dates import MONTHS
from paravent.detect.clinical_words import is_abbreviation, is_clinical
from paravent.detect.names import follows_title
from paravent.detect.page import Page
from paravent.detect.span import Span
from paravent.detect.vocabulary import FIELD_HEADS, PARTICLES, is_common, is_everyday, is_given
from paravent.policies.eponyms import is_eponym, is_eponymous_name, may_be_eponym
from paravent.policies.titles import TITLES

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion, Suspect

_ARTICLE = re.compile(r"(?:\b(?:le|la|les|[Uu]ne?|du|au|[Ss]on|[Ss]a|[Cc]et?) |\b[Ll]')\Z")
_LEADS_TO_PERSON = re.compile(r"\b(?:par|avec|d'apres|aupres de|chez|a|certaine?) \Z")
_OWNED = re.compile(r"\b(?:rapport|celui|celle) d(?:e |')\Z")
_CAPITALISED_BEFORE = re.compile(r"[A-Za-z0-9]\Z|\b[A-Z][A-Za-z]{1,30}[ -]\Z")
_PART_OF_MORE = re.compile(r"[A-Za-z0-9]|[ -]\d")
_PARTICLE = re.compile(r"\b(?:L[eE]|D[aAeEiI]|E[lL]|Ben|BEN|Van|VAN) \Z")
_NO_NAMES = {*TITLES, *FIELD_HEADS, *PARTICLES, *MONTHS, "noel", "toussaint"}
_VERB_ENDINGS = ("e", "ait", "ent")
_SENTENCE_GOES_ON = re.compile(r" [a-z]{2}")
_GOES_ON = re.compile(r"-| [A-Z]")
_SLIGHT, _FAIR, _LIKELY, _NEVER = 0.1, 0.25, 0.6, 2


def surnames(page: Page, opinion: "Opinion") -> Iterator[Span]:
    """Yields the words that are spelt as surnames and stand as names do, though the tagger doubts them."""
    for word in opinion.suspects:
        if _is_drug(word) or word.person < _least_probability(page, word):
            continue
        start = word.start - len(_particle(page, word))
        if _stands_as_name(page, word, start):
            yield Span(start, word.end, "PERSON", word.person, "tagger")


def _particle(page: Page, word: "Suspect") -> str:
    found = _PARTICLE.search(page.cased, max(0, word.start - 4), word.start)
    return found[0] if found else ""


def _least_probability(page: Page, word: "Suspect") -> float:
    """Asks less of the tagger for a commoner surname, and in a place where a person is expected."""
    written = page.cased[word.start : word.end]
    is_led = bool(_LEADS_TO_PERSON.search(page.before(word.start, 12)))
    if len(written) < 3 + written.isupper() or not (word.surname or is_led):
        return _NEVER
    if written.isupper() and len(written) > 5 and _SENTENCE_GOES_ON.match(page.cased, word.end):
        return _SLIGHT if word.surname and not is_everyday(written.lower()) else _NEVER
    # The capital says nothing here.
    if not written.istitle() or page.starts_sentence(word.start):
        is_plain = is_everyday(written.lower()) and not _particle(page, word)
        fits = word.common_surname and (is_led or not written.islower()) and not is_plain
        return (_FAIR if written.isupper() else _SLIGHT) if fits else _NEVER
    if any(is_listed(written.lower()) for is_listed in (is_eponymous_name, is_given, is_everyday)):
        return _SLIGHT / 2 if word.common_surname else _NEVER
    if not word.surname:
        return _LIKELY
    if _GOES_ON.match(page.cased, word.end):  # As the names of goods do.
        return _FAIR
    return 0 if word.common_surname else _SLIGHT / 2 if is_led else _FAIR


def _stands_as_name(page: Page, word: "Suspect", start: int) -> bool:
    folded = page.folded[word.start : word.end]
    before = page.cased[max(0, start - 32) : start]
    if folded in _NO_NAMES or is_clinical(folded):
        return False
    if is_common(folded) or is_abbreviation(page.cased[word.start : word.end]):
        return False
    if _ARTICLE.search(before) or _CAPITALISED_BEFORE.search(before):
        return False
    is_medicine = is_eponym if word.surname and _OWNED.search(before) else may_be_eponym
    return not (_PART_OF_MORE.match(page.cased, word.end) or is_medicine(page.folded, word.start, word.end))


def without_things(spans: Iterable[Span], page: Page, opinion: "Opinion") -> Iterator[Span]:
    """Takes out of the tagger's people the drugs, devices and verbs, unless a title comes just before."""
    for span in spans:
        words = opinion.suspects_in(span.start, span.end) if span.entity == "PERSON" else []
        if len(words) > 1 and words[-1].end == span.end and _trails(page, words):
            yield span._replace(end=words[-2].end)
        elif not words or follows_title(page, span.start) or not _is_thing(page, span, words):
            yield span


def _is_drug(word: "Suspect") -> bool:
    return word.drug and not (word.given or word.surname)


def _is_thing(page: Page, span: Span, words: list["Suspect"]) -> bool:
    written, word = page.cased[span.start : span.end], words[-1]
    if page.cased[span.start : word.start].lower() not in ("", "le ", "la ", "l'") or word.end < span.end:
        return False
    if _is_drug(word) and len(written) > 4:
        return True
    before = page.cased[max(0, span.start - 8) : span.start]
    return written.istitle() and not (word.given or word.surname) and bool(_ARTICLE.search(before))


def _trails(page: Page, words: list["Suspect"]) -> bool:
    """Recognises a last word that follows a whole name: "Roux, Genvoya", "julie martin saigne"."""
    previous, last = words[-2:]
    written, earlier = (page.cased[word.start : word.end] for word in (last, previous))
    if last.given or last.common_surname or is_given(written.lower()):
        return False
    if page.cased[previous.end : last.start] == ", " and _is_drug(last):
        return True
    is_whole = previous.common_surname and (len(words) > 2 or not is_given(earlier.lower()))
    is_verb = written.islower() and written.endswith(_VERB_ENDINGS) and page.cased[last.start - 1] == " "
    return is_verb and is_whole and earlier.lower() not in PARTICLES
