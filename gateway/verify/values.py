"""The subject's identity and known values, looked for word by word."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from paravent.dates import WRITTEN_DAY, parse_date
from paravent.finding import Known
from paravent.names import Name, is_misspelling, own_numbers
from paravent.normalise import folded_words
from paravent.policies.eponyms import is_eponym
from paravent.subject import Subject
from paravent.verify.verdict import Residue

_WORD = re.compile(r"[^\W_]+")
_TITLES = frozenset(["mme", "madame", "mr", "monsieur", "mlle", "mrs"])
_DAY = re.compile(rf"(?<![\d/]){WRITTEN_DAY}(?![\d/])")
_SHORTEST_VALUE = 4
_LONGEST_VALUE = 120


class ValueSearch:
    def __init__(self, text: str, folded: str) -> None:
        self._text, self._folded = text, folded
        self._words = list(_WORD.finditer(folded))

    def residues(self, subject: Subject | None, known: Sequence[Known]) -> Iterator[Residue]:
        dates = known if _DAY.search(self._folded) else ()  # Most prompts have none, and parsing is slow.
        days = {parse_date(item.value): item.entity for item in dates if item.entity.endswith("DATE")}
        values = [item for item in known if not item.entity.endswith("DATE")]
        if subject:
            yield from self._subject_name(subject)
            days[subject.birth_date] = "BIRTH_DATE"
            # An id such as "2024" or "test" cannot be told from ordinary text.
            values += (
                item for item in own_numbers(subject) if len(item.value) >= 6 and re.search(r"\d", item.value)
            )
        yield from self._days(days)
        yield from self._values(values)

    def _days(self, days: dict[date | None, str]) -> Iterator[Residue]:
        births = {day.timetuple()[:3] for day, entity in days.items() if day and entity == "BIRTH_DATE"}
        if days.keys() - {None}:
            for match in _DAY.finditer(self._folded):
                if not (day := parse_date(match[0])):
                    continue
                if day in days:
                    yield Residue(*match.span(), days[day], certain=len(match[0]) > 8)
                elif str(day.year) not in match[0] and (day.year - 100, day.month, day.day) in births:
                    yield Residue(*match.span(), "BIRTH_DATE", certain=False)  # 02.04.31, born in 1931.

    def _subject_name(self, subject: Subject) -> Iterator[Residue]:
        spellings = [
            {
                word
                for name in names
                if name
                for word in (*Name.parse(name).words, "".join(folded_words(name)))
            }
            for names in ((subject.given_name,), (subject.family_name, subject.birth_name))
        ]
        roles: dict[str, set[int]] = {match[0]: set() for match in self._words}
        for role, names in enumerate(spellings):
            for name in names:
                for word, own in roles.items():
                    if abs(len(word) - len(name)) <= 1 and (word == name or is_misspelling(word, name)):
                        own.add(role)
        for place, match in enumerate(self._words):
            if not roles[match[0]]:
                continue
            exact = any(match[0] in names for names in spellings)
            before = self._words[place - 1][0] if place else ""
            beside = [word[0] for word in self._words[max(place - 1, 0) : place + 2] if word is not match]
            if before in _TITLES or any(roles[word] - roles[match[0]] for word in beside):
                yield Residue(*match.span(), "PERSON", certain=exact)
            elif self._reads_as_a_name(*match.span()) and (exact or self._text[match.end() - 1].islower()):
                yield Residue(*match.span(), "PERSON", certain=False)

    def _values(self, known: Sequence[Known]) -> Iterator[Residue]:
        """Ignores spacing and punctuation, so 06.39.98 is found as 06 39 98."""
        by_opening: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for item in known:
            value = "".join(folded_words(item.value))
            if _SHORTEST_VALUE + value.isdigit() <= len(value) <= _LONGEST_VALUE:
                by_opening[value[:_SHORTEST_VALUE]][value] = item.entity
        if not by_opening:
            return
        joined = "".join(word[0] for word in self._words)
        starts, ends, position = {}, {}, 0
        for word in self._words:
            starts[position] = word.start()
            position += len(word[0])
            ends[position] = word.end()
        lengths = {opening: {len(value) for value in values} for opening, values in by_opening.items()}
        for position, start in starts.items():
            opening = joined[position : position + _SHORTEST_VALUE]
            for length in lengths.get(opening, ()):
                entity = by_opening[opening].get(joined[position : position + length])
                if entity and (end := ends.get(position + length)) and self._is_the_value(start, end, entity):
                    yield Residue(start, end, entity, certain=length >= 9 and joined[position].isdigit())

    def _is_the_value(self, start: int, end: int, entity: str) -> bool:
        written = self._folded[start:end]
        if "\0" in written:  # Two words with an alias between them.
            return False
        if re.search(r"\d", written):
            # Five or six digits may be a dose or a count that happens to equal a postcode.
            is_short = len(written) < 8 and not re.search("[a-z]", written)
            return not (
                is_short
                and (" " in written or re.match(r" ?(?:ui|u|mg|ml|g|/|€)", self._folded[end : end + 3]))
            )
        if entity == "PERSON" and " " in written and len(written) >= 9:
            return not is_eponym(self._folded, start, end)
        return self._reads_as_a_name(start, end)

    def _reads_as_a_name(self, start: int, end: int) -> bool:
        """Asks for a capital that grammar does not explain, since many names are also words."""
        before = self._text[max(start - 3, 0) : start].rstrip(" ")
        opens_a_sentence = not before or before[-1] in ".!?:\n-*|"
        in_a_heading = self._text[max(start - 8, 0) : start].isupper() and self._text[start:end].isupper()
        return (
            end - start >= 3
            and self._text[start].isupper()
            and not (opens_a_sentence or in_a_heading or is_eponym(self._folded, start, end))
        )
