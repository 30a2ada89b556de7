"""Decides whether a job, a nationality or a description is said of someone."""

import re

from paravent.detect.names import follows_title
from paravent.detect.page import Page
from paravent.detect.rule import Extent

_SAID_OF_SOMEONE = re.compile(
    r"(?:\b(?:est|etait|suis|ete|comme|ancien|ancienne|ex|elle-meme|lui-meme|"
    r"profession|metier de|en tant que|qualite de)|\bans,|\bmariee?,)[\s-]\Z"
)
_OWN_JOB = re.compile(r"[a-z' -]{0,24}? (?:a la retraite|retraitee?|de profession|de formation|de metier)\b")
_SOCIAL_HISTORY = re.compile(
    r"\b(?:mdv|mode de vie|habitus|social|son (?:mari|pere|fils|frere|"
    r"epouse)|sa (?:femme|mere|fille|soeur))\b[^\n.]{0,60}[,:(] ?\Z"
)
_OF_A_PERSON = re.compile(
    r"(?:\b(?:origine|nationalite|patiente?|homme|femme|enfant|"
    r"fille|garcon|monsieur|dame|ressortissante?|refugiee?|"
    r"citoyen(?:ne)?|migrante?|touriste|etudiante?|famille|"
    r"parents|pere|mere|mari|epouse?|est|etait|communaute|ethnie|"
    r"langue|parle|parlant|interprete|que|uniquement|jeune|une?|passeport|"
    r"ans|sujet|couple|franco)(?: le| en| l| de| et)?[\s'-]|[,:(] ?)\Z"
)
_THINGS = re.compile(
    r"\b(?:lesion|episode|bilan|examen|traitement|cure|dose|"
    r"crise|consultation|visite|fois|nodule|masse|signe|jour|"
    r"region [a-z]{3,20}(?:ale|aire|ique|enne))s?\b"
)
# A line that opens with a capital or a bullet is no wrapped line.
_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|\Z)|\n(?=[\nA-Z•-])")
_REACH = 250
_TOLD = re.compile(r"(?:il|elle|ils|elles|son|sa|ses|leurs?|qui|je|a|est|le|la|les)\b|[jlcs]'")
_CARING = (
    r"(?<!s'est )presente|souffre|consulte|developpe|garde|se plaint|"
    r"(?:hospitalise|admis|traite|suivi|opere|adresse)e?"
)
_CARE = re.compile(rf"\b(?:{_CARING})\b")
_LINK = re.compile(r"(?<!\A)\b(?:depuis|apres|suite (?:a|au)|a la suite d[eu]|lors d[eu]|dans) ")
_OUTCOME = re.compile(
    rf" (?:d'ou|ce qui|(?:et|puis|mais) (?:il |elle )?(?:est |a ete |a )?"
    rf"(?:{_CARING}|(?:fait )?depuis))\b"
)
UNIONS = r"(?:c\.?g\.?t|c\.?f\.?d\.?t|f\.?o|force ouvriere|cfe.cgc|cgc|cftc|unsa|sud|solidaires|fsu)"
_ONE_SEAT = re.compile(rf"\b(?:{UNIONS}|centrale?)\b|\A(?:secretaire|tresorier)")
_ONLY = re.compile(r"\b(?:seule?|unique) \Z")
_ANYONE = re.compile(r"\b(?:une?|tout|toute|chaque|aucune?|d'une?) \Z")


def read_mandate(page: Page, start: int, end: int) -> Extent | None:
    """Accepts a seat that one person holds: the only one, that of one union, or the council's secretary."""
    if only := _ONLY.search(page.folded, max(0, start - 8), start):
        return only.start(), end
    is_one = _ONE_SEAT.search(page.folded[start:end]) and not _ANYONE.search(page.before(start))
    return (start, end) if is_one else None


def read_only_holder(page: Page, start: int, end: int) -> Extent | None:
    return None if _ANYONE.search(page.before(start)) else (start, end)


def read_job(page: Page, start: int, end: int) -> Extent | None:
    titled = page.cased[start].isupper() and follows_title(page, start)
    return None if titled or page.text[start:end].lower().startswith("cure") else (start, end)


def read_staff_job(page: Page, start: int, end: int) -> Extent | None:
    said = (
        _SAID_OF_SOMEONE.search(page.before(start))
        or _OWN_JOB.match(page.folded, end)
        or _SOCIAL_HISTORY.search(page.before(start, 90))
    )
    return (start, end) if said and not page.folded.startswith(("facteur de", "mineur"), start) else None


def read_nationality(page: Page, start: int, end: int) -> Extent | None:
    return (start, end) if _OF_A_PERSON.search(page.before(start)) else None


def read_only_person(page: Page, start: int, end: int) -> Extent | None:
    return None if _THINGS.search(page.folded, start, end) else (start, end)


def read_clause(page: Page, start: int, end: int) -> Extent:
    """Takes the whole clause, since what made the news can be looked up however it is worded."""
    lead = page.cased[max(0, start - _REACH) : start + 1]  # With the letter that shows a new line.
    before = _CLAUSE_END.split(lead)[-1][:-1].lstrip(" \t\n•-").lower()
    after = _CLAUSE_END.split(page.cased[end : end + _REACH])[0].rstrip().lower()
    # The complaint that the event explains is medicine: "cauchemars depuis le naufrage".
    link = _LINK.search(before + page.folded[start:end])
    if link and (_CARE.search(before, 0, link.start()) or not _TOLD.match(before)):
        before = before[link.end() :]
    outcome = _OUTCOME.search(after)
    return start - len(before), end + (outcome.start() if outcome else len(after))
