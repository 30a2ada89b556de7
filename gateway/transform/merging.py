"""One alias for each person and one origin of dates, when a record takes in another's text."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from paravent.alias_format import ALIAS
from paravent.dates import parse_date
from paravent.names import full_name
from paravent.subject import Subject
from paravent.transform.aliases import AliasTable, Digest
from paravent.transform.cues import Cues
from paravent.transform.people import Person
from paravent.transform.spellings import Place

_SHIFTED_DATE = re.compile(r"(?<![\d/])\d\d/\d\d/\d{4}(?![\d/])")
_EXPIRED_SERIES = "IHGFEDCBA"  # They come before J, as an expired record's days do.
_ANY_DAY = date(2000, 1, 1)


class Renamed:
    """Holds a text under its new aliases, and finds the places of the old text in it."""

    def __init__(self, text: str, edits: Sequence[tuple[int, int, str]]) -> None:
        pieces: list[str] = []
        self._ends = [(0, 0)]  # Of each edit, before and after.
        for start, end, new in sorted(edits):
            copied, length = self._ends[-1]
            pieces += text[copied:start], new
            self._ends.append((end, length + start - copied + len(new)))
        self.text = "".join([*pieces, text[self._ends[-1][0] :]])

    def offset(self, before: int) -> int:
        old, new = self._ends[bisect_right(self._ends, before, key=lambda pair: pair[0]) - 1]
        return new + before - old


class MergedTable(AliasTable):
    """Extends the kept record's table with a duplicate's, and then rewrites the duplicate's texts.

    The duplicate's hashes are under another key, so only what it can restore is matched. Any other alias gets
    a number of its own.
    """

    def take_in(self, duplicate: AliasTable, subject: Subject, *, shifts_dates: bool) -> None:
        self._duplicate, self._shifts_dates = duplicate, shifts_dates
        self._expired_series: dict[str, str] = {}
        self.names: dict[str, str] = {}  # What each alias and spelling of the duplicate became.
        self._take_people(subject)
        for alias, (entity, written) in duplicate._values.items():
            # Under one alias, a public day would take the J+n that the same day has in another text.
            day = parse_date(written) if entity == "DATE" else None
            public = bool(day and duplicate._aliases.get(duplicate._public_key(day)) == alias)
            self.names[alias] = self.alias_for(entity, _label(alias), written, public)
        for name in sorted(duplicate.spelling_names()):
            self.names[name] = self.spelling_for(name) or ""

    def spelling_for(self, name: str | None) -> str | None:
        """Returns this table's name for a spelling of the duplicate's, or for the value of its alias."""
        written = self._duplicate.spelling(name)
        if name is None or written is None:
            return None
        owner = name.partition("/")[0]
        return self.spell(self.names.get(owner, owner), written)

    def alias_now(self, alias: str) -> str:
        if alias not in self.names:
            self.names[alias] = self._next(_label(alias))
        return self.names[alias]

    def rename(self, text: str, places: Sequence[Place] | None = None) -> Renamed:
        """Rewrites aliases, and shifted dates: at `places` or, with none known, wherever they are."""
        edits = [(*found.span(), self._written(found)) for found in ALIAS.finditer(text)]
        spans = {(place.start, place.end) for place in places or ()}
        shift = self.shifted(_ANY_DAY) - self._duplicate.shifted(_ANY_DAY)
        for found in _SHIFTED_DATE.finditer(text):
            is_shifted = self._shifts_dates if places is None else found.span() in spans
            if is_shifted and (day := parse_date(found[0])):
                edits.append((*found.span(), f"{day + shift:%d/%m/%Y}"))
        return Renamed(text, edits)

    def moved(self, places: Sequence[Place], renamed: Renamed) -> list[list[object]]:
        return [
            list(
                place._replace(
                    start=renamed.offset(place.start),
                    end=renamed.offset(place.end),
                    name=self.spelling_for(place.name),
                )
            )
            for place in places
        ]

    def _take_people(self, subject: Subject) -> None:
        people = [person for person in self._duplicate._people.all if person.alias]
        taken: set[Person] = set()
        # The fullest names first, so that a short one joins a person and never renames one.
        for old in sorted(people, key=lambda person: (person.is_subject, person.fullness()), reverse=True):
            assert old.alias
            label = _label(old.alias)
            own = (
                self._introduce(subject, label, old.sex if old.is_subject else None)
                if full_name(subject)
                else None
            )
            if own and old.is_subject:
                person = own
                own.written = own.written or (old.written if self._reversible else None)
            elif old.written:
                mention = self._mentioned(old.written, Cues(old.sex), subject)
                mention = replace(mention, someone_else=old.someone_else)
                [person] = self._people.resolve_all([mention])
                if person in taken:  # The duplicate told these two apart.
                    person = self._people.add(mention)
            else:
                continue
            taken.add(person)
            self.names[old.alias] = self._alias_of(person, label)

    def _written(self, alias: re.Match[str]) -> str:
        name, interval = self.alias_now(alias["name"]), (alias["interval"] or "").strip()
        if not interval:
            return f"[{name}]"
        if day := self._duplicate.day_at(interval):
            return f"[{name} {self.interval(day)}]"
        # Its origin has expired. A letter of their own keeps these days from being compared with the others.
        if interval[0] not in self._expired_series:
            used = self._counters["expired series"] = self._counters.get("expired series", 0) + 1
            self._expired_series[interval[0]] = _EXPIRED_SERIES[used - 1 : used]
        letter = self._expired_series[interval[0]]
        return f"[{name} {letter}{interval[1:]}]" if letter else f"[{name}]"


def _label(alias: str) -> str:
    return alias.rpartition("_")[0]


class _CorrectedTable(AliasTable):
    def rename_subject(self, subject: Subject) -> None:
        for person in self._people.all:
            if person.is_subject and person.alias:
                is_restorable = person.written is not None
                named = self._introduce(subject, _label(person.alias), person.sex)
                named.written = full_name(subject) if is_restorable and self._reversible else None
                return


def with_subject_renamed(digest: Digest, stored: bytes | None, subject: Subject, reversible: bool) -> bytes:
    """Has the subject's alias stand for their corrected name. Documents keep their own spellings."""
    table = _CorrectedTable(digest, stored, reversible=reversible)
    table.rename_subject(subject)
    return table.to_bytes()
