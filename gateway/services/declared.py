"""What a source's structure marks as an identifier is hidden, whatever detection makes of it."""

from collections.abc import Sequence

from paravent.finding import Finding
from paravent.pseudonymiser import Pseudonymiser

Field = tuple[int, int, str]


def with_fields(
    pseudonymiser: Pseudonymiser, findings: Sequence[Finding], fields: Sequence[Field], text: str
) -> list[Finding]:
    rules = pseudonymiser.policy.entities
    hidden = [field for field in fields if rules[field[2]].action != "keep"]
    return pseudonymiser.also_hiding(findings, hidden, text, "field") if hidden else list(findings)
