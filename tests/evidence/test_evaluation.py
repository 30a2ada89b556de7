"""The measuring tool, on planted errors."""

import json

import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from paravent import Policy
from paravent.errors import InputError
from paravent.evidence.evaluation import evaluate
from paravent.evidence.evaluation_agreement import agreement
from paravent.evidence.evaluation_rates import interval
from paravent.evidence.evaluation_set import read_reference
from tests.marked import parse

HDS = Policy.load("hds")
TRUTH = "Le [Dr Anne Lam](PERSON) voit [Kaya](PERSON) à [Auray](LOCATION) pour un Parkinson."


@pytest.fixture
def reference(tmp_path):
    def write(*sentences, name="set.jsonl", **fields):
        lines = []
        for number, sentence in enumerate(sentences):
            text, findings = parse(sentence, HDS)
            spans = [{"start": each.start, "end": each.end, "label": each.entity} for each in findings]
            lines.append(json.dumps({"text": text, "spans": spans, "type": f"type {number}", **fields}))
        (tmp_path / name).write_text("\n".join(lines), encoding="utf-8")
        return read_reference(tmp_path / name)

    return write


def measured(reference, *predictions):
    findings = (parse(prediction, HDS)[1] for prediction in predictions)
    return evaluate(reference, lambda _: next(findings), HDS, "planted")


def counts(rate):
    return rate["count"], rate["total"]


def test_a_perfect_detector_scores_perfectly_though_the_title_stays(reference):
    result = measured(reference(TRUTH), TRUTH.replace("[Dr ", "Dr ["))
    assert counts(result["recall"]["all"]) == counts(result["precision"]["all"]) == (3, 3)
    assert counts(result["documents_clean"]) == (1, 1)
    assert counts(result["over_masking"]) == (0, 6)


def test_one_letter_left_is_a_miss_of_its_kind_entity_and_document_type(reference):
    result = measured(reference(TRUTH, TRUTH), TRUTH, TRUTH.replace("[Kaya]", "K[aya]"))
    assert counts(result["recall"]["direct"]) == counts(result["by_entity"]["PERSON"]["recall"]) == (3, 4)
    assert counts(result["recall"]["quasi"]) == (2, 2)
    assert counts(result["documents_without_direct"]) == (1, 2)
    assert [counts(each["documents_clean"]) for each in result["by_document_type"].values()] == [
        (1, 1),
        (0, 1),
    ]


def test_a_finding_that_is_kept_hides_nothing(reference):
    result = measured(reference(TRUTH), TRUTH.replace("(LOCATION)", "(DESCRIPTION)"))
    assert counts(result["recall"]["quasi"]) == (0, 1)


def test_a_false_alarm_costs_precision_and_words(reference):
    planted = TRUTH.replace("un Parkinson", "[un Parkinson](DATE)")
    result = measured(reference(TRUTH), planted)
    assert counts(result["precision"]["quasi"]) == (1, 2)
    assert counts(result["over_masking"]) == (2, 6)
    assert counts(measured(reference(TRUTH, unlabelled=["DATE"]), planted)["over_masking"]) == (0, 6)
    assert measured(reference(TRUTH, complete=False), planted)["precision"]["all"]["rate"] is None


@pytest.mark.parametrize(("count", "total"), [(0, 7), (3, 10), (555, 556), (40, 40)])
def test_the_interval_is_wilsons(count, total):
    assert interval(count, total) == pytest.approx(binomtest(count, total).proportion_ci(method="wilson"))


def test_agreement_counts_spans_and_gives_cohens_kappa(reference):
    other = TRUTH.replace("[Auray](LOCATION)", "Auray")
    result = agreement(reference(TRUTH), reference(other, name="other.jsonl"))
    assert counts(result["spans"]) == (2, 3)
    assert result["kappa"] == pytest.approx(cohen_kappa_score([*"-PPP-P-L---"], [*"-PPP-P-----"]), abs=1e-4)


def test_agreement_refuses_other_texts(reference):
    with pytest.raises(InputError, match="same texts"):
        agreement(reference(TRUTH), reference("Autre texte.", name="other.jsonl"))


@pytest.mark.parametrize("line", [
    "Kaya",
    '{"text": "Kaya"}',
    '{"text": "Kaya", "spans": [{"start": 0, "end": 9, "label": "PERSON"}]}',
    '{"text": "Kaya", "spans": [{"start": 0, "end": 3, "label": "A"}, {"start": 2, "end": 4, "label": "A"}]}',
])  # fmt: skip
def test_a_bad_line_is_named_and_not_quoted(tmp_path, line):
    (tmp_path / "set.jsonl").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match="line 2") as raised:
        read_reference(tmp_path / "set.jsonl")
    assert "Kaya" not in str(raised.value)
    assert raised.value.__context__ is None


def test_what_the_policy_keeps_is_left_like_what_is_missed(reference):
    truth = "[Odile Roy](PERSON), [pharmacienne](PROFESSION) à [Vitré](LOCATION)."
    result = measured(reference(truth), truth)
    assert counts(result["left"]["quasi"]) == counts(result["left_on_purpose"]["quasi"]) == (1, 2)
    assert (counts(result["recall"]["quasi"]), counts(result["documents_clean"])) == ((1, 2), (0, 1))
    assert "NATIONALITY" in result["kept_and_unlabelled"]
