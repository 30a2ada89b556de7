import numpy as np
import pytest

from paravent.detect.tagger.decode import decode
from paravent.detect.tagger.labels import CLASSES
from paravent.detect.tagger.tokens import tokenise
from paravent.errors import DetectionError


def decoded(text, *rows):
    probabilities = np.array([[row.get(name, 0) for name in (*CLASSES, "opens")] for row in rows])
    return [(text[span.start : span.end], span.entity) for span in decode(tokenise(text), probabilities, 0.5)]


def test_a_word_that_is_either_a_name_or_a_town_is_hidden():
    assert decoded("Nancy", {"PERSON": 0.35, "LOCATION": 0.3}) == [("Nancy", "PERSON")]


def test_two_people_side_by_side_are_two_spans():
    first, further = {"PERSON": 1, "opens": 1}, {"PERSON": 1}
    assert decoded("Ana Roy Luc Sy", first, further, first, further) == [
        ("Ana Roy", "PERSON"),
        ("Luc Sy", "PERSON"),
    ]


def test_a_description_that_a_policy_keeps_cannot_cover_up_a_name():
    trait = {"DESCRIPTION": 1}
    assert ("Roy", "PERSON") in decoded("le maire Roy", trait, trait, {"PERSON": 0.5, "DESCRIPTION": 0.5})


def test_signs_are_trimmed_except_the_plus_of_a_phone_number():
    assert decoded("(+33)", *[{"PHONE": 1}] * 4) == [("+33", "PHONE")]


def test_scores_that_are_not_numbers_stop_the_text():
    with pytest.raises(DetectionError):
        decoded("Roy", {"PERSON": np.nan})


def test_a_doubtful_word_goes_with_a_sure_one_on_its_line_only():
    sure, doubtful = {"PERSON": 1}, {"PERSON": 0.3}
    assert decoded("Szym anski", sure, doubtful) == [("Szym anski", "PERSON")]
    assert decoded("Roy\nBilan", sure, doubtful) == [("Roy", "PERSON")]
    assert decoded("Szym anski", doubtful, doubtful) == []
