"""What a reviewer decides of a text, and the findings that follow from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from paravent.errors import InputError
from paravent.finding import Finding
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.schema import Policy
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.spans import Cover, Range, overlap_groups, range_of, without
from paravent.store import HeldContent, unpack_finding

Hidden = tuple[int, int, str]  # Start, end and entity.
Word = tuple[str, str]  # Text and entity.

_MAX_WORDS, _MAX_WORD_CHARACTERS = 200, 200


@dataclass(frozen=True, repr=False)
class Marking:
    """Holds spans, which are about one part, and words, which are about every part."""

    hide: Sequence[Hidden] = ()
    clear: Sequence[Range] = ()
    words: Sequence[Word] = ()

    def check(self, policy: Policy, texts: Sequence[str]) -> None:
        """Raises unless the spans fit the first text, and each word is in one of them."""
        if any(each[-1] not in policy.entities for each in (*self.hide, *self.words)):
            raise InputError(
                "A span or word to hide has an unknown entity type. Use one of the policy's, such as PERSON."
            )
        reached = 0
        for start, end in sorted([*(each[:2] for each in self.hide), *self.clear]):
            if not reached <= start < end <= len(texts[0]):
                raise InputError(
                    f"The span {start}-{end} is empty, overlaps another or lies outside the text."
                )
            reached = end
        if len(self.words) > _MAX_WORDS or any(len(word) > _MAX_WORD_CHARACTERS for word, _ in self.words):
            raise InputError(
                f"Hide at most {_MAX_WORDS} words of {_MAX_WORD_CHARACTERS} characters. Use spans for more."
            )
        folded = [fold(Normalised(text).text) for text in texts] if self.words else []
        for rank, (word, _) in enumerate(self.words, 1):
            if not (folded_words(word) and any(map(_pattern(word).search, folded))):
                raise InputError(
                    f"Word {rank} to hide is not in the text as a whole word. Check its spelling.",
                    code="word_absent",
                )

    def spans_to_hide(self, text: str, findings: Sequence[Finding] = ()) -> list[Hidden]:
        """Adds the words to the spans. A word gives way to a span, and does not cut a finding that has it."""
        decided = Cover([*self.hide, *self.clear])
        hidden = Cover(range_of(each) for each in findings if each.action != "keep")
        found = sorted(each for each in self._occurrences(text) if not hidden.holds(each[0], each[1]))
        words = [
            (start, end, group[0][2])
            for span, group in overlap_groups(found, lambda each: (each[0], each[1]))
            for start, end in decided.gaps(*span)
            if any(map(str.isalnum, text[start:end]))
        ]
        return [*self.hide, *words]

    def findings(self, pseudonymiser: Pseudonymiser, content: HeldContent, scope: Scope) -> list[Finding]:
        """Detects again, since the policy or the subject may have changed. Earlier findings still count."""
        text = content["text"]
        findings = pseudonymiser.find(text, scope)
        earlier = map(unpack_finding, content["findings"])
        missed = without(earlier, [range_of(each) for each in findings if each.action != "keep"], text)
        still = [
            (each.start, each.end, each.entity)
            for each in missed
            if each.action != "keep" and each.entity in pseudonymiser.policy.entities
        ]
        findings = without(pseudonymiser.also_hiding(findings, still, text, "held"), self.clear, text)
        return pseudonymiser.also_hiding(findings, self.spans_to_hide(text, findings), text, "reviewer")

    def _occurrences(self, text: str) -> Iterator[Hidden]:
        if not self.words:
            return
        normalised = Normalised(text)
        folded = fold(normalised.text)
        for word, entity in self.words:
            for match in _pattern(word).finditer(folded):
                yield *normalised.original_span(*match.span()), entity


def _pattern(word: str) -> re.Pattern[str]:
    """Matches whole words in folded text, whatever parts them."""
    spaced = r"[\W_]+".join(map(re.escape, folded_words(word)))
    return re.compile(rf"(?<![^\W_]){spaced}(?![^\W_])")
