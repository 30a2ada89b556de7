"""Turns the measurements of an index into a verdict on each test. Nothing here names a subject."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.linkage import Linkage
from paravent.evidence.cohort.traits import KINDS, Profile
from paravent.evidence.evaluation_rates import rate

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"


def overall(verdicts: Iterable[str]) -> str:
    given = set(verdicts)
    return FAIL if FAIL in given else PASS if given == {PASS} else INCONCLUSIVE


def residue_test(documents: int, with_residue: int) -> dict[str, Any]:
    return _verdict(with_residue, None if documents else "empty_index") | {
        "documents": rate(with_residue, documents)
    }


def isolation_test(profiles: Sequence[Profile], crowds: Crowds, k: int, has_tagger: bool) -> dict[str, Any]:
    shown = Counter(kind for profile in profiles for kind in {trait.kind for trait in profile.traits})
    exposed = sum(size < k for size in crowds.sizes)
    missing = None if has_tagger else "no_tagger"
    if not _can_tell_apart(shown):
        missing = "no_trait" if profiles else "empty_index"
    return _verdict(exposed, missing) | {
        "smallest_crowd": min(crowds.sizes, default=None),
        "alone": rate(crowds.sizes.count(1), len(profiles)),
        "under_k": rate(exposed, len(profiles)),
        "crowd_sizes": {str(size): count for size, count in sorted(Counter(crowds.sizes).items())},
        "traits": {kind: rate(shown[kind], len(profiles)) for kind in KINDS},
        "under_k_without": crowds.drivers(k),
    }


def linkage_test(linkage: Linkage | None, subjects: int, people: int) -> dict[str, Any]:
    if linkage is None:
        return _verdict(0, "no_outside_table") | {"linked": None, "outside_people": 0, "facts": []}
    return _verdict(len(linkage.linked), None if _can_tell_apart(linkage.facts) else "no_common_fact") | {
        "linked": rate(len(linkage.linked), subjects),
        "outside_people": people,
        "facts": linkage.facts,
    }


def inference_test(profiles: Sequence[Profile], crowds: Crowds) -> dict[str, Any]:
    disclosed = len(crowds.disclosed())
    return _verdict(disclosed, None if profiles else "empty_index") | {
        "disclosed": rate(disclosed, len(profiles)),
        "with_a_condition": rate(sum(bool(profile.conditions) for profile in profiles), len(profiles)),
        "conditions_of_all": crowds.conditions_of_all(),
    }


def _can_tell_apart(kinds: Iterable[str]) -> bool:
    """Tells whether there is more than sex, which shows nothing alone: the word "patient" gives one even in a
    language that is not read."""
    return bool(set(kinds) - {"sex"})


def _verdict(failures: int, missing: str | None) -> dict[str, Any]:
    """Gives a test's verdict. `missing` names what it lacked to conclude; its stored key is "doubt"."""
    return {"verdict": FAIL if failures else INCONCLUSIVE if missing else PASS, "doubt": missing}
