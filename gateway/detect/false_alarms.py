"""Drops a model's false alarms: the medicine and the plain words that it took for identifiers."""

import re
from collections.abc import Iterable, Iterator

from paravent.dates import MONTHS, NUMBER_WORDS
from paravent.detect.clinical_words import is_clinical
from paravent.detect.initials import is_short_form
from paravent.detect.measures import is_code, is_in_table, is_measure, is_normal_range, is_unit
from paravent.detect.page import Page
from paravent.detect.patterns.people import ROLE_LABELS
from paravent.detect.patterns.places import STREETS
from paravent.detect.phrases import any_of, phrases
from paravent.detect.readers.places import AMBIGUOUS_STREETS
from paravent.detect.span import Span
from paravent.detect.vocabulary import PARTICLES, is_common, is_drug, is_everyday, is_given
from paravent.policies.eponyms import may_be_eponym
from paravent.policies.titles import TITLES, USUAL, any_title

_NAMES = {"PERSON", "LOCATION", "HOSPITAL", "ORGANIZATION"}
_NUMBERS = {"PHONE", "FR_NIR", "OTHER_ID", "POSTCODE"}
_WORD = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_ROLES = {label for label in ROLE_LABELS if is_common(label)}
_TITLED = re.compile(rf"\b(?:{any_title(USUAL)}|(?:pre)?nom ?:)\.?\s\Z")
_DOSED = re.compile(r"[®™]| (?:lp )?\d{1,4}(?:[.,]\d{1,2})? ?(?:mg|μg|mcg|ui|cp)(?![a-z])")
_PER = re.compile(r"\d ?(?:[mk]?ui?|[mμnp]?(?:g|mol))/\Z")
_EXTENSIONS = frozenset(
    phrases("eml, msg, odt, ods, rtf, txt, csv, xml, json, html, hl7, docx, xls, xlsx, pdf, png, jpg, tif")
)
_CODE_HEAD = re.compile(r"\b(?:[A-Z0-9]{1,8}-){1,4}\Z")
_CODE_TAIL = re.compile(r"(?:-[A-Z0-9]{1,8}\b){1,4}")
_BEFORE_DAY = re.compile(
    r"(?<!appeler )(?<!appelez )(?<!appele )(?<!composer )(?<!faire )\b(?:le|du|au|les)\s\Z"
)
_LAST_LINK = re.compile(r"(?<=\w)(?: (?:et|de|du|des|d|la|le|les|l|en|au|a)){1,3}\Z")
_STREET = re.compile(rf"\d|\b(?:{any_of({*STREETS, *AMBIGUOUS_STREETS})})\b")
_LETTERS = re.compile(r"[A-Za-z]+")
_PRONOUN = re.compile(r"\b(?:il|elle|ils|elles|je|ne) \Z")
# "Martin la recevra". No mere ending will do: it is also that of "Sofia la ferreira".
_WILL_DO = re.compile(
    r"[A-Z]\S+ (?:le|la|les) (?:re?)?(?:verra|cevra|prendra|suivra|convoquera|contactera|appellera|operera)"
)
_RANGE = re.compile(r"\d{1,3} ?- ?\d{1,3}")
_AFTER_UNIT = re.compile(r"(?:/[mμd]?l|%|\b(?:fl|pg|n|normes?|vn))[\s(:|]{1,12}\Z")
_OUT_OF_TEN = re.compile(r"(?:\d|10)/10")
_ACUITY = re.compile(r"\d\d?/10f?,? (?:P ?\d|Parinaud|O[DG])")
_SIDED = re.compile(r"[a-z-]{3,30} [DG]")
_TRIAL = re.compile(r"\b(?:essais?|etudes?|registre|cohorte|trial|study) \Z")
_MIXED_CASE = re.compile(r"[a-z][A-Z]{3,4}|[a-z]{5,12}[A-Z]")  # "sPESI", "monarchE".
_LIKELY, _SURE, _VERY_SURE = 0.6, 0.75, 0.97


def without_medicine(spans: Iterable[Span], page: Page) -> Iterator[Span]:
    for span in spans:
        if span.entity == "PERSON":
            lines = [line for line in _lines(span, page) if not _is_plain_name(line, page)]
            yield from [span._replace(start=lines[0].start, end=lines[-1].end)] if lines else ()
        elif not _is_plain(span := _without_last_link(span, page), page):
            yield _whole_code(span, page) if span.entity == "OTHER_ID" else span


def _without_last_link(span: Span, page: Page) -> Span:
    named = span.entity in _NAMES or span.entity == "ADDRESS"
    link = _LAST_LINK.search(page.cased, span.start, span.end) if named else None
    return span._replace(end=link.start()) if link else span


def _whole_code(span: Span, page: Page) -> Span:
    head = _CODE_HEAD.search(page.cased, max(0, span.start - 40), span.start)
    tail = _CODE_TAIL.match(page.cased, span.end)
    return span._replace(start=head.start() if head else span.start, end=tail.end() if tail else span.end)


def _lines(span: Span, page: Page) -> Iterator[Span]:
    """Yields each line of a name, less a title before it and a drug or a plain word after it."""
    for line in re.finditer(r"[^\n]+", page.folded[span.start : span.end]):
        words = list(_WORD.finditer(page.folded, span.start + line.start(), span.start + line.end()))
        while words and words[0][0] in TITLES and (words[0][0] != "m" or _is_title_m(page, words)):
            words.pop(0)
        while len(words) > 1 and words[0][0] in _ROLES:
            words.pop(0)
        if words and words[-1][0] in _EXTENSIONS and page.before(words[-1].start(), 1) == ".":
            words.pop()
        if len(words) > 2 and _WILL_DO.fullmatch(page.cased, words[-3].start(), words[-1].end()):
            del words[-2:]
        while len(words) > 1 and (is_drug(words[-1][0]) or _is_plain_word(page, words[-1])):
            words.pop()
        if words:
            yield span._replace(start=words[0].start(), end=words[-1].end())


def _is_title_m(page: Page, words: list[re.Match[str]]) -> bool:
    """Tells the title "M." from the initial, which follows another title or stands in a list of initials."""
    before = page.cased[max(0, words[0].start() - 30) : words[0].start()]
    return not (_TITLED.search(before.lower()) or re.search(r"\b[A-LN-Z]\. ?[A-Z]", before))


def _is_plain_word(page: Page, word: re.Match[str]) -> bool:
    return page.cased[slice(*word.span())].islower() and is_common(word[0])


def _is_plain(span: Span, page: Page) -> bool:
    written = page.folded[span.start : span.end]
    if span.entity in _NAMES:
        return _is_plain_name(span, page)
    if span.entity in _NUMBERS:
        size = len(re.findall(r"\d", written)) + 2 * sum(
            word in NUMBER_WORDS for word in re.findall("[a-z]+", written)
        )
        return size < (3 if re.search("[a-z]", written) else 4) or _is_reading(span, page)
    if span.entity in ("DATE", "BIRTH_DATE"):
        return not _has_date_shape(span, page) or _is_reading(span, page)
    if span.entity == "AGE":
        old = re.search(
            r"\b(?:9\d|1[01]\d)(?!\d)|vingts?.(?:dix|onze|douze|"
            r"treize|quatorze|quinze|seize)|cent|nona|ninet|hundred",
            written,
        )
        return not old or is_measure(page, span.start, span.end)
    if span.entity == "ADDRESS":
        lone = len(_WORD.findall(written)) < 2 and not page.cased[span.start].isupper()
        phrase = page.cased[span.start].islower() and not _STREET.search(written)
        return ((lone or phrase) and span.score < _VERY_SURE) or is_measure(page, span.start, span.end)
    if span.entity == "PROFESSION" and written.isalpha() and span.score < _LIKELY:
        return True  # The rules know the usual trades.
    return len(written) < 2 or (span.entity in ("EMAIL", "URL") and written.isalpha())


def _is_reading(span: Span, page: Page) -> bool:
    return (
        is_measure(page, span.start, span.end)
        or is_code(page, span.start)
        or is_in_table(page, span.start, span.end)
        or is_normal_range(page, span.start, span.end)
    )


def _has_date_shape(span: Span, page: Page) -> bool:
    """Refuses a year alone: that is left to the rules, which know the years that date a guideline."""
    written = page.folded[span.start : span.end]
    if re.match(r"[/.,]\d", page.folded[span.end : span.end + 2]) or re.search(
        r"\d[/.,]\Z", page.before(span.start, 2)
    ):
        return len(written) > 5
    if written.isdigit():
        return len(written) > 5 or (
            len(written) < 3 and int(written) < 32 and bool(_BEFORE_DAY.search(page.before(span.start)))
        )
    if re.fullmatch(
        r"[a-z ]{0,20}(?:\d\d?[.,]\d|\d\d?/0)|[1-3]/[2-5]|(?:1[3-9]|[2-9]\d)/(?:1[3-9]|[2-9]\d)", written
    ):
        return False
    before = page.before(span.start)
    if _RANGE.fullmatch(written) and (" - " in written or _AFTER_UNIT.search(before)):
        return False
    if _ACUITY.match(page.cased, span.start):
        return False
    if _OUT_OF_TEN.fullmatch(written):
        return bool(_BEFORE_DAY.search(before)) or before[-1:] in "\n"
    words = re.findall(r"[a-z]+", written)
    if re.fullmatch(r"\d\d? [a-z]+", written) and span.score < _VERY_SURE:
        return words[0][:3] in {month[:3] for month in MONTHS}
    return (
        bool(re.search(r"\d", written))
        or len(words) > 1
        or (written in MONTHS and written not in ("oct", "sep", "sept", "dec", "may"))
    )


def _is_plain_name(span: Span, page: Page) -> bool:
    written, before = page.cased[span.start : span.end], page.before(span.start, 16)
    words = [word for word in _WORD.findall(written.lower()) if word not in PARTICLES]
    if _TITLED.search(before) and (written[0].isupper() or not any(map(is_common, words))):
        return False
    if not words:
        return span.score < _SURE or written.islower()
    if may_be_eponym(page.folded, span.start, span.end):
        return True
    if len(words) == 1 and (is_drug(words[0]) or _DOSED.match(page.raw, span.end)):
        return True
    if _is_shorthand(span, page):
        return True
    if is_clinical(written) or (len(written) < 4 and _PER.search(before)):
        return True
    if _is_made_of_plain_words(span, page, words):
        return True
    if len(written) == 1 and page.folded.startswith("'", span.end):
        return True
    # Initials have no spelling to go by, so they score lower than a name does.
    least = _LIKELY if written.isupper() and len(written) < 4 else _SURE
    return span.score < least and not any(map(is_given, words))


def _is_shorthand(span: Span, page: Page) -> bool:
    """Recognises a short form, a unit, a side, a lone letter, a score in mixed case or a trial's name."""
    written, before = page.cased[span.start : span.end], page.before(span.start, 16)
    if written in _EXTENSIONS and before.endswith("."):
        return True
    if len(written) == 1:
        return written.islower() or page.folded.startswith((" :", ":"), span.end)
    if written.islower() and _PRONOUN.search(before):
        return True
    if _SIDED.fullmatch(written) or (written.isupper() and _TRIAL.search(before)):
        return True
    glued = before[-1:].isalpha(), page.cased[span.end : span.end + 1].isalpha()
    if _MIXED_CASE.fullmatch(page.cased, span.start - glued[0], span.end + glued[1]):
        return True
    return all(
        is_short_form(page, *word.span()) or is_unit(page, *word.span())
        for word in _LETTERS.finditer(page.cased, span.start, span.end)
    ) and bool(_LETTERS.search(written))


def _is_made_of_plain_words(span: Span, page: Page, words: list[str]) -> bool:
    """Takes a capital for the mark of a name only inside a sentence, and not among other capitals."""
    written = page.cased[span.start : span.end]
    marked = written.split()[-1].istitle() and (" " in written or not page.starts_sentence(span.start))
    initials = written.isupper() and len(written) < 4
    if len(written) == 1 or ((marked or initials) and span.score >= _VERY_SURE):
        return False
    if written.islower() and span.score < _VERY_SURE:
        return all(map(is_everyday, words))
    return all(is_common(word, by_ending=not marked) or word.isdigit() for word in words)
