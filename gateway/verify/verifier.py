"""The deterministic last look at text that is about to leave."""

import re
from collections.abc import Sequence

from paravent.alias_format import ALIAS
from paravent.deadline import checkpoint
from paravent.finding import Known
from paravent.normalise import Normalised, fold, folded_words
from paravent.policies.public import CITED_TYPES, is_public_phone, public_references
from paravent.policies.schema import Policy
from paravent.spans import Cover
from paravent.subject import Subject
from paravent.verify.shapes import shaped_residues
from paravent.verify.values import ValueSearch
from paravent.verify.verdict import Residue, Verdict, united


class Verifier:
    """Catches what has a checksum, a shape or a known value. It cannot catch an unknown bare name."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._labels = {rule.label for rule in policy.entities.values()}
        self._kept_words = {tuple(folded_words(word)) for word in policy.keep_words}
        self._allowed = {entity for entity, rule in policy.entities.items() if rule.action == "keep"}
        self._shifts = any(rule.action == "shift" for rule in policy.entities.values())

    def inspect(
        self,
        text: str,
        subject: Subject | None = None,
        known: Sequence[Known] = (),
        *,
        quasi_shapes: bool = True,
        reference: bool = False,
    ) -> Verdict:
        """Looks for residue. Without `quasi_shapes`, a quasi-identifier counts only if it is known.

        A `reference` document is about nobody, so its public phone numbers may stay.
        """
        checkpoint()
        normalised = Normalised(text)
        plain = ALIAS.sub(self._blank, normalised.text)
        folded = fold(plain)
        if self._kept_words:
            known = [item for item in known if tuple(folded_words(item.value)) not in self._kept_words]
        found = [residue for residue in shaped_residues(plain, folded) if self._counts(residue, quasi_shapes)]
        if subject or known:
            found += ValueSearch(plain, folded).residues(subject, known)
        found = _personal(found, folded, reference)

        residues = united(
            Residue(*normalised.original_span(residue.start, residue.end), residue.entity, residue.certain)
            for residue in found
            # A shifted date cannot be told from a real one.
            if not (self._shifts and residue.entity.endswith("DATE"))
        )
        return Verdict([residue for residue in residues if residue.entity not in self._allowed])

    def _counts(self, residue: Residue, quasi_shapes: bool) -> bool:
        return quasi_shapes or self._policy.entities[residue.entity].kind == "direct"

    def _blank(self, alias: re.Match[str]) -> str:
        return "\0" * len(alias[0]) if alias["label"] in self._labels else alias[0]


def _personal(found: list[Residue], folded: str, reference: bool) -> list[Residue]:
    """Drops the dates and numbers of laws, which the detector leaves on purpose."""
    public = Cover(public_references(folded) if found else ())
    return [
        each
        for each in found
        if not (each.entity in CITED_TYPES and public.holds(each.start, each.end))
        and not (reference and each.entity == "PHONE" and is_public_phone(folded, each.start, each.end))
    ]
