import json
from pathlib import Path

import pytest


@pytest.fixture
def labelled(paravent):
    line = {"text": "Mme Kaya tousse.", "spans": [{"start": 4, "end": 8, "label": "PERSON"}]}
    Path("set.jsonl").write_text(json.dumps(line))
    return "set.jsonl"


def test_it_prints_rates_with_counts_and_no_text(paravent, labelled):
    status, out, _ = paravent("evaluate", labelled)
    assert status == 0
    assert "100.0 % (1/1; 20.7 to 100.0)" in out
    assert "Kaya" not in out


def test_json_names_the_method_and_the_set(paravent, labelled):
    result = json.loads(paravent("evaluate", labelled, "--json")[1])
    assert result["method"].startswith("rules ")
    assert result["reference"]["documents"] == result["by_entity"]["PERSON"]["recall"]["count"] == 1


def test_a_set_agrees_with_itself(paravent, labelled):
    assert paravent("evaluate", labelled, "--against", labelled)[1].split()[-1] == "1.000"


def test_a_missing_file_gets_one_line(paravent):
    status, _, err = paravent("evaluate", "absent.jsonl")
    assert (status, len(err.splitlines())) == (1, 1)
