"""What one detector proposes, before all proposals are united into findings."""

from typing import NamedTuple


class Span(NamedTuple):
    """Marks a stretch of the normalised text, `end` excluded, as an entity that the policy knows."""

    start: int
    end: int
    entity: str
    score: float
    source: str
    rule: str = ""  # A model has no rule to name.
