"""Measures isolation and inference. A subject's crowd is everyone whose record shows the same traits.

Silence counts too: beside five nurses, the one with no profession is found by elimination."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from paravent.evidence.cohort.traits import KINDS, Profile, Trait


def crowd_sizes(looks: Iterable[Hashable]) -> list[int]:
    """Counts, for each subject, those who look the same."""
    listed = list(looks)
    counts = Counter(listed)
    return [counts[look] for look in listed]


class Crowds:
    """Sizes each subject's crowd: by traits, then with the gaps too, then with the quoted values too."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._profiles = profiles
        self._showing = Counter(trait for profile in profiles for trait in profile.traits)
        self._of_all = frozenset.intersection(*(each.conditions for each in profiles)) if profiles else set()
        self.sizes = crowd_sizes(each.traits for each in profiles)
        self.with_gaps = crowd_sizes((each.traits, each.gaps) for each in profiles)
        self.with_quoted = crowd_sizes((each.traits, each.gaps, each.quoted) for each in profiles)

    def under(self, k: int) -> list[int]:
        return [place for place, size in enumerate(self.sizes) if size < k]

    def under_by_gaps(self, k: int) -> list[int]:
        """Returns the subjects in a crowd under `k` in which gaps play a part."""
        return [
            place
            for place, each in enumerate(self._profiles)
            if self.with_gaps[place] < k and (each.gaps or self.sizes[place] >= k)
        ]

    def under_by_quoted(self, k: int) -> list[int]:
        """Returns the subjects in a crowd under `k` in which the outside table's values play a part."""
        return [
            place
            for place, each in enumerate(self._profiles)
            if self.with_quoted[place] < k and (each.quoted or self.with_gaps[place] >= k)
        ]

    def drivers(self, k: int) -> dict[str, int]:
        """Counts, for each kind of trait, the subjects who would still be in a crowd under `k` without it."""
        present = {trait.kind for trait in self._showing}
        return {kind: sum(size < k for size in self._without(kind)) for kind in KINDS if kind in present}

    def rare_traits(self, place: int, k: int) -> set[Trait]:
        """Returns a subject's traits that fewer than `k` subjects show, and that a reviewer could hide."""
        return {trait for trait in self._profiles[place].removable_traits() if self._showing[trait] < k}

    def disclosed(self) -> list[int]:
        """Returns the subjects whose whole crowd has one condition, which their traits and gaps are enough
        to learn."""
        shared: dict[Hashable, frozenset[str]] = {}
        for each in self._profiles:
            look = each.traits, each.gaps
            shared[look] = shared.get(look, each.conditions) & each.conditions
        return [n for n, each in enumerate(self._profiles) if shared[each.traits, each.gaps] - self._of_all]

    def conditions_of_all(self) -> int:
        """Returns the conditions that being in the index at all discloses, whatever is hidden."""
        return len(self._of_all)

    def _without(self, kind: str) -> list[int]:
        return crowd_sizes(frozenset(t for t in each.traits if t.kind != kind) for each in self._profiles)
