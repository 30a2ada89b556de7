"""Street addresses, postcodes, towns and countries."""

import re

from paravent.detect.measures import has_unit, is_measure
from paravent.detect.names import proper_noun, town, words_from
from paravent.detect.page import Page
from paravent.detect.patterns.pieces import NUMBER_END, NUMBER_START, NUMBER_WORD, TO_FIELD, TO_VALUE
from paravent.detect.rule import GUESSED, LABELLED, Extent, Rule, combined, phrases
from paravent.detect.vocabulary import is_common, is_everyday, is_given
from paravent.policies.eponyms import may_be_eponym
from paravent.policies.words import word_list

_STREETS = phrases(
    "rue, avenue, boulevard, bd, bld, blvd, bvd, boul, impasse, allee, allees, quai, ruelle, faubourg, fbg, square, "
    "lieu dit, lotissement, hameau, esplanade, rond point, venelle, chaussee, parvis, sentier, grand rue, grande rue"
)
# These are also plain words, so they need a house number or a capital.
_AMBIGUOUS_STREETS = phrases(
    "av, ave, r, imp, all, ch, che, chem, rte, pl, res, place, chemin, route, cours, passage, voie, cite, villa, residence, "
    "clos, domaine, montee, traverse, promenade, mail, sente, cour, quartier, mas, zac, za, zi, parc, port, cote, lot"
)
_NAMED_WITHOUT_NUMBER = {
    "res",
    "place",
    "chemin",
    "route",
    "cite",
    "residence",
    "villa",
    "quartier",
    "zac",
    "zi",
    "za",
    "clos",
    "mas",
}
_HOUSE = re.compile(
    rf"(?:(?<![a-z0-9])|(?<=[a-z]{{4}})(?=\d))(?<!\d[/.:])(?:n ?° ?)?(?:\d{{1,4}}(?: ?[/-] ?\d{{1,4}})?|(?:{NUMBER_WORD}[ -](?:et[ -])?){{0,4}}(?!une?\b){NUMBER_WORD})"
    r"(?: ?(?:bis|ter|quater|[a-d]))?[\s,]{0,3}\Z"
)
_STREET_WORD = re.compile(
    r"(?P<gap>\.? {0,2}\n? {0,2})(?P<word>[dDlL]'|[A-Z]\.|\d{1,4}(?:er|e|eme)?(?![\d/])|[A-Za-z]{1,30}+(?:['-]\n?[A-Za-z0-9]{1,30}+){0,4}+)"
)
_LINKS = frozenset(phrases("de, du, des, d', la, le, les, l', aux, au, et, sur"))
_NEVER_IN_STREET = frozenset(
    phrases(
        "a, dans, depuis, avec, pour, chez, est, ou, qui, que, en, par, tel, telephone, fax, mail, email, "
        "courriel, ne, nee, il, elle, je, nous, cedex, bp, cs, ipp, nir, service, code, ville, adresse, "
        "date, son, sa, ses, un, une, puis, mais"
    )
)
_POSTCODE = r"(?:(?:0[1-9]|[1-8]\d|9[0-8]|2[abAB]) ?\d{3}|\d \d \d \d \d)"
_POSTCODE_AHEAD = re.compile(rf"[\s,-]{{1,6}}{_POSTCODE}\s")
_LIVES_IN = (
    *combined(
        "habite, habitant, habitent, vit, vivant, vivent, vit seul, vit seule, reside, residant, domicilie, domiciliee, "
        "demeurant, demeure, ne, nee, ne e, installe, installee, demenage, demenagement, sejourne, sejour, voyage, "
        "vacances, fait, situe, situee, sis, sise, scolarise, scolarisee, travaille, retour, decede, decedee, maison",
        "a, au, aux, en, pres de",
    ),
    *combined(
        "originaire, natif, native, commune, ville, village, region, departement, environs, provenance, retour",
        "de, d, du, des",
    ),
    *phrases(
        "habite, habitant, demeurant, lives in, living in, born in, resident of, resides in, residing in"
    ),
)
_GOES_OR_WORKS = re.compile(
    r"\b(?:rentr|retourn|part|all|rest|viv|habit|travaill|transfer|hospitalis|oper|suivi|exerc|demenag|arriv)[a-z]{0,5} a \Z"
    r"|[a-z]{2}(?:cien|cienne|iste|eur|euse|rice|ier|iere|otaire|logue|ecin|traitant)(?<!rieur) a \Z"
)
TOWN_LABELS = phrases(
    "ville, commune, localite, lieu de naissance, commune de naissance, ville de naissance, pays de naissance, city, town, birthplace"
)
ADDRESS_LABELS = phrases(
    "adresse, adresse postale, domicile, address, street, adresse du patient, adresse personnelle"
)
POSTCODE_LABELS = phrases("code postal, cp, postal code, postcode, zip, zip code")
NOT_CUES = phrases(
    "voie orale, voie veineuse, voie d abord, adresse ip, adresse mail, adresse e mail, bd gauche"
)


def _street(page: Page, start: int, end: int) -> Extent | None:
    kind = page.folded[start:end]
    house = _HOUSE.search(page.folded, max(0, start - 50), start)
    stop, capital = _street_name(page, end)
    posted = bool(_POSTCODE_AHEAD.match(page.folded, stop))
    if stop == end and not (house and kind.startswith("grand")):
        return None
    if kind in _NAMED_WITHOUT_NUMBER and house and re.match(" (?:des?|du) ", page.folded[end : end + 5]):
        return house.start(), stop
    if kind in _AMBIGUOUS_STREETS:
        plain_word = re.search(r"\b(?:en|au|sur|par|mise?|a la|de)\s\Z", page.before(start)) and not house
        numbered = house and (capital or kind in ("chemin", "route", "place", "av", "rte")) and len(kind) > 1
        named = (
            capital
            and kind in _NAMED_WITHOUT_NUMBER
            and not plain_word
            and proper_noun(page, end + (page.folded[end] == "."), end)
        )
        if not (
            posted
            or named
            or (numbered and (not capital or proper_noun(page, end + (page.folded[end] == "."), end)))
        ):
            return None
    elif not (
        house
        or capital
        or posted
        or (
            kind in ("rue", "avenue", "boulevard")
            and not re.search(r"\b(?:la|une|l'|le|en) ?\Z", page.before(start))
        )
    ):
        return None
    # In Belgium and Switzerland the number comes last.
    last = (
        None
        if house
        else re.match(
            r",? \d{1,4}[a-z]?(?=[,\n -]{1,3}(?:[a-z]{1,2}-)?\d{4} )", page.folded[stop : stop + 20]
        )
    )
    return house.start() if house else start, stop + (last.end() if last else 0)


def _street_name(page: Page, position: int) -> tuple[int, bool]:
    """Where the name ends, and whether it has a capital."""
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


def _postcode(page: Page, start: int, end: int) -> Extent | None:
    if is_measure(page, start, end) or re.search(
        r"\b(?:bp|cs|tsa|poste|n ?°|bip)[ .:]{0,3}\Z", page.before(start, 10)
    ):
        return None
    return (start, end) if _town_after_postcode(page, end) else None


def _town_after_postcode(page: Page, position: int) -> Extent | None:
    position += len(page.folded[position : position + 4]) - len(
        page.folded[position : position + 4].lstrip(" ,-\n\x1f")
    )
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


def _town_of_postcode(page: Page, start: int, end: int) -> Extent | None:
    return _town_after_postcode(page, end) if _postcode(page, start, end) else None


def _listed_place(page: Page, start: int, end: int) -> Extent | None:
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
    ambiguous = is_everyday(word) or word in (
        "grasse",
        "liege",
        "valence",
        "saintes",
        "tulle",
        "mali",
        "la reunion",
        "moulins",
        "chine",
        "colombes",
    )
    capital = not page.cased[start:end].islower()
    if not ((led and capital) if ambiguous else (led or capital)) or (
        word == "la reunion" and page.cased[start + 3] != "R"
    ):
        return None
    district = re.match(
        r" (?:\d\d?(?:e|er|eme)\b(?: arrondissement)?|cedex(?: \d\d?\b)?)", page.folded[end : end + 24]
    )
    return start, end + (district.end() if district else 0)


def _dateline(page: Page, start: int, _: int) -> Extent | None:
    """ "Auray, le 3 mars" at the head of a letter."""
    line = re.search(
        r"(?:\A|\n|  |\t)(?:A )?(?P<town>[A-Z][A-Za-z' -]{2,40}), ?\Z", page.cased[max(0, start - 48) : start]
    )
    extent = line and town(page, max(0, start - 48) + line.start("town"), 0)
    return extent if extent and extent[1] >= start - 2 else None


def _after_at(page: Page, start: int, end: int) -> Extent | None:
    extent = town(page, start, end) if _GOES_OR_WORKS.search(page.before(start)) else None
    return None if not extent or is_given(page.folded[slice(*extent)]) else extent


def _compound(page: Page, start: int, end: int) -> Extent | None:
    head = re.search(r"(?:[A-Z][a-z]{1,20}-){0,2}[A-Z][a-z]{1,20}\Z", page.cased[max(0, start - 60) : start])
    return (start - len(head[0]), end) if head and not is_common(head[0].lower()) else None


def _bracketed(page: Page, start: int, end: int) -> Extent | None:
    return None if is_measure(page, start - 1, end) else (start, end)


def _unless_measure(page: Page, start: int, end: int) -> Extent | None:
    return None if has_unit(page, end) else (start, end)


_DOOR = r"\.? ?(?:[nN] ?° ?|: ?)?(?:[A-Z]?\d{1,5}[A-Za-z]?|[A-Z])(?![A-Za-z0-9'])"

RULES = (
    Rule("ADDRESS", "", _STREETS + _AMBIGUOUS_STREETS, with_cue=True, read=_street),
    Rule(
        "ADDRESS",
        _DOOR,
        phrases(
            "studio, logement, appartement, appart, appt, apt, app, bat, batiment, escalier, bp, b p, boite postale, tsa, digicode"
        ),
        "cased",
        with_cue=True,
        read=_unless_measure,
    ),
    Rule("ADDRESS", r" ?\d{5}\b", ("cs",), with_cue=True),
    Rule(
        "ADDRESS",
        rf"{TO_FIELD}(?P<v>[a-z0-9][a-z0-9 ,.'-]{{3,80}}?)[\s,-]{{1,4}}{_POSTCODE}\s",
        ADDRESS_LABELS,
        score=GUESSED,
    ),
    Rule(
        "ADDRESS",
        r"(?=\d)(?<![A-Za-z0-9])\d{1,5}[A-Z]? (?:[A-Z][a-z]{0,20}\.? |\d{1,3}(?:st|nd|rd|th) ){1,3}"
        r"(?:Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Boulevard|Blvd|Way|Court|Close|Terrace|Place|Square|Crescent|Gardens)\b",
        view="cased",
    ),
    Rule(
        "POSTCODE",
        rf"(?=\d){NUMBER_START}(?<!\d )(?<![a-eg-z]-){_POSTCODE}{NUMBER_END}(?=[\s,-]{{1,3}}[a-z])",
        read=_postcode,
    ),
    Rule(
        "LOCATION",
        rf"(?=\d){NUMBER_START}(?<!\d )(?<![a-eg-z]-){_POSTCODE}{NUMBER_END}(?=[\s,-]{{1,3}}[a-z])",
        read=_town_of_postcode,
    ),
    Rule(
        "POSTCODE",
        r"\((?<=[a-z] \()(?P<v>(?:0[1-9]|[1-8]\d|9[0-8])\d\d[05])\)",
        score=GUESSED,
        read=_bracketed,
    ),
    Rule(
        "POSTCODE",
        rf"{TO_VALUE}(?P<v>{_POSTCODE}){NUMBER_END}",
        POSTCODE_LABELS,
        score=LABELLED,
        read=_unless_measure,
    ),
    Rule(
        "POSTCODE",
        r"[A-Z](?<![A-Za-z0-9].)[A-Z]?\d[A-Z0-9]? \d[ABD-HJLNP-UW-Z]{2}\b",
        view="cased",
        score=GUESSED,
    ),
    Rule("LOCATION", "", tuple(word_list("places")), score=0.7, with_cue=True, read=_listed_place),
    Rule("LOCATION", r"[\s']{1,3}(?P<v>)(?=[A-Z])", _LIVES_IN, "cased", read=town),
    Rule("LOCATION", rf"{TO_FIELD}(?P<v>)", TOWN_LABELS, read=town),
    Rule("LOCATION", r" \d", ("le",), with_cue=True, score=GUESSED, read=_dateline),
    Rule(
        "LOCATION",
        r"(?=\d)(?<![A-Za-z0-9])(?:19|20)\d\d,? a (?P<v>)(?=[A-Z][a-z]|[A-Z]{4})",
        view="cased",
        score=GUESSED,
        read=town,
    ),
    Rule(
        "LOCATION",
        r"-(?:sur|sous|en|les|le|la|de|du|aux)-[A-Z][a-z]{1,20}(?:-[A-Za-z]{1,20}){0,3}",
        view="cased",
        score=GUESSED,
        read=_compound,
    ),
    Rule("LOCATION", r"S(?<![A-Za-z-].)(?:ainte?|te?)(?:-[A-Za-z']{1,20}){2,5}", view="cased", score=GUESSED),
    Rule("ADDRESS", r"\.? ?(?:\d{1,2}|[A-Z])\b", ("esc",), "cased", with_cue=True),
    Rule("LOCATION", r" (?P<v>)(?=[A-Z][a-z]{2})", phrases("a"), "cased", GUESSED, read=_after_at),
)
