"""The sections of a pseudonymised text."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from paravent.normalise import Normalised, fold

SectionKind = Literal[
    "letterhead", "signature", "family_history", "history", "treatment", "allergies", "results",
    "conclusion", "body",
]  # fmt: skip


class Section(NamedTuple):
    start: int
    end: int
    kind: SectionKind
    title: str  # A piece of the text, or nothing.


_HISTORY = r"(?:antecedents?|atcds?)"
# The first that opens a title gives its kind.
_TITLES: dict[SectionKind, str] = {
    "family_history": rf"(?:{_HISTORY}|histoire|contexte|terrain|anamnese"
    rf"|sur le plan) (?:\w+-)?fam\w*(?!.*perso)"
    r"|familiaux|(?:dans (?:la|sa) )?famille(?= ?$)(?<!^famille)|heredite|family history",
    "allergies": rf"allergies?|intolerances?|(?:{_HISTORY} )?allergiques",
    "history": rf"(?:principaux )?{_HISTORY}|comorbidites|terrain|personnels|medicaux|chirurgicaux"
    r"|(?:gyneco-)?obstetricaux|facteurs de risque|fdrcv|mode de vie|habitus",
    "treatment": r"traitements?|ttt|trt|therapeutiques?|ordonnance|prescriptions?|medicaments?|medications?",
    "results": r"resultats?|biologie|bio|bilan (?:bio|sanguin|para)\w*|examens? (?:complementaires?"
    r"|paracliniques?)"
    r"|imagerie|hematologie|hemogramme|biochimie|hemostase|ionogramme|hormonologie|serologies?|bacteriologie"
    r"|(?:examen )?m[ai]croscopi\w+|ecg|constantes",
    "conclusion": r"(?:en )?conclusions?|au total|(?:en )?synthese|en resume|diagnostics?"
    r"|conduite a tenir|cat"
    r"|decision|proposition|avis de la|impression",
    "body": r"motifs?|indications?|histoire|hdm|anamnese|examen|clinique|evolution|technique|contexte|suivi"
    r"|suites|consignes|devenir|renseignements",
}
_TITLE = re.compile("|".join(rf"(?P<{kind}>{words})\b" for kind, words in _TITLES.items()))
_HEADING = re.compile(
    r"(?P<marks>[\s#*_=•-]*)(?:(?:\d\d?"
    r"|[IVX]{1,4})[.)] )?(?P<title>[^\W\d_][^:\n]{1,70}?)[\s*_=]*(?::[\s*_]*|$)"
)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_GOES_ON = re.compile(r"\s*(?:[-•*+·]|\d\d?[.)] |[a-zà-ÿ(])")  # A bullet, or the rest of a wrapped line.
_KIN = re.compile(
    r"\b(?:pere|mere|freres?|soeurs?|sœurs?|parents?|oncles?|tantes?|cousine?s?|fils|filles?"
    r"|enfants?|neveu|niece"
    r"|fratrie|famil\w+|[pm]aternel\w*)\b"
)
_SENTENCE = re.compile(r"(?<=[.!?]) +(?=[A-ZÀ-Ý])")
_LISTS = (
    "family_history",
    "history",
    "allergies",
    "treatment",
)  # Prose after a blank line is not part of them.

_PLACEHOLDER = re.compile(r"\[[^\]\n]{1,60}\]")
_STATIONERY = re.compile(
    r"\b(?:\w+(?:logie|logue|logiste|iatrie|iatre)|[a-z]|de|du|des|la|le|les|et|au|par|en|dr|pr"
    r"|docteur|professeur"
    r"|mme|mr|madame|monsieur|cher|chere|confrere|consoeur|consœur|collegue|ami|amie|patiente?|nom"
    r"|prenom|nee?|date"
    r"|naissance|ddn|ipp|ins|nir|nda|dossier|no|objet|concerne|tel|telephone|fax|mail|courriel"
    r"|secretariat|rpps|adeli"
    r"|finess|siret|cedex|bp|adresse|service|pole|chef|medecin|medecine|generale|generaliste"
    r"|traitant|praticien"
    r"|hospitalier|interne|assistante?|chirurgien|sage|femme|copie|destinataires?|fait|site|medicale?)\b"
)
_INSTITUTION = re.compile(
    r"\W*(?:service|pole|centre|clinique|hopital|groupe hospitalier|laboratoire|cabinet|maison|unite) (?!:)"
)
_CLOSING = re.compile(
    r"\W*(?:(?:(?:bien|tres) )?(?:confraternell|cordial|amical|sincer)ement\W*$|bien a (?:vous|toi)\W*$"
    r"|(?:veuillez|je vous prie d\W?e?) ?(?:agreer|croire|recevoir)[^.]*\W*$|page \d+ ?(?:/|sur) ?\d+\W*$"
    r"|(?:\w+ ){0,3}(?:valide|signe|dicte|relu)e?s? (?:electroniquement|biologiquement|par|le)\b.{0,80}$)"
)
_NOTICE = re.compile(
    r"(?:document|courrier|message) (?:\w+ )?confidentiel|couvert par le secret|messagerie securisee|\brgpd\b"
    r"|informatique et libertes|ne pas repondre|reconnaissance vocale|\bcofrac\b"
)
_NARRATIVE = re.compile(r"\b(?:il|elle|je|j'ai|nous|mg)\b")
_LETTERHEAD_LINES, _LONGEST_LINE, _PROSE = 30, 400, 90


class _TextLine(NamedTuple):
    start: int
    text: str
    folded: str  # Its beginning only, stripped.


def find_sections(text: str) -> list[Section]:
    """Cuts a text into sections that follow one another. A line that may hold medicine is never taken for a
    letterhead or a signature, since those are left out of prompts."""
    lines = [_TextLine(each.start(), each[0], _folded(each[0])) for each in _LINE.finditer(text)]
    signature = len(lines)
    while signature and _is_closing(lines[signature - 1].folded):
        signature -= 1
    signature = next((at for at in range(signature, len(lines)) if lines[at].folded), len(lines))
    starts = list(_starts(lines[:signature] or lines))
    if 0 < signature < len(lines):
        starts.append((lines[signature].start, "signature", ""))
    kept: list[tuple[int, SectionKind, str]] = []
    for start, kind, title in starts:
        if not kept or title or (kind, title) != kept[-1][1:]:
            kept.append((start if kept else 0, kind, title))
    ends = [start for start, _, _ in kept[1:]] + [len(text)]
    found = [Section(start, end, kind, title) for (start, kind, title), end in zip(kept, ends, strict=False)]
    return found or [Section(0, len(text), "body", "")]


def _starts(lines: list[_TextLine]) -> Iterator[tuple[int, SectionKind, str]]:
    kind: SectionKind = "body"
    in_head, is_inline, has_content, after_blank = True, False, False, False
    for at, line in enumerate(lines):
        if not line.folded:
            after_blank = True
            continue
        heading = _heading(line.text)
        in_head = in_head and at < _LETTERHEAD_LINES
        if in_head and not (heading and heading[0] != "body") and _is_stationery(line.folded):
            kind = "letterhead"
            yield line.start, kind, ""
        elif heading:
            kind, title, is_inline = heading
            in_head, has_content = in_head and kind == "body" and not is_inline, is_inline
            yield line.start, kind, title
            if kind == "family_history" and is_inline and (end := _end_of_family(line.text)):
                kind = "body"
                yield line.start + end, kind, ""
        else:
            is_over = has_content and (after_blank or (is_inline and kind in _LISTS))
            is_over = is_over and (is_inline or kind in _LISTS) and not _GOES_ON.match(line.text)
            if kind == "family_history" and has_content and not _GOES_ON.match(line.text):
                is_over = not _KIN.search(line.folded[:60]) or (after_blank and len(line.folded) > _PROSE)
            if kind == "letterhead" or is_over or at == 0:
                kind, is_inline = "body", False
                yield line.start, kind, ""
            in_head, has_content = in_head and len(line.folded) < _PROSE, True
        after_blank = False


def _heading(line: str) -> tuple[SectionKind, str, bool] | None:
    """Gives a heading's kind and title, and whether its content starts on the same line."""
    if not (found := _HEADING.match(line[:_LONGEST_LINE].rstrip())):
        return None
    title, is_inline = found["title"], bool(line[found.end() :].strip())
    has_colon, is_bullet = ":" in found[0], found["marks"].strip() in ("-", "•", "*")
    stands_out = "#" in found["marks"] or (title.isupper() and not any(map(str.isdigit, title)))
    if title.count("[") != title.count("]"):
        return None
    if known := _TITLE.match(_folded(title)):
        is_title = has_colon or stands_out or (known.end() == len(title) and title[0].isupper())
        # In a list, only what must not be mistaken for the list's own subject opens a section.
        if is_title and (not is_bullet or known.lastgroup in ("family_history", "history", "allergies")):
            return next(kind for kind in _TITLES if kind == known.lastgroup), title, is_inline
    is_title = (
        has_colon or "#" in found["marks"] or (stands_out and len(title.split()) > 1)
    ) and not is_inline
    return ("body", title, False) if is_title and not is_bullet and not _KIN.search(_folded(title)) else None


def _end_of_family(line: str) -> int | None:
    """Finds where a paragraph that began with the family goes on without it."""
    starts = [found.end() for found in _SENTENCE.finditer(line)]
    end = None
    for start, following in reversed(list(zip(starts, [*starts[1:], len(line)], strict=False))):
        if _KIN.search(_folded(line[start:following])):
            break
        end = start
    return end


def _is_stationery(folded: str) -> bool:
    left = re.findall(r"[^\W_]+", _STATIONERY.sub("", _PLACEHOLDER.sub(" ", folded)))
    if _INSTITUTION.match(folded) and not folded.endswith("."):
        return len(left) <= 4 and all(map(str.isalpha, left))
    return not left and len(folded) < _LONGEST_LINE


def _is_closing(folded: str) -> bool:
    is_notice = _NOTICE.search(folded) and not _NARRATIVE.search(folded) and len(folded) < _LONGEST_LINE
    return bool(is_notice or _CLOSING.match(folded)) or _is_stationery(folded)


def _folded(line: str) -> str:
    return fold(Normalised(line[:_LONGEST_LINE]).text).strip()
