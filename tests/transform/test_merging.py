import pytest

from paravent import Subject
from paravent.pseudonymiser import Pseudonymiser, Scope
from paravent.transform.aliases import AliasTable
from paravent.transform.merging import MergedTable
from tests.detect.sentences import rules_alone

FEAST, VISIT = "Chute à Noël, le 25/12/2023.", "Vue le 25/12/2023."


@pytest.mark.parametrize(("kept_text", "merged_text", "expected"), [
    (VISIT, FEAST, ["Vue le [DATE_001 J+0].", "Chute à Noël, le [DATE_002]."]),
    (FEAST, VISIT, ["Chute à Noël, le [DATE_001].", "Vue le [DATE_002 J+0]."]),
])  # fmt: skip
def test_a_merge_never_ties_a_public_day_to_an_interval(kept_text, merged_text, expected):
    write = Pseudonymiser(rules_alone()).pseudonymise
    kept = MergedTable(lambda *parts: f"1{hash(parts):x}".replace("-", ""))
    duplicate = AliasTable(lambda *parts: f"2{hash(parts):x}".replace("-", ""))
    first, second = write(kept_text, Scope(kept)), write(merged_text, Scope(duplicate))
    kept.take_in(duplicate, Subject("p1"), shifts_dates=False)
    assert [first, kept.rename(second).text] == expected
