"""Reads all that one record's texts show, and where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from paravent.evidence.cohort.linkage import Outside
from paravent.evidence.cohort.traits import Profile, Trait, TraitMention, TraitReader
from paravent.finding import Finding


@dataclass(frozen=True, repr=False)
class ReadRecord:
    """Holds a record's texts, the `mentions` in each that could be masked, and its `facts` for linkage."""

    texts: Sequence[str]
    mentions: Sequence[Sequence[TraitMention]]
    profile: Profile
    facts: frozenset[Trait]


@dataclass(frozen=True, repr=False)
class RecordReader:
    """Reads records. `detect` gives what the detector still sees in a pseudonymised text."""

    detect: Callable[[str], Sequence[Finding]]
    traits: TraitReader
    table: Outside | None = None

    def mentions(self, text: str) -> list[TraitMention]:
        return self.traits.mentions(text, self.detect(text))

    def read(self, texts: Sequence[str], headers: Sequence[str] = ()) -> ReadRecord:
        """Reads the texts, and the days in `headers` if their reader is shown those too."""
        mentions = [self.mentions(text) for text in texts]
        shown = [*texts, *headers]
        profile = self.traits.profile(shown, (each for own in mentions for each in own))
        if self.table is None:
            return ReadRecord(texts, mentions, profile, frozenset())
        quoted = [self.table.quoted_in(text) for text in texts]
        profile = replace(profile, quoted=frozenset(each.trait for own in quoted for each in own))
        both = [[*own, *more] for own, more in zip(mentions, quoted, strict=True)]
        return ReadRecord(texts, both, profile, self.table.facts_in(shown, profile))
