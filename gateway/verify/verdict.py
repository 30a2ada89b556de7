"""What the verifier concludes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from paravent.spans import overlap_groups


@dataclass(frozen=True, slots=True)
class Residue:
    """Marks what is left: `certain` for a valid checksum or an exact known value, else a doubt."""

    start: int
    end: int
    entity: str
    certain: bool


def united(residues: Iterable[Residue]) -> list[Residue]:
    """Sorts residues, and makes one of those that overlap: of the first one's type, certain if any is."""
    ordered = sorted(residues, key=lambda each: (each.start, -each.end, not each.certain))
    return [
        Residue(start, end, group[0].entity, any(each.certain for each in group))
        for (start, end), group in overlap_groups(ordered)
    ]


@dataclass(frozen=True)
class Verdict:
    residues: Sequence[Residue] = ()

    @property
    def level(self) -> Literal["pass", "review", "reject"]:
        if not self.residues:
            return "pass"
        return "reject" if any(residue.certain for residue in self.residues) else "review"

    def describe(self) -> str:
        """Writes "1 FR_NIR (characters 212-233)": types and the first place of each, never a value."""
        counts = Counter(residue.entity for residue in self.residues)
        first = {residue.entity: residue for residue in reversed(self.residues)}
        return ", ".join(
            f"{count} {entity} (characters {first[entity].start}-{first[entity].end})"
            for entity, count in counts.items()
        )
