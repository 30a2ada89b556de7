"""What detection finds, and what is known before it starts."""

from dataclasses import dataclass, field
from typing import Literal, NewType

Kind = Literal["direct", "quasi"]
Action = Literal["alias", "mask", "generalise", "shift", "keep", "block"]

SafeText = NewType("SafeText", str)  # Made only by the verifier.


@dataclass(frozen=True, slots=True)
class Finding:
    """Marks a span of the original text, `end` excluded. It holds no value, so it may be logged."""

    start: int
    end: int
    entity: str
    kind: Kind
    action: Action
    score: float
    source: str
    rule: str | None = field(default=None, compare=False)  # The name of the rule, if a rule found it.


@dataclass(frozen=True, slots=True)
class Known:
    """Holds an identifier that comes from outside the text: a file's header, or another document."""

    entity: str
    value: str = field(repr=False)
