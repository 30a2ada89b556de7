import pytest

from paravent.evidence.cohort.linkage import Linkage
from paravent.evidence.cohort.traits import Profile, Trait
from paravent.evidence.cohort.verdicts import isolation_doubt, linkage_doubt


@pytest.mark.parametrize(("kinds", "is_evidence"), [(["sex"], False), (["age", "sex"], True)])
def test_sex_alone_is_no_evidence(kinds, is_evidence):
    profiles = [Profile(frozenset(Trait(kind, "1") for kind in kinds))] * 5
    assert isolation_doubt(profiles, has_tagger=True) == (None if is_evidence else "no_trait")
    assert linkage_doubt(Linkage([], kinds, 5, 9, []), 5) == (None if is_evidence else "no_common_fact")
