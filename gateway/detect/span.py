"""What one detector proposes, before all proposals are united into findings."""

from typing import NamedTuple


class Span(NamedTuple):
    """Offsets are in the normalised text, `end` excluded. `entity` is a type that the policy knows."""

    start: int
    end: int
    entity: str
    score: float
    source: str
