"""Measures isolation and inference. A subject's crowd is everyone whose record shows all their traits.

So a record that gives no age is not alone for that: silence singles nobody out."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence

from paravent.evidence.cohort.traits import KINDS, Profile, Trait


class Crowds:
    """Finds each subject's crowd. A set of subjects is an integer, with one bit for each."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._profiles = profiles
        self._everyone = (1 << len(profiles)) - 1
        self._showing = _holders(profile.traits for profile in profiles)
        self._having = _holders(profile.conditions for profile in profiles)
        self.sizes = [self._crowd(profile.traits).bit_count() for profile in profiles]

    def drivers(self, k: int) -> dict[str, int]:
        """Counts, for each kind of trait, the subjects who would still be in a crowd under `k` without it."""
        exposed = [profile for profile, size in zip(self._profiles, self.sizes, strict=True) if size < k]
        present = {trait.kind for profile in self._profiles for trait in profile.traits}
        return {
            kind: sum(self._crowd(t for t in p.traits if t.kind != kind).bit_count() < k for p in exposed)
            for kind in KINDS
            if kind in present
        }

    def rare_traits(self, place: int, k: int) -> set[Trait]:
        """Returns a subject's traits that fewer than `k` subjects show, and that a reviewer could hide."""
        traits = (trait for trait in self._profiles[place].traits if trait.kind not in ("age", "sex"))
        return {trait for trait in traits if self._showing[trait].bit_count() < k}

    def disclosed(self) -> list[int]:
        """Returns the subjects whose whole crowd has one condition, which their traits are enough to
        learn."""
        return [
            place
            for place, profile in enumerate(self._profiles)
            if any(
                self._having[condition] != self._everyone
                and not self._crowd(profile.traits) & ~self._having[condition]
                for condition in profile.conditions
            )
        ]

    def conditions_of_all(self) -> int:
        """Returns the conditions that being in the index at all discloses, whatever is hidden."""
        return sum(holders == self._everyone for holders in self._having.values())

    def _crowd(self, traits: Iterable[Trait]) -> int:
        crowd = self._everyone
        for trait in traits:
            crowd &= self._showing[trait]
        return crowd


def _holders(items_of_each: Iterable[Collection[Hashable]]) -> dict[Hashable, int]:
    holders: defaultdict[Hashable, int] = defaultdict(int)
    for place, items in enumerate(items_of_each):
        for item in items:
            holders[item] |= 1 << place
    return holders
