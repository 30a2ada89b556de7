"""Cutting a document into units, a line or a sentence each, and finding what makes each one readable."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from paravent.alias_format import ALIAS
from paravent.finding import SafeText
from paravent.normalise import fold
from paravent.timeline.sections import Section
from paravent.transform.chunks import split

Span = tuple[int, int]

_SHORTEST, _LONGEST, _LONGEST_TITLE = 30, 320, 160
# A line that starts in lower case goes on from a full one before it, as in a PDF.
_LINE = re.compile(r"\S[^\n]*(?:(?<=[^\n]{50})(?<![.;:\d)])\n[ \t]*(?=[a-zà-ÿ])[^\n]*)*")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\b[DP]r)(?<!\bcf)[.!?…]\s+(?=[A-ZÀ-Þ\[«])")
_ITEM = re.compile(r"[-–•*·▪>]\s|\d\d?[.)/]\s")
_LABEL = re.compile(r"[^\W\d_][^:;,!?\n]{0,40}:(?=\s)")
_COLUMN_GAP = re.compile(r"\S(?: {2,}|\t+| ?\| ?| \.{3,} )(?=\S)")
_DATED_LINE = re.compile(rf"(?:Le |Du )?{ALIAS.pattern}|\d\d?h")  # An entry of a diary.
_DAY_LINE = re.compile(
    r"^[ #*-]*((?:(?:[Ll]e|\w+di|[Dd]imanche) ){0,2}\[[A-Z_]+\d+ [A-Z][+-]\d+\][^\n.]{0,30}(?<! )) *$",
    re.MULTILINE,
)
RELATIVE = re.compile(
    r"\b(?:pere|mere|freres?|s(?:oe|œ)urs?|fils|filles?|oncles?|tantes?|cousine?s?|parents|famill\w+|"
    r"mari|epoux|epouse|conjointe?)\b"
)
_POINTS_BACK = re.compile(r"(?:celui|celle|ceux|ce dernier|cette|cet|ces|cela|mais|toutefois|cependant)\b")
_PRONOUN = re.compile(r"(?:ils?|elles?)\b")
# A sentence that takes back the one before it: "Arrêté le lendemain.", "Hypothèse écartée."
_TAKES_BACK = re.compile(
    r"(?:\S+ ){0,4}(?:arret|stopp|suspend|interromp|annul|ecart|elimin|infirm|non (?:retenu|confirm|debut)|"
    r"finalement|negati|refus)"
)


class Unit(NamedTuple):
    span: Span
    kind: str  # That of its section.
    paragraph: Span
    titles: tuple[Span, ...]  # What stands over it: its section's title, a list's opening, a table's header.
    neighbours: tuple[Span, ...]  # The sentences without which it would be misread.
    is_title: bool
    is_row: bool


def cut_units(text: str, sections: Sequence[Section]) -> list[Unit]:
    """Returns the units in order. Together they hold all of the text but white space."""
    units: list[Unit] = []
    header: Span | None = None  # Of the table that the last rows belong to.
    days = [line.span(1) for line in _DAY_LINE.finditer(text)]
    days = days if len(days) > 1 else []  # Those of a diary, each of which dates all that follows it.
    for section in sections:
        found = text.find(section.title, section.start, section.end) if section.title else -1
        title = (found, found + len(section.title)) if found >= 0 else None
        for lines in _paragraphs(text, section):
            paragraph, opening = (lines[0][0], lines[-1][1]), None
            for line in lines:
                written = text[slice(*line)]
                is_row = len(_COLUMN_GAP.findall(written)) >= 2
                is_header = is_row and not re.search(r"\d", ALIAS.sub("", written)) and header is None
                is_title = is_header or _is_title(written)
                if not is_row and not is_title:
                    header = None
                passed = bisect_right(days, (line[1], 0))
                day = days[max(passed - 1, 0) : passed]
                over = [*day, title, header if is_row else None, None if is_title else opening]
                units += _line_units(text, line, section.kind, paragraph, over, is_title, is_row)
                if is_header:
                    header = line if len(written) <= _LONGEST else None
                elif is_title or (line == lines[0] and _DATED_LINE.match(written) and not is_row):
                    opening = units[-1].span if is_title else _first_words(text, line)
                elif written.endswith(":"):
                    opening = units[-1].span
                elif (
                    opening
                    and text[opening[1] - 1] == ":"
                    and not _ITEM.match(written)
                    and _LABEL.match(written)
                ):
                    opening = None
    return units


def _paragraphs(text: str, section: Section) -> Iterator[list[Span]]:
    lines: list[Span] = []
    for line in _LINE.finditer(text, section.start, section.end):
        if lines and text.count("\n", lines[-1][1], line.start()) > 1:
            yield lines
            lines = []
        lines.append((line.start(), line.start() + len(line[0].rstrip())))
    if lines:
        yield lines


def _is_title(line: str) -> bool:
    if len(line) > _LONGEST_TITLE or _ITEM.match(line):
        return False
    words = ALIAS.sub("", line).partition("(")[0]
    is_capitals = words.isupper() and len(words) > 4 and not re.search(r"[\d:]", words)
    return is_capitals or line.startswith("#") or (line.endswith(":") and len(line) < 60)


def _first_words(text: str, line: Span) -> Span:
    dated = _DATED_LINE.match(text, *line)
    return line if line[1] - line[0] <= 60 or not dated else dated.span()


def _line_units(
    text: str,
    line: Span,
    kind: str,
    paragraph: Span,
    over: Sequence[Span | None],
    is_title: bool,
    is_row: bool,
) -> Iterator[Unit]:
    label = _LABEL.match(text, *line) or _DATED_LINE.match(text, *line)
    sentences = list(_sentences(text, line))
    folded = [fold(text[start:end]) for start, end in sentences] if len(sentences) > 1 else [""]
    for place, sentence in enumerate(sentences):
        above = {each for each in (*over, label.span() if label else None) if each and each[0] < sentence[0]}
        neighbours = []
        if place and _leans_on(folded[place], folded[place - 1]):
            neighbours.append(sentences[place - 1])
        if place + 1 < len(sentences) and _TAKES_BACK.match(folded[place + 1]):
            neighbours.append(sentences[place + 1])
        pieces = _pieces(text, sentence)
        for piece in pieces:
            # The start of a long sentence may hold its negation.
            start = [pieces[0]] if piece != pieces[0] else []
            near = [_pieces(text, each)[0] for each in neighbours]
            yield Unit(piece, kind, paragraph, tuple(sorted(above)), (*start, *near), is_title, is_row)


def _leans_on(sentence: str, before: str) -> bool:
    return bool(_POINTS_BACK.match(sentence) or (_PRONOUN.match(sentence) and RELATIVE.search(before)))


def _sentences(text: str, line: Span) -> Iterator[Span]:
    start, end = line
    for stop in _SENTENCE_END.finditer(text, start, end):
        if stop.start() - start >= _SHORTEST:
            yield start, stop.start() + 1
            start = stop.end()
    yield start, end


def _pieces(text: str, sentence: Span) -> list[Span]:
    start, end = sentence
    if end - start <= _LONGEST:
        return [sentence]
    pieces = []
    for piece in split(SafeText(text[start:end]), lambda texts: [*map(len, texts)], _LONGEST):
        if piece.strip():
            pieces.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
        start += len(piece)
    return pieces
