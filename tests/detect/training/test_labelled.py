import json

import pytest

from paravent.detect.training.labelled import read_labelled
from paravent.detect.training.pieces import ANYTHING, PLAIN, LabelledText, classes
from paravent.errors import InputError


def span(start, end, label="PERSON"):
    return {"start": start, "end": end, "label": label}


def read(tmp_path, *records, encoding="utf-8"):
    lines = [
        record if isinstance(record, str) else json.dumps(record, ensure_ascii=False) for record in records
    ]
    (tmp_path / "site.jsonl").write_text("\r\n".join(lines), encoding=encoding)
    return read_labelled(tmp_path / "site.jsonl")


def test_offsets_are_those_of_the_original_text(tmp_path):
    record = {"text": "sœur\u2028de Roy à Pau", "spans": [span(14, 17, "city"), span(8, 11)]}
    (pieces,), problems = read(tmp_path, "", record, "", encoding="utf-8-sig")
    assert not problems
    assert pieces[:2] == [LabelledText("soeur\nde "), LabelledText("Roy", classes("PERSON"))]
    assert pieces[3] == LabelledText("Pau", classes("LOCATION"))


def test_what_a_record_leaves_unlabelled_is_not_learnt_as_harmless(tmp_path):
    (pieces,), _ = read(
        tmp_path, {"text": "vu Kerbrat", "spans": [], "complete": False, "unlabelled": ["CITY"]}
    )
    assert (pieces[0].allowed, pieces[-1].allowed) == (PLAIN | classes("LOCATION"), ANYTHING)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("Kerbrat", "not a JSON object"),
        ("[" * 5000, "not a JSON object"),
        ({"text": "Kerbrat"}, "spans: Field required"),
        ({"text": " ", "spans": []}, "empty"),
        ({"text": "Kerbrat", "spans": [span("Kerbrat", 7)]}, "spans.0.start"),
        ({"text": "Kerbrat", "spans": [span(0, 8)]}, "outside the text"),
        ({"text": "Kerbrat", "spans": [span(0, 4), span(3, 7)]}, "overlaps"),
        ({"text": "Kerbrat", "spans": [span(0, 7, "Kerbrat")]}, "unknown label"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_but_not_quoted_and_the_rest_is_read(tmp_path, record, message):
    examples, (problem,) = read(tmp_path, record, {"text": "RAS", "spans": []})
    assert len(examples) == 1
    assert "line 1" in problem and message in problem
    assert "Kerbrat" not in problem.removeprefix(str(tmp_path))


def test_another_encoding_is_refused(tmp_path):
    with pytest.raises(InputError, match="UTF-8"):
        read(tmp_path, {"text": "é", "spans": []}, encoding="utf-16")
