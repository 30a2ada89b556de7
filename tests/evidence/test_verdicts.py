import pytest

from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.linkage import Linkage
from paravent.evidence.cohort.traits import Profile, Trait
from paravent.evidence.cohort.verdicts import isolation_test, linkage_test


@pytest.mark.parametrize(("kinds", "verdict"), [(["sex"], "inconclusive"), (["age", "sex"], "pass")])
def test_sex_alone_is_no_evidence(kinds, verdict):
    profiles = [Profile(frozenset(Trait(kind, "1") for kind in kinds))] * 5
    assert isolation_test(profiles, Crowds(profiles), 5, has_tagger=True)["verdict"] == verdict
    assert linkage_test(Linkage([], kinds), 5, 9)["verdict"] == verdict
