"""Turns the measurements of a set of records into a verdict on each test. Nothing here names a subject."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from paravent.evidence.cohort.crowds import Crowds, crowd_sizes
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


def isolation_doubt(profiles: Sequence[Profile], has_tagger: bool) -> str | None:
    """Says why isolation could have shown nothing. Give it the profiles from before any generalising."""
    if not _can_tell_apart(trait.kind for profile in profiles for trait in profile.traits):
        return "no_trait" if profiles else "empty_index"
    return None if has_tagger else "no_tagger"


def isolation_test(profiles: Sequence[Profile], crowds: Crowds, k: int, doubt: str | None) -> dict[str, Any]:
    shown = Counter(kind for profile in profiles for kind in {trait.kind for trait in profile.traits})
    exposed = len(crowds.under(k))
    return _verdict(exposed, doubt) | {
        "smallest_crowd": min(crowds.sizes, default=None),
        "alone": rate(crowds.sizes.count(1), len(profiles)),
        "under_k": rate(exposed, len(profiles)),
        "crowd_sizes": {str(size): count for size, count in sorted(Counter(crowds.sizes).items())},
        "traits": {kind: rate(shown[kind], len(profiles)) for kind in KINDS},
        "under_k_without": crowds.drivers(k),
    }


def gaps_test(profiles: Sequence[Profile], crowds: Crowds, k: int) -> dict[str, Any]:
    """Judges the gaps between dates. `alone` goes by gaps only, and `under_k` by gaps and traits together."""
    shown = [profile.gaps for profile in profiles if profile.gaps]
    exposed = len(crowds.under_by_gaps(k))
    return _verdict(exposed, None if profiles else "empty_index") | {
        "shown": rate(len(shown), len(profiles)),
        "alone": rate(crowd_sizes(shown).count(1), len(profiles)),
        "under_k": rate(exposed, len(profiles)),
        "alone_with_traits": rate(crowds.with_gaps.count(1), len(profiles)),
    }


def linkage_doubt(linkage: Linkage | None, subjects: int) -> str | None:
    """Says why a table could have linked nobody. Give it the linkage from before any generalising."""
    if linkage is None:
        return "no_outside_table" if subjects else "empty_index"
    if not _can_tell_apart(linkage.facts):
        return "no_common_fact"
    return "few_in_table" if 2 * linkage.covered < subjects else None


def linkage_test(linkage: Linkage | None, crowds: Crowds, k: int, doubt: str | None) -> dict[str, Any]:
    if linkage is None:
        return _verdict(0, doubt) | {"linked": None, "under_k": None, "outside_people": 0, "facts": []}
    subjects, narrowed = len(crowds.sizes), len(crowds.under_by_quoted(k))
    return _verdict(len(linkage.linked) + narrowed, doubt) | {
        "linked": rate(len(linkage.linked), subjects),
        "under_k": rate(narrowed, subjects),
        "outside_people": linkage.people,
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
