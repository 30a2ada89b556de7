"""Which mentions are one person. It compares keyed hashes only, so it also works with no mapping."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from paravent.names import Name
from paravent.transform.cues import Cues, Sex

_MAX_NAMESAKES = 50  # Past this, a word is too common to lead to anyone, and comparing would be quadratic.


@dataclass(eq=False)
class Person:
    words: dict[str, str]  # Each word of the name, with its first letter.
    compounds: list[list[str]]
    initials: list[str]
    sex: Sex | None = None
    is_subject: bool = False
    someone_else: bool = False
    alias: str | None = None
    written: str | None = field(default=None, repr=False)  # The fullest spelling, for the mapping.

    @classmethod
    def mentioned(cls, name: Name, cues: Cues, digest: Callable[[str], str]) -> "Person":
        words = name.words or ["".join(name.initials)]
        return cls(
            words={digest(word): digest(word[:1]) for word in words},
            compounds=[[digest(word) for word in part] for part in name.parts if len(part) > 1],
            initials=[digest(letter) for letter in name.initials] if name.words else [],
            sex=cues.sex,
            someone_else=cues.is_relative or cues.is_doctor,
        )

    def could_be(self, other: "Person") -> bool:
        if self.sex and other.sex and self.sex != other.sex:
            return False
        short, long = sorted((self, other), key=Person.fullness)
        if not short.words.keys() <= long.words.keys():
            return False
        if len(short.words) == 1 and {self._title(), other._title()} == {"doctor", "civil"}:
            return False  # Dr Martin's patient is Mme Martin.
        for compound in long.compounds:  # Jean Martin is not Jean-Pierre Martin.
            if 0 < sum(word in short.words for word in compound) < len(compound):
                return False
        letters = {*long.initials, *(first for word, first in long.words.items() if word not in short.words)}
        if letters and short.initials and short.initials[0] not in letters:
            return False
        # "Son fils M. Vasseur" and "Dr Vasseur" are not the patient, whose name they share only in part.
        return not (long.is_subject and short.someone_else and len(short.words) < len(long.words))

    def is_possible_namesake_of(self, other: "Person") -> bool:
        """Says whether "M. Roy" or "Mme Roy" could mean either."""
        return self._title() != "doctor" and not (self.sex and other.sex and self.sex != other.sex)

    def learn(self, mention: "Person") -> None:
        if mention.fullness() > self.fullness() and not self.is_subject:
            self.words, self.compounds, self.initials = mention.words, mention.compounds, mention.initials
            self.written = mention.written
        self.sex = self.sex or mention.sex

    def take_sex_from(self, mentions: Iterable["Person"]) -> None:
        """Lets a title before the full name outweigh a guess: forms print "né le" for everyone."""
        own = (one for one in mentions if one.words == self.words and not one.someone_else)
        sexes = {one.sex for one in own if one.sex}
        if len(self.words) > 1 and len(sexes) == 1:
            self.sex = sexes.pop()

    def fullness(self) -> tuple[int, int]:
        return len(self.words), len(self.initials)

    def _title(self) -> str | None:
        if self.someone_else:
            return None if self.sex else "doctor"
        return "civil" if self.sex else None


class People:
    def __init__(self, people: Iterable[Person] = ()) -> None:
        self.all: list[Person] = []
        self._by_word: defaultdict[str, dict[Person, None]] = defaultdict(dict)
        self._by_name: defaultdict[frozenset[str], list[Person]] = defaultdict(list)
        for person in people:
            self.add(person)

    def add(self, person: Person) -> Person:
        self.all.append(person)
        return self._index(person)

    def has_word(self, word: str) -> bool:
        return word in self._by_word

    def is_shared(self, word: str, person: Person) -> bool:
        """Says whether this word of a person's name may stand for someone else.

        For anyone but the subject, any other bearer is reason enough: not all relatives are named in full.
        """
        others = [other for other in self._by_word.get(word, ()) if other is not person]
        if person.is_subject:
            others = [other for other in others if other.is_possible_namesake_of(person)]
        return bool(others)

    def resolve_all(self, mentions: Sequence[Person]) -> list[Person]:
        """Resolves mentions given in text order: "Mme Roy" is not the daughter who is introduced later."""
        resolved: dict[int, Person] = {}
        introduced: dict[Person, int] = {}
        for place, mention in sorted(enumerate(mentions), key=lambda pair: pair[1].fullness(), reverse=True):
            fitting = [person for person in self._namesakes(mention) if person.could_be(mention)]
            if mention.sex and not mention.someone_else and mention.fullness() == (1, 0):
                fitting = [person for person in fitting if introduced.get(person, place) <= place]
            resolved[place] = self._choose(mention, fitting)
            if resolved[place] is mention and mention.someone_else:
                introduced[mention] = place
        return [resolved[place] for place in range(len(mentions))]

    def _choose(self, mention: Person, fitting: list[Person]) -> Person:
        """Picks who is meant. If several fit and none is the subject, the mention is a new person."""
        subject = next((person for person in fitting if person.is_subject), None)
        same_sex = [person for person in fitting if mention.sex and person.sex == mention.sex]
        same_name = [person for person in fitting if person.fullness() == mention.fullness()]
        rivals = [person for person in same_sex if not person.someone_else]
        if subject and (subject.sex or not rivals or subject in same_name):
            fitting = [subject]
        elif len(fitting) > 1:
            fitting = same_name[:1] or same_sex
        if len(fitting) != 1:
            return self.add(mention)
        fitting[0].learn(mention)
        return self._index(fitting[0])

    def _index(self, person: Person) -> Person:
        for word in person.words:
            self._by_word[word][person] = None
        namesakes = self._by_name[frozenset(person.words)]
        if person not in namesakes:
            namesakes.append(person)
        return person

    def _namesakes(self, mention: Person) -> Iterable[Person]:
        found = dict.fromkeys(self._by_name.get(frozenset(mention.words), ()))
        for word in mention.words:
            if len(sharing := self._by_word.get(word, {})) <= _MAX_NAMESAKES:
                found |= sharing
        return found
