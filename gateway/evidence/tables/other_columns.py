"""Masks direct identifiers in the columns that are copied."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from paravent.errors import BlockedError
from paravent.evidence.tables.table import Column
from paravent.finding import Known
from paravent.normalise import folded_words
from paravent.policies.schema import Policy

if TYPE_CHECKING:
    from paravent.pseudonymiser import Pseudonymiser

_MEASURE = re.compile(r"[-+<>]?\d{1,6}(?:[.,]\d+)?|.?")


class CellCleaner:
    """Masks what the detector or the verifier takes for a direct identifier, once for each distinct cell."""

    def __init__(self, policy: Policy, left_out: Iterable[tuple[str, Column]]) -> None:
        """Takes in `left_out` the columns of names and numbers, by entity: other cells may quote them."""
        self._policy = policy
        self._known = {
            word: entity
            for entity, column in left_out
            for value in column.values
            for word in folded_words(value)
            if len(word) >= (3 if entity == "PERSON" else 6)
        }

    @cached_property
    def _pseudonymiser(self) -> "Pseudonymiser":
        from paravent.pseudonymiser import Pseudonymiser
        from paravent.settings import Settings

        return Pseudonymiser(self._policy, Settings.load())

    def clean(self, title: str, column: Column) -> tuple[Column, Counter[str], Counter[str]]:
        """Returns the column, then counts of cells by type: direct identifiers masked, quasi-identifiers
        left."""
        masked: Counter[str] = Counter()
        left: Counter[str] = Counter()
        values = []
        for value, count in zip(column.values, column.counts().tolist(), strict=True):
            spans = (
                [] if _MEASURE.fullmatch(value) and value not in self._known else self._spans(title, value)
            )
            direct = [span for span in spans if self._policy.entities[span[2]].kind == "direct"]
            masked.update({entity: count for *_, entity in direct})
            left.update({span[2]: count for span in spans if span not in direct})
            values.append(self._masked(value, direct))
        return column.renamed(values), masked, left

    def _spans(self, title: str, cell: str) -> list[tuple[int, int, str]]:
        words = (word for word in re.findall(r"[^\W_]+", cell) if not word.islower())
        known = [
            Known(self._known[key], word)
            for word in words
            if (key := "".join(folded_words(word))) in self._known
        ]
        label = f"{title.replace('_', ' ')} : "  # The title is the cell's context.
        findings = self._pseudonymiser.detector.find(label + cell, None, known)
        spans = [
            (max(f.start - len(label), 0), f.end - len(label), f.entity)
            for f in findings
            if f.end > len(label)
        ]
        residues = self._pseudonymiser.verifier.inspect(cell, None, known, quasi_shapes=False).residues
        spans += [(residue.start, residue.end, residue.entity) for residue in residues]
        if blocked := [entity for *_, entity in spans if self._policy.entities[entity].action == "block"]:
            raise BlockedError(
                f'Blocked: column "{title}" carries {blocked[0]}; policy "{self._policy.name}" blocks it. '
                "Leave it out with --drop."
            )
        return spans

    def _masked(self, cell: str, spans: Iterable[tuple[int, int, str]]) -> str:
        pieces: list[str] = []
        copied = 0
        for start, end, _ in sorted(spans):
            if start >= copied:
                pieces += cell[copied:start], self._policy.mask
            copied = max(copied, end)
        return "".join([*pieces, cell[copied:]])
