"""Decides whether a name is there, and where it starts and ends."""

import re

from paravent.detect.names import name, unannounced_name
from paravent.detect.page import Page
from paravent.detect.phrases import phrases
from paravent.detect.rule import Extent
from paravent.detect.vocabulary import (
    FIELD_HEADS,
    ORDINARY,
    PARTICLES,
    is_common,
    is_drug,
    is_everyday,
    is_given,
)
from paravent.policies.eponyms import is_eponymous_name, may_be_eponym
from paravent.policies.titles import TITLES

_CAPITALISED = r"[A-Z][A-Za-z]{1,30}+(?:['-]{1,2}[A-Za-z]{1,30}+){0,3}+"
_COMPOUND = re.compile(r"[a-z-]{1,40}")
_LEADS_TO_NAME = re.compile(
    r"(?:\A|[^a-z0-9 ]|  |\d\d |\b(?:par|de|et|avec|a|pour|selon|ide|interne|patiente?|by|and) ) ?\Z"
)
_WORDS_BEFORE = re.compile(
    rf"(?<![A-Za-z0-9'-])(?:(?:{_CAPITALISED}|de|du|le|van|da|el|ben)"
    rf"[ \x1f]{{1,2}}){{0,3}}{_CAPITALISED}(?=[ ,(\x1f-]{{1,12}}\Z)"
)
_OWNED = re.compile(
    r"\b(?:(?:s[ao]n?|m[ao]n?|leur|votre) (?:petite?[ -]|beau[ -]|belle[ -])?[a-z]{3,10}|prenom) \Z"
)
_SMALL_SURNAME = re.compile(
    r"\b(?:de|patiente?|concernant) (?P<word>[a-z]{3,25})(?<!ir)(?<!re)(?<![^i]er) \Z"
)
_OPENS_LINE = re.compile(r"(?<![^\n])([a-z]{5,25}) \Z")
# A sex at the end of a field or a line, or the last letter of "I.R.M.".
_NO_TITLE = re.compile(r"(?:[A-Z]\.M\.|[|^;:=] ?M ?\n|(?i:sexe)\W{1,4}M\.?)\s{0,30}\Z")
_SIDES = phrases("fenetre, droite, gauche, double, simple, matin, soir")
_NOT_INITIALS = phrases(
    "moi, lui, eux, sms, fax, irm, tdm, pcr, ecg, ide, non, oui, sp, mt, as, mar, ett, eto, tep"
)


def read_after_long_title(page: Page, start: int, end: int) -> Extent | None:
    """Reads the name after a title in full, and refuses the verb of "Le docteur examine"."""
    word = _COMPOUND.match(page.folded, start)
    careless = not re.search(r"[DMP][a-z]{4,12} \Z", page.cased[max(0, start - 14) : start])
    small = word is not None and (
        is_given(word[0]) or (careless and not word[0].endswith(("e", "a", "it", "ent", "nd", "et")))
    )
    return name(page, start, end, small=small)


def read_after_short_title(page: Page, start: int, end: int) -> Extent | None:
    """Asks for the usual spelling of the title, since "M." is also a metre and "PR" an interval."""
    lead = page.cased[max(0, start - 40) : start]
    title = re.search(
        r"(?<![A-Za-z/'-])(?<!\d )(?<!\d)(?:M|MM(?=\.)|Me|Ms|Prs?|PR|m(?=\.)|pr)\.?\s{0,30}\Z", lead
    )
    if not title or (not title[0][-1:].isspace() and not title[0].endswith(".")):
        return None
    if _NO_TITLE.search(lead):
        return None
    return (
        name(page, start, end, small=title[0][:2] in ("Pr", "M.", "m."))
        if not re.search(r"(?:espace|intervalle|segment|une|sa|de) PR", lead)
        else None
    )


def read_after_relative(page: Page, start: int, end: int) -> Extent | None:
    extent = name(page, start, end)
    if not extent or re.search(r"mere.enfant \Z", page.before(start)):  # A kind of hospital.
        return None
    words = re.findall(r"[A-Za-z-]+", page.cased[slice(*extent)])
    if any(is_given(word.lower()) for word in words):
        return extent
    # Alone, an acronym or a disease is more likely than a name: "patient BPCO", "mère Alzheimer".
    ambiguous = is_eponymous_name(words[0].lower()) or is_everyday(words[0].lower()) or words[0].isupper()
    return None if words[0].islower() or (ambiguous and len(words) == 1) else extent


def read_given_after_relative(page: Page, start: int, _: int) -> Extent | None:
    """Reads a given name in lower case if the relative has an owner: "sa fille rose", not "bébé rose"."""
    word = _COMPOUND.match(page.folded, start)
    named = word and is_given(word[0]) and not is_common(word[0]) and not word[0].startswith("aime")
    return word.span() if word and named and _OWNED.search(page.before(start)) else None


def read_called(page: Page, start: int, end: int) -> Extent | None:
    """Accepts a plain word with a capital, since one calls a person: "prévenir Boulanger"."""
    extent = name(page, start, end)
    written = page.folded[slice(*extent)] if extent else ""
    return extent if written in ORDINARY and written not in FIELD_HEADS else None


def _small_surname_before(page: Page, position: int) -> int:
    """Returns the start of a name written surname first, in lower case: "entrée de lecoq henri"."""
    found = _SMALL_SURNAME.search(page.cased, max(0, position - 50), position)
    if not found or is_common(found["word"]) or found["word"] in TITLES or found["word"] in FIELD_HEADS:
        return position
    return found.start("word")


def _surname_before(page: Page, position: int) -> int:
    """Returns the start of the capitalised words that end at `position`, common words aside."""
    found = _WORDS_BEFORE.search(page.cased, max(0, position - 90), position)
    if not found:
        return position
    start = position
    for word in reversed([*re.finditer(r"[^\s]+", found[0])]):
        folded = word[0].lower()
        particle = folded in PARTICLES and word[0][0].isupper() and start < position
        if folded in TITLES or (is_common(folded) and not particle) or word[0].islower():
            break
        start = found.start() + word.start()
    return start


def read_around_given(page: Page, start: int, end: int) -> Extent | None:
    word = _COMPOUND.match(page.folded, start)[0]  # type: ignore[index]
    if re.search(r"(?:\bsainte?|\bste?)[ -]\Z|[a-z][-@.]\Z", page.before(start, 8)):
        return None
    if is_drug(word) and not unannounced_name(page, start, end):
        return None
    if page.cased[start].islower():
        extent = None if is_everyday(word) or len(word) < 4 else name(page, start, end, small=True)
        if not extent or may_be_eponym(page.folded, *extent):
            return None
        return _small_surname_before(page, start) if extent[1] == end else start, extent[1]
    first = _surname_before(page, start)
    surname = page.cased[first:start].strip()
    # At the head of a sentence any word has a capital, so only a line of fields says it is a surname.
    fields = re.match(r" ?(?:[|,(\n-]|\d|nee? |\Z)", page.folded[end : end + 5]) and not is_everyday(
        surname.lower()
    )
    opens_sentence = page.starts_sentence(first) and not surname.isupper() and not fields
    if surname.endswith(("(", "-")) or (surname.endswith(",") and not surname.isupper()) or opens_sentence:
        first = start
    extent = name(page, start, end)
    if not extent or may_be_eponym(page.folded, start, end) or may_be_eponym(page.folded, *extent):
        return None
    if first == start and extent[1] == end:
        if is_eponymous_name(word) and page.before(start, 4).endswith((" un ", "'un ")):
            return None  # "porteur d'un Gilbert"
        ambiguous = is_everyday(word) or (page.cased[start:end].isupper() and len(word) < 5)
        inside_sentence = not page.starts_sentence(start) and page.cased[start:end].istitle()
        if ambiguous and not (inside_sentence and re.match(r"[,.)]| [a-z]", page.cased[end : end + 2])):
            return None
    return first, extent[1]


def read_uncommon(page: Page, start: int, end: int) -> Extent | None:
    word = page.folded[start:end]
    return None if is_common(word) or word in FIELD_HEADS or word in _SIDES else (start, end)


def read_before_room(page: Page, start: int, _: int) -> Extent | None:
    """Reads a word that opens its line and is no verb or catheter: not "installé ch 5", "Foley ch 16"."""
    word = _OPENS_LINE.search(page.folded, max(0, start - 30), start)
    if not word or word[1].endswith(("e", "er", "ir")):
        return None
    return None if is_eponymous_name(word[1]) or is_everyday(word[1]) else word.span(1)


def read_login(page: Page, start: int, end: int) -> Extent | None:
    return None if is_everyday(page.folded[start:end]) else (start, end)


def read_initials(page: Page, start: int, end: int) -> Extent | None:
    return None if page.folded[start:end] in _NOT_INITIALS else (start, end)


def read_before_cue(page: Page, start: int, _: int) -> Extent | None:
    first = _surname_before(page, start)
    written = page.cased[first:start].rstrip(" ,(-\x1f")
    return (first, first + len(written)) if " " in written else None


def read_before_age(page: Page, start: int, end: int) -> Extent | None:
    return read_before_cue(page, start + 2, end)


def read_after_initial(page: Page, start: int, end: int) -> Extent | None:
    """Reads the name after an initial, unless the letter ends a sentence: "hépatite B. Guérie"."""
    led = _LEADS_TO_NAME.search(page.before(start, 16))
    extent = unannounced_name(page, start + 3 * page.cased.startswith("M. ", start), end) if led else None
    last = page.folded[slice(*extent)].replace(".", " ").split()[-1] if extent else ""
    return extent if len(last) > 2 and not (is_everyday(last) and page.starts_sentence(start)) else None


def read_spaced_letters(page: Page, start: int, end: int) -> Extent | None:
    word = page.folded[start:end].replace(" ", "")
    flags = len(set(word)) < 4 or not set(word) & set("aeiouy")
    return None if flags or is_common(word) or word in "abcdefghijklmnop" else (start, end)
