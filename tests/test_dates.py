from datetime import date

import pytest
from hypothesis import given, strategies as st

from paravent.dates import parse_date


@pytest.mark.parametrize(
    "written",
    [
        "07/09/1981", "7.9.81", "07 09 1981", "1981-09-07", "19810907", "07091981", "1981-09-07T10:30:00Z",
        "lundi 7 septembre 1981", "7 SEPT. 1981", "7\nsept\n1981", "07SEP1981", "O7/O9/l98l",
        "September 7th, 1981", "sept septembre mil neuf cent quatre-vingt-un", "07/09/1981 à 14h30",
        "07/09/1981 à 14h", "7 sept. 1981, 9 heures", "mar. 7 septembre 1981", "Mar 07/09/1981",
    ],
)  # fmt: skip
def test_every_spelling_gives_the_same_day(written):
    assert parse_date(written) == date(1981, 9, 7)


@pytest.mark.parametrize(
    "written",
    ["mars 2018", "12/10", "2024", "31/02/2024", "le 3 mai", "12/2024", "12-14 mars", "3 et 4 mai", ""],
)
def test_a_partial_or_impossible_date_gives_no_day(written):
    assert parse_date(written) is None


@given(st.text(st.sampled_from("0123456789/-. maiseptvingt")) | st.text())
def test_any_text_gives_a_day_or_nothing(written):
    assert isinstance(parse_date(written), date | None)
