"""Reads where an address or a town starts and ends."""

import re

from paravent.detect.measures import is_measure
from paravent.detect.names import proper_noun, town, words_from
from paravent.detect.page import Page
from paravent.detect.phrases import phrases
from paravent.detect.pieces import NOTE_MARK, NUMBER_WORD
from paravent.detect.rule import Extent
from paravent.detect.vocabulary import is_common, is_everyday, is_given
from paravent.policies.eponyms import may_be_eponym
from paravent.policies.words import word_list

# These are also plain words, so they need a house number or a capital.
AMBIGUOUS_STREETS = phrases(
    "av, ave, r, imp, all, ch, che, chem, rte, pl, res, place, "
    "chemin, route, cours, passage, voie, cite, villa, residence, "
    "clos, domaine, montee, traverse, promenade, mail, sente, "
    "cour, quartier, mas, zac, za, zi, parc, port, cote, lot"
)
_NAMED_WITHOUT_NUMBER = phrases(
    "res, place, chemin, route, cite, residence, villa, quartier, zac, zi, za, clos, mas"
)
_ALSO_WORDS = phrases(
    "grasse, liege, valence, saintes, tulle, mali, la reunion, moulins, chine, "
    "macedoine, panama, oman, usa, hollande, colombes"
)
_HOUSE = re.compile(
    r"(?:(?<![a-z0-9])|(?<=[a-z]{4})(?=\d))(?<!\d[/.:])(?:n ?° ?)?(?:\d{1,4}(?: ?[/-] ?\d{1,4})?|"
    rf"(?:{NUMBER_WORD}[ -](?:et[ -])?){{0,4}}(?!une?\b){NUMBER_WORD})"
    r"(?: ?(?:bis|ter|quater|[a-d]))?[\s,]{0,3}\Z"
)
_STREET_WORD = re.compile(
    r"(?P<gap>\.? {0,2}\n? {0,2})(?P<word>[dDlL]'|[A-Z]\.|\d{1,4}(?:er|"
    r"e|eme)?(?![\d/])|[A-Za-z]{1,30}+(?:['-]\n?[A-Za-z0-9]{1,30}+){0,4}+)"
)
_LINKS = frozenset(phrases("de, du, des, d', la, le, les, l', aux, au, et, sur"))
_NEVER_IN_STREET = frozenset(
    phrases(
        "a, dans, depuis, avec, pour, chez, est, ou, qui, que, en, par, tel, telephone, fax, mail, email, "
        "courriel, ne, nee, il, elle, je, nous, cedex, bp, cs, ipp, nir, service, code, ville, adresse, "
        "date, son, sa, ses, un, une, puis, mais"
    )
)
POSTCODE = r"(?:(?:0[1-9]|[1-8]\d|9[0-8]|2[abAB]) ?\d{3}|\d \d \d \d \d)"
_POSTCODE_AHEAD = re.compile(rf"[\s,-]{{1,6}}{POSTCODE}\s")
# In Belgium and Switzerland the number comes last.
_NUMBER_LAST = re.compile(r",? \d{1,4}[a-z]?(?=[,\n -]{1,3}(?:[a-z]{1,2}-)?\d{4} )")
_GOES_OR_WORKS = re.compile(
    r"\b(?:rentr|retourn|part|all|rest|viv|habit|travaill|transfer|"
    r"hospitalis|oper|suivi|exerc|demenag|arriv)"
    r"(?:e{0,2}s?|i[res]?|ies|[ae]nte?|ai[st]|[ei]ra|e[rz]|re|ons) a \Z"
    r"|[a-z]{2}(?:cien|cienne|iste|eur|euse|rice|ier|iere|otaire|logue|ecin|traitant)(?<!rieur) a \Z"
)
_TO_TOWN = re.compile(rf"{NOTE_MARK}[ ,\n\x1f-]{{0,4}}")


def read_street(page: Page, start: int, end: int) -> Extent | None:
    """Reads the house number and the street's name around `start:end`, which is the kind of street."""
    kind = page.folded[start:end]
    house = _HOUSE.search(page.folded, max(0, start - 50), start)
    stop, capital = _street_name(page, end)
    if stop == end and not (house and kind.startswith("grand")):
        return None
    if not _POSTCODE_AHEAD.match(page.folded, stop) and not _is_street(
        page, start, end, bool(house), capital
    ):
        return None
    if house:
        return house.start(), stop
    number = _NUMBER_LAST.match(page.folded, stop)
    return start, number.end() if number else stop


def _is_street(page: Page, start: int, end: int, numbered: bool, capital: bool) -> bool:
    kind, before = page.folded[start:end], page.before(start)
    if kind not in AMBIGUOUS_STREETS:
        plain_word = re.search(r"\b(?:la|une|l'|le|en) ?\Z", before)
        return numbered or capital or (kind in ("rue", "avenue", "boulevard") and not plain_word)
    if numbered and kind in _NAMED_WITHOUT_NUMBER and page.folded.startswith((" de ", " des ", " du "), end):
        return True
    if not capital:
        return numbered and kind in ("chemin", "route", "place", "av", "rte")
    if not proper_noun(page, end + (page.folded[end] == "."), end):
        return False
    if numbered:
        return len(kind) > 1
    return kind in _NAMED_WITHOUT_NUMBER and not re.search(r"\b(?:en|au|sur|par|mise?|a la|de)\s\Z", before)


def _street_name(page: Page, position: int) -> tuple[int, bool]:
    """Returns where the name ends, and whether it has a capital."""
    end, capital, count = position, False, 0
    for _ in range(9):
        if not (match := _STREET_WORD.match(page.cased, position)):
            break
        written, word, wrapped = match["word"], match["word"].lower(), "\n" in match["gap"]
        complete = count and position == end
        if (
            word in _NEVER_IN_STREET
            or (count and "." in match["gap"])
            or (
                wrapped
                and complete
                and word not in _LINKS
                and not _POSTCODE_AHEAD.match(page.folded, match.end())
            )
        ):
            break
        if word in _LINKS:
            if (
                complete
                and word in ("et", "le", "au")
                and not _POSTCODE_AHEAD.search(page.folded, position, position + 30)
            ):
                break
        elif word[0].isdigit():
            # "rue du 8 Mai 1945"
            if complete and not re.search(r"\d \w{3,9}\Z", page.before(position, 12)):
                break
            end, count = match.end(), count + 1
        elif (
            (capital and written.islower())
            or (complete and is_common(word) and not re.search(r"\d\Z", page.before(position, 1)))
            or (count > 2 and written.islower())
        ):
            break
        else:
            end, capital, count = match.end(), capital or written[0].isupper(), count + 1
        position = match.end()
    return end, capital


def read_postcode(page: Page, start: int, end: int) -> Extent | None:
    if is_measure(page, start, end) or re.search(
        r"\b(?:bp|cs|tsa|poste|n ?°|bip)[ .:]{0,3}\Z", page.before(start, 10)
    ):
        return None
    return (start, end) if _town_after_postcode(page, end) else None


def _town_after_postcode(page: Page, position: int) -> Extent | None:
    gap = _TO_TOWN.match(page.folded, position)
    position = gap.end() if gap else position
    if extent := town(page, position, position):
        cedex = re.match(r" cedex(?: \d\d?\b)?", page.folded[extent[1] : extent[1] + 10])
        return extent[0], extent[1] + (cedex.end() if cedex else 0)
    word = next(words_from(page, position), None)
    if not word or is_everyday(word.folded) or len(word.folded) < 3:
        return None
    after_street = re.search(
        r"\b(?:rue|avenue|av|bd|boulevard|chemin|allee|impasse|place|route|quai)\b", page.before(position, 60)
    )
    return (word.start, word.end) if after_street or word.folded in word_list("places") else None


def read_town_of_postcode(page: Page, start: int, end: int) -> Extent | None:
    return _town_after_postcode(page, end) if read_postcode(page, start, end) else None


def read_listed_place(page: Page, start: int, end: int) -> Extent | None:
    word, led = (
        page.folded[start:end],
        re.search(r"\b(?:a|de|d|en|au|sur|vers|in|from|habite|habitant)[\s']\Z", page.before(start, 10)),
    )
    if may_be_eponym(page.folded, start, end) or (
        page.folded[end : end + 1] == "-" and page.folded[end + 1 : end + 2].isalpha()
    ):
        return None
    graded = re.match(
        r" (?:[A-D]\d?|0-I{1,2}[a-cps]?)(?![A-Za-z0-9' ]| [A-Z]{2}| [a-z])| [A-D]\d [A-Z]\d",
        page.cased[end : end + 8],
    )
    if graded or re.fullmatch("[a-z]-", page.before(start, 2)):
        return None
    ambiguous = is_everyday(word) or word in _ALSO_WORDS
    capital = not page.cased[start:end].islower()
    if not ((led and capital) if ambiguous else (led or capital)) or (
        word == "la reunion" and page.cased[start + 3] != "R"
    ):
        return None
    district = re.match(
        r" (?:\d\d?(?:e|er|eme)\b(?: arrondissement)?|cedex(?: \d\d?\b)?)", page.folded[end : end + 24]
    )
    return start, end + (district.end() if district else 0)


def read_dateline(page: Page, start: int, _: int) -> Extent | None:
    """Reads the town of "Auray, le 3 mars" at the head of a letter."""
    line = re.search(
        r"(?:\A|\n|  |\t)(?:A )?(?P<town>[A-Z][A-Za-z' -]{2,40}), ?\Z", page.cased[max(0, start - 48) : start]
    )
    extent = line and town(page, max(0, start - 48) + line.start("town"), 0)
    return extent if extent and extent[1] >= start - 2 else None


def read_after_at(page: Page, start: int, end: int) -> Extent | None:
    extent = town(page, start, end) if _GOES_OR_WORKS.search(page.before(start)) else None
    return None if not extent or is_given(page.folded[slice(*extent)]) else extent


def read_compound(page: Page, start: int, end: int) -> Extent | None:
    head = re.search(r"(?:[A-Z][a-z]{1,20}-){0,2}[A-Z][a-z]{1,20}\Z", page.cased[max(0, start - 60) : start])
    return (start - len(head[0]), end) if head and not is_common(head[0].lower()) else None


def read_bracketed(page: Page, start: int, end: int) -> Extent | None:
    return None if is_measure(page, start - 1, end) else (start, end)
