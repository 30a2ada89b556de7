"""Tells a series of readings from a phone: "Selles par jour : 06 04 03 03 02"."""

import re
from itertools import pairwise

from paravent.policies.titles import USUAL, any_title
from paravent.policies.words import word_list

_PAIRS = re.compile(r"\d\d(?: \d\d){4,5}")
# None that could be initials or a title after a number, as "MG" and "MM." are.
_UNIT = re.compile(r" ?(?:%|kg|[mμ]mol|mmhg|db|bpm|/min)(?![a-z0-9])")
_LABEL = re.compile(
    r"(?:(?:par |/ ?)(?:j|h|jour|nuit|semaine|mois|10)|(?<![a-z])(?P<word>[a-z]+|%))\)? ?[:=]? \Z"
)
# What is only ever measured, and the start of its row. After one value, as in "poids 72", a phone may follow.
_MEASURED = re.compile(
    r"\b(?:od|og|seuils?|audio(?:gramme|metrie)|axes?|db|uf|pouls|poids|scores?|diurese|drain|redon|debit|"
    r"fuites|iah|qte|quantites?|effectifs?|glycemies?|dextros?)"
    r"[ \t:=)]{1,12}(?:0\d |(?:\d\d ){2,9})?\Z"
)
_SOMEONE_TO_CALL = re.compile(
    r"\b(?:(?:au|le|at|on|ou|et)\W{1,3}\Z|n ?°|"
    r"(?:tel|fax|portable|mobile|numero|appel|rappel|join|contact|prevenir|compos|secretari|urgence|phone|call)|"
    r"(?:port|mob|gsm|fixe|num|no|ligne|poste|standard|accueil|cabinet|domicile|dom|bureau|travail|pro|perso|"
    r"astreinte|garde|tut(?:eur|rice)|confiance|correspondant|aidante?|rdv|sms|coordonnees|"
    rf"{any_title(USUAL)}|medecin|ide|pharmacie|"
    r"fils|fille|pere|mere|mari|femme|epou(?:x|se)|frere|soeur|voisine?|famille|patiente?)\b)"
)
_WIDEST_SPREAD, _WIDEST_STEP = 9, 25
_REACH = 60


def is_series(folded_text: str, start: int, end: int) -> bool:
    """Accepts five or six pairs that a unit follows, that a measure leads and that move by small steps, or
    that another label leads and that lie close together, as under one phone in 2,000 do.

    Any hint of someone to call makes them a phone.
    """
    if not _PAIRS.fullmatch(folded_text, start, end):
        return False
    before = folded_text[max(0, start - _REACH) : start]
    if _SOMEONE_TO_CALL.search(before) or word_list("given") & set(re.findall("[a-z]+", before)[-3:]):
        return False
    if _UNIT.match(folded_text, end):
        return True
    values = [int(pair) for pair in folded_text[start:end].split()]
    if _MEASURED.search(before) and all(abs(b - a) <= _WIDEST_STEP for a, b in pairwise(values)):
        return True
    # "06 01 02 03 04" and "06 00 00 00 00" are numbers that people choose.
    is_chosen = len({second - first for first, second in pairwise(values[1:])}) == 1
    return max(values) - min(values) <= _WIDEST_SPREAD and not is_chosen and _is_labelled(before)


def _is_labelled(before: str) -> bool:
    """Says whether a rate or a plain word leads the values, and not what may be a name."""
    label = _LABEL.search(before)
    if label is None:
        return False
    word = label["word"]
    return word in (None, "%") or not word_list("common").isdisjoint({word, word.removesuffix("s")})
