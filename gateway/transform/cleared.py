"""The values that a reviewer cleared in one record, which the guard then leaves as they are."""

from collections.abc import Callable, Iterable

from paravent.dates import parse_date
from paravent.names import Name, full_name, is_misspelling
from paravent.normalise import folded_words
from paravent.spans import Range
from paravent.subject import Subject
from paravent.transform.cues import Cues, cues_before

_SUBJECTS_OWN = ("BIRTH_DATE", "PATIENT_ID", "FR_NIR")


class Clearances:
    """Keeps keyed hashes, never values. Clearing "Rose" clears neither "Dr Rose" nor "Paul Rose"."""

    def __init__(self, digest: Callable[[str], str], hashes: Iterable[str] = ()) -> None:
        self._digest = digest
        self.hashes = set(hashes)

    def add(self, text: str, ranges: Iterable[Range]) -> None:
        for start, end in ranges:
            if words := folded_words(text[start:end]):
                self.hashes |= {self._key(words, False), self._key(words, _has_title(text, start))}

    def withdraw(self, text: str, hidden: Iterable[Range]) -> None:
        """Ends the clearance of these values and of each of their words, since a document now hides them."""
        for start, end in hidden if self.hashes else ():
            words = folded_words(text[start:end])
            for value in (words, *([word] for word in words)):
                self.hashes -= {self._key(value, False), self._key(value, True)}

    def allow(self, text: str, start: int, end: int, entity: str, subject: Subject | None) -> bool:
        """Says whether this span may stay. The subject's identity never may, whoever cleared it."""
        if not self.hashes or entity in _SUBJECTS_OWN:
            return False
        written = text[start:end]
        is_cleared = self._key(folded_words(written), _has_title(text, start)) in self.hashes
        return is_cleared and not (subject and _identifies(written, subject))

    def _key(self, words: list[str], has_title: bool) -> str:
        return self._digest(f"{'cleared after a title' if has_title else 'cleared'}: {' '.join(words)}")


def _has_title(text: str, start: int) -> bool:
    return cues_before(text, start) != Cues()


def _identifies(written: str, subject: Subject) -> bool:
    words, names = folded_words(written), Name.parse(full_name(subject)).words
    values = [*names, "".join(folded_words(subject.id))]
    if born := subject.birth_date:
        values += f"{born:%d%m%Y}", f"{born:%Y%m%d}", f"{born:%d%m%y}"
        if (day := parse_date(written)) and f"{day:%d%m%y}" in values:
            return True
    is_misspelt = any(is_misspelling(word, name) for word in words for name in names)
    return is_misspelt or any(value in "".join(words) for value in values)
