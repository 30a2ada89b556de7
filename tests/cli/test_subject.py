import json

import pytest
from langchain_core.documents import Document

from paravent import Subject


@pytest.fixture(autouse=True)
def _two_benalis(gateway):
    gateway.ingest(
        [Document("Consultation du 14/03/2024. Toux.", id="lettre")], Subject("1", "Karim", "Benali")
    )
    gateway.ingest([], Subject("2", "Samira", "Benali"))


def test_find_says_that_there_is_more_and_show_gives_no_real_day(paravent):
    first = paravent("subject", "find", "benali", "--limit", 1)
    assert first.out == "1  Karim Benali\n" and "--offset 1" in first.err
    assert (
        json.loads(paravent("subject", "find", "benali", "--offset", 1, "--json").out)["subjects"][0]["id"]
        == "2"
    )
    assert "No subject" in paravent("subject", "find", "Ozanne").err
    shown = paravent("subject", "show", 1).out
    assert "lettre  indexed  [DATE_001" in shown and "2024" not in shown


def test_correct_then_restrict_by_the_new_identifier(paravent):
    corrected = paravent(
        "subject", "correct", 1, "--birth-date", "27/10/1976", "--add", "12^^^labo", "--reason", "x"
    )
    assert corrected.out == "1  Karim Benali  1976-10-27  12^^^LABO\n"
    assert "Another record" in paravent("subject", "correct", 2, "--add", "12^^^LABO", "--reason", "x").err
    assert paravent("subject", "restrict", 12, "--reason", "art. 18").status == 0
    assert "Restricted" in paravent("subject", "show", 1).out
    assert paravent("search", "toux", "--subject", 1).status == 1
    assert paravent("subject", "restrict", 1, "--lift", "--reason", "fin").status == 0
    assert "Toux" in paravent("search", "toux", "--subject", 1).out
