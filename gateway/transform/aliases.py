"""One subject's aliases, and the mapping from them to values."""

import json
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cached_property

from paravent.alias_format import alias_name
from paravent.dates import parse_date
from paravent.finding import Known
from paravent.names import Name, full_name
from paravent.normalise import Normalised, folded_words
from paravent.subject import Subject, identifiers_of
from paravent.transform.cleared import Clearances
from paravent.transform.cues import Cues, Sex
from paravent.transform.people import People, Person
from paravent.transform.prefilter import Prefilter
from paravent.transform.stored import FORMAT, StoredAliases, read_aliases, read_person, stored_person

Digest = Callable[[str, str], str]  # A keyed hash of (purpose, value).

_SERIES = "JKLMNOPQRSTUVWXYZ"
_NUMBERS = ("PATIENT_ID", "FR_NIR")


class AliasTable:
    """Looks values up by keyed hash, and keeps them in clear, as the mapping, only when `reversible`.

    It is not thread-safe, and is personal data in either case: whoever holds the key can test a guess.
    """

    def __init__(
        self, digest: Digest, stored: bytes | None = None, *, reversible: bool = True, origin_spread: int = 1
    ) -> None:
        state = read_aliases(stored)
        self._digest = digest
        self._reversible = reversible
        self._origin_spread = origin_spread
        self._counters: dict[str, int] = state.get("counters", {})
        self._aliases: dict[str, str] = state.get("aliases", {})
        self._values: dict[str, list[str]] = state.get("values", {})  # Alias: [entity, value].
        self._people = People(map(read_person, state.get("people", ())))
        self._origin: int | None = state.get("origin")
        self._series: int = state.get("series", 0)
        self._spellings: dict[str, str] = state.get("spellings", {})
        self._public: set[str] = set()  # Until each has its alias, with which it is stored and forgotten.
        self._spelt: int = state.get("spelt", 0)
        self.cleared = Clearances(self._hash, state.get("cleared", ()))
        self._list_known()

    def to_bytes(self) -> bytes:
        state: StoredAliases = {
            "format": FORMAT,
            "counters": self._counters,
            "aliases": self._aliases,
            "values": self._values,
            "people": [stored_person(person) for person in self._people.all],
            "origin": self._origin,
            "series": self._series,
        }
        if self._spelt:
            state["spellings"], state["spelt"] = self._spellings, self._spelt
        if self.cleared.hashes:
            state["cleared"] = sorted(self.cleared.hashes)
        return json.dumps(state).encode()

    def alias_for(self, entity: str, label: str, written: str, public: bool | None = None) -> str:
        """Gives a value its alias. A day has one where it is `public` and one where it is not."""
        day = parse_date(written) if entity in ("DATE", "BIRTH_DATE") else None
        key = self._hash(f"{entity} {day or comparable(entity, written)}")
        if day and entity == "DATE" and (self.is_public(day) if public is None else public):
            key = self._public_key(day)
        if key not in self._aliases:
            self._aliases[key] = self._next(label)
            if self._reversible:
                self._values[self._aliases[key]] = [entity, written]
                self._prefilter.add(self._aliases[key], Known(entity, written))
        return self._aliases[key]

    def make_public(self, day: date) -> None:
        """Notes that a reader could name this day. It gets another alias, which must carry no J+n."""
        self._public.add(self._public_key(day))

    def is_public(self, day: date) -> bool:
        return (key := self._public_key(day)) in self._public or key in self._aliases

    def aliases_for_people(
        self, mentions: Sequence[tuple[str, Cues]], label: str, subject: Subject | None, sex: Sex | None
    ) -> list[str]:
        """Resolves all of a text's mentions at once, full names first, so that short ones can join them."""
        distinct = {mention: self._mentioned(*mention, subject) for mention in dict.fromkeys(mentions)}
        if subject and full_name(subject):
            self._introduce(subject, label, sex).take_sex_from(distinct.values())
        people = dict(zip(distinct, self._people.resolve_all(list(distinct.values())), strict=True))
        return [self._alias_of(people[mention], label) for mention in mentions]

    def spell(self, owner: str, written: str) -> str | None:
        """Keeps one way of writing a value, and returns its name. `owner` is the alias that it is destroyed
        with or, where the replacement is no alias, the entity type."""
        if not self._reversible:
            return None
        if owner in self._values and self._values[owner][1] == written:
            return owner
        if (owner, written) not in self._spelling_names:
            self._spelt += 1
            self._spelling_names[owner, written] = name = f"{owner}/{self._spelt}"
            self._spellings[name] = written
        return self._spelling_names[owner, written]

    def spelling(self, name: str | None) -> str | None:
        """Returns the spelling of this name or, given an alias, its value."""
        if name is None:
            return None
        if value := self._values.get(name):
            return value[1]
        if "/" in name:
            return self._spellings.get(name)
        return next((person.written for person in self._people.all if person.alias == name), None)

    def spelling_names(self) -> set[str]:
        return set(self._spellings)

    def entity_of(self, alias: str) -> str | None:
        return self._values[alias][0] if alias in self._values else None

    def day_at(self, interval: str) -> date | None:
        """Reads "J+14" back, unless its origin has expired."""
        if self._origin is None or interval[0] != _SERIES[self._series % len(_SERIES)]:
            return None
        return date.fromordinal(self._origin + int(interval[1:]))

    def interval(self, day: date) -> str:
        """Writes "J+14". The secret origin is one of the `origin_spread` days up to the first one met."""
        if self._origin is None:
            self._origin = day.toordinal() - int(self._hash("origin"), 16) % self._origin_spread
        return f"{_SERIES[self._series % len(_SERIES)]}{day.toordinal() - self._origin:+d}"

    def shifted(self, day: date) -> date:
        return day - timedelta(days=30 + int(self._hash("shift"), 16) % 700)

    def mapping(self) -> dict[str, Known]:
        """Returns the values by alias name, such as PERSONNE_001."""
        people = {p.alias: Known("PERSON", p.written) for p in self._people.all if p.alias and p.written}
        return people | {alias: Known(*value) for alias, value in self._values.items()}

    def restorable(self) -> dict[str, Known]:
        """Returns the mapping for a text that may speak of any occurrence, such as an answer.

        Where a family shares a name, "M. Poirier" may not be the Alain Poirier whose alias it was given.
        That alias then gives back the shared name alone, which is true of each occurrence.
        """
        mapping = self.mapping()
        people = {p.alias: p for p in self._people.all if p.written and len(p.words) > 1}
        for name, written in self._spellings.items():
            if person := people.get(alias := name.partition("/")[0]):
                short = Name.parse(written)
                is_one_word = len(short.words) == 1 and not short.initials
                if is_one_word and self._people.is_shared(self._hash(short.words[0]), person):
                    mapping[alias] = Known("PERSON", written)
        return mapping

    def known(self, text: str | None = None) -> list[Known]:
        """Returns what the subject's other documents hid: all of it, or at least what `text` holds."""
        known = self._prefilter.candidates(text)
        if text and self._has_unwritten_names:
            words = sorted(set(re.findall(r"[^\W\d_]{3,}", Normalised(text).text)))
            names = (word for word in words if word[0].isupper())
            known += [Known("PERSON", n) for n in names if self._people.has_word(self._hash(_plain(n)))]
        return known

    def aliases_of(self, someone: Subject) -> list[str]:
        """Returns the aliases that may stand for this other person. A name makes only a possible match."""
        numbers = [someone.id, *(one.number for one in identifiers_of(someone))]
        keys = [f"{entity} {comparable(entity, number)}" for number in numbers for entity in _NUMBERS]
        names = [
            full_name(someone),
            someone.birth_name and f"{someone.given_name or ''} {someone.birth_name}",
        ]
        wanted = [self._mentioned(name, Cues(), None) for name in names if name]
        named = [p.alias for p in self._people.all if not p.is_subject and any(map(p.could_be, wanted))]
        if named or not wanted:  # Many people share a birth date.
            keys.append(f"BIRTH_DATE {someone.birth_date}")
            named += [  # One that is generalised or shifted has a spelling, and no alias.
                name
                for name, written in self._spellings.items()
                if name.startswith("BIRTH_DATE/") and is_birth_date(written, someone)
            ]
        found = [*named, *(self._aliases.get(self._hash(key)) for key in keys)]
        return list(dict.fromkeys(filter(None, found)))

    def forget(self, aliases: Sequence[str]) -> None:
        """Removes values, their hashes and their spellings, or single spellings. No number is given again.

        Every clearance goes too, since a hash does not say which document or person it came from.
        """
        self.cleared.hashes.clear()
        gone = set(aliases)
        self._people = People(person for person in self._people.all if person.alias not in gone)
        self._aliases = {key: alias for key, alias in self._aliases.items() if alias not in gone}
        self._values = {alias: value for alias, value in self._values.items() if alias not in gone}
        self._keep_spellings(lambda name: name not in gone and name.partition("/")[0] not in gone)
        self._list_known()

    def forget_all(self) -> int:
        """Ends the whole mapping, and says how many aliases it held. The subject keeps their alias."""
        others = [person.alias for person in self._people.all if person.alias and not person.is_subject]
        count = len(self.mapping())
        self.forget([*others, *self._aliases.values()])
        for person in self._people.all:
            person.written = None
        self._keep_spellings(lambda _: False)
        self._list_known()
        if self._origin is not None:
            # Later dates count from a new origin. Another letter keeps them from being compared with the old.
            self._origin, self._series = None, self._series + 1
        return count

    @cached_property
    def _spelling_names(self) -> dict[tuple[str, str], str]:
        return {(name.partition("/")[0], written): name for name, written in self._spellings.items()}

    def _keep_spellings(self, stays: Callable[[str], bool]) -> None:
        self._spellings = {name: written for name, written in self._spellings.items() if stays(name)}
        self.__dict__.pop("_spelling_names", None)

    def _list_known(self) -> None:
        self._prefilter = Prefilter()
        for alias, known in self.mapping().items():
            self._prefilter.add(alias, known)
        self._has_unwritten_names = any(person.written is None for person in self._people.all)

    def _introduce(self, subject: Subject, label: str, sex: Sex | None) -> Person:
        named = self._mentioned(full_name(subject), Cues(sex), None)
        named.is_subject = True
        people = self._people.all
        before = next((person for person in people if person.is_subject), None) or next(
            (p for p in people if p.words == named.words and not p.someone_else), None
        )
        if before and before.is_subject and before.words == named.words:
            before.sex = before.sex or sex
            return before
        if before:  # The name was given late, or corrected.
            named.alias, named.sex = before.alias, before.sex or sex
        self._people = People([named, *(person for person in people if person is not before)])
        self._alias_of(named, label)
        return named

    def _mentioned(self, written: str, cues: Cues, subject: Subject | None) -> Person:
        name = Name.parse(written)
        if subject and not (cues.is_relative or cues.is_doctor) and _is_under_birth_name(name, subject):
            name = Name.parse(full_name(subject))
        person = Person.mentioned(name.respelt_as(subject) if subject else name, cues, self._hash)
        person.written = written if self._reversible else None
        return person

    def _alias_of(self, person: Person, label: str) -> str:
        person.alias = person.alias or self._next(label)
        self._note(person)
        return person.alias

    def _note(self, person: Person) -> None:
        if person.alias and person.written:
            self._prefilter.add(person.alias, Known("PERSON", person.written))
        self._has_unwritten_names |= person.written is None

    def _public_key(self, day: date) -> str:
        return self._hash(f"public day {day}")

    def _next(self, label: str) -> str:
        self._counters[label] = self._counters.get(label, 0) + 1
        return alias_name(label, self._counters[label])

    def _hash(self, value: str) -> str:
        return self._digest("alias", value)[:24]


def is_birth_date(written: str, subject: Subject | None) -> bool:
    return bool(subject and subject.birth_date and parse_date(written) == subject.birth_date)


def _is_under_birth_name(name: Name, subject: Subject) -> bool:
    """Asks for the given name too: alone, the birth name is also that of the subject's parents."""
    if not (subject.birth_name and subject.given_name):
        return False
    words, at_birth = set(name.words), set(Name.parse(f"{subject.given_name} {subject.birth_name}").words)
    return at_birth <= words <= at_birth | set(Name.parse(full_name(subject)).words)


def _plain(written: str) -> str:
    return "".join(folded_words(written))


def comparable(entity: str, written: str) -> str:
    if entity == "PHONE":
        return re.sub(r"^(?:00)?330?(?=\d{9}$)", "0", _plain(written))
    if entity == "FR_NIR" and len(_plain(written)) == 15:
        return _plain(written)[:13]  # With or without its key.
    if entity.endswith("DATE") or entity in ("IP_ADDRESS", "GPS"):
        return " ".join(folded_words(written))  # 1/11 is not 11/1.
    return _plain(written) or written
