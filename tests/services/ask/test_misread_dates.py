from datetime import date

import pytest
from langchain_core.documents import Document

from paravent.errors import InputError
from paravent.retrieval.periods import read_periods, written_days
from paravent.services.ask.filters import _DateAlias


@pytest.mark.parametrize(
    "compare",
    [
        lambda day: day[:4] >= "2025",
        lambda day: str(day) >= "2025-01-01",
        lambda day: day != "2021-02-02",
        lambda day: "2021" not in day,
    ],
)
def test_a_function_cannot_take_an_alias_for_its_date(compare):
    alias = _DateAlias("[DATE_001 J+3]")
    assert alias == "[DATE_001 J+3]" and "DATE" in alias
    with pytest.raises(InputError, match="never the date"):
        compare(alias)


@pytest.mark.parametrize(
    "is_recent",
    [
        lambda each: any(day >= "2025-01-01" for day in each.metadata["visites"]),
        lambda each: each.metadata["date_de_naissance"] >= "2025-01-01",
        lambda each: each.metadata["sejour"]["sortie"] >= "2025-01-01",
    ],
)
def test_nor_a_birth_date_or_a_date_inside_a_list_or_a_dict(gateway, is_recent):
    metadata = {
        "visites": ["2021-02-02"],
        "sejour": {"sortie": "2021-02-09"},
        "date_de_naissance": "1950-03-04",
    }
    gateway.ingest([Document("Toux sèche.", metadata=metadata)], "100001")
    with pytest.raises(InputError, match="never the date"):
        gateway.search("toux", "100001", filter=is_recent)


def test_an_impossible_day_is_not_its_month_or_its_year():
    assert read_periods("créatinine le 31 avril 2023", date(2025, 1, 1), [2023]) == []
    assert written_days("2025-31-12") is None
