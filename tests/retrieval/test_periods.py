from datetime import date

import pytest
from hypothesis import given, strategies as st

from paravent.retrieval.intent import follows_up, read_intent
from paravent.retrieval.periods import read_periods, written_days

TODAY = date(2025, 10, 15)


def periods(question):
    found = read_periods(question, TODAY, [2023, 2024])
    return [" ".join(f"{first}..{last}" for first, last in period.stretches) for period in found]


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("INR du 14/06/2024", "2024-06-14..2024-06-14"),
        ("le 14.06.24 ?", "2024-06-14..2024-06-14"),
        ("le 1er Août 2023", "2023-08-01..2023-08-01"),
        ("bilan 2024-06-14", "2024-06-14..2024-06-14"),
        ("du 3 au 7 mars 2024", "2024-03-03..2024-03-07"),
        ("le 14/06", "2023-06-14..2023-06-14 2024-06-14..2024-06-14"),
        ("créat de fevrier 2024", "2024-02-01..2024-02-29"),
        ("en sept. 2023", "2023-09-01..2023-09-30"),
        ("en 03/2024", "2024-03-01..2024-03-31"),
        ("en mai", "2023-05-01..2023-05-31 2024-05-01..2024-05-31"),
        ("en mars dernier", "2025-03-01..2025-03-31"),
        ("l'été 2022", "2022-06-01..2022-09-30"),
        ("l’hiver 2022-2023", "2022-12-01..2023-03-31"),
        ("cet été", "2025-06-01..2025-09-30"),
        ("fin 2023", "2023-09-01..2023-12-31"),
        ("au 2e trimestre 2024", "2024-04-01..2024-06-30"),
        ("en 2021", "2021-01-01..2021-12-31"),
        ("l'an dernier", "2024-01-01..2024-12-31"),
        ("le mois dernier", "2025-09-01..2025-09-30"),
        ("cette année", "2025-01-01..2025-12-31"),
        ("depuis 2023", "2023-01-01..9999-12-31"),
        ("avant mars 2023", "0001-01-01..2023-02-28"),
        ("après le 14/06/2024", "2024-06-15..9999-12-31"),
        ("jusqu'en 2022", "0001-01-01..2022-12-31"),
        ("entre 2021 et 2023", "2021-01-01..2023-12-31"),
        ("de mars à juin 2024", "2024-03-01..2024-06-30"),
        ("il y a six mois", "2025-03-01..2025-05-31"),
        ("ces 3 derniers mois", "2025-07-16..2025-10-15"),
        ("Mme X née le 02/04/1951, TSH en 2022", "2022-01-01..2022-12-31"),
    ],
)
def test_a_period_is_read_as_people_type_it(question, days):
    assert periods(question) == [days]


def test_two_periods_stay_apart():
    assert periods("compare 2021 et mai 2023") == ["2021-01-01..2021-12-31", "2023-05-01..2023-05-31"]


@pytest.mark.parametrize(
    "question",
    ["a-t-elle été opérée ?", "Lovenox 2000 UI ?", "TA à 13/8", "sept comprimés", "une SEP ?", "le 31/02"],
)
def test_what_is_no_date_names_no_period(question):
    assert periods(question) == []


def test_only_a_few_days_counted_from_today_would_give_today_away():
    asked = ("hier", "il y a 3 jours", "il y a six mois", "le 14/06/2024")
    assert [read_periods(each, TODAY, [])[0].reveals_today for each in asked] == [True, True, False, False]


def test_a_written_date_stands_for_days_only_with_its_year():
    assert written_days("mars 2021") == (date(2021, 3, 1), date(2021, 3, 31))
    assert written_days("22 février") is None


WORDS = (
    "le du au en de à depuis avant entre et il y a 0 1 31 99 mille ans mois mars l'hiver 2024 12/13 dernier"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=10).map(" ".join) | st.text())
def test_any_question_can_be_read(question):
    for period in read_periods(question, TODAY, [2024]):
        assert (period.distance(TODAY) == 0) == (TODAY in period)


@pytest.mark.parametrize(
    ("question", "intent"),
    [
        ("dernière créatinine ?", "latest"),
        ("liste des traitements actuels", "latest"),
        ("FEVG initiale", "first"),
        ("evolution du poids", "series"),
        ("les trois dernières TSH", "series"),
        ("et avant ?", "series"),
        ("Résume le dossier.", "summary"),
        ("histoire de la chute", "fact"),
        ("TSH de l'an dernier", "fact"),
        ("écho du premier trimestre", "fact"),
    ],
)
def test_the_intent_is_read(question, intent):
    assert read_intent(question) == intent


def test_a_follow_up_is_told_from_a_new_question():
    assert follows_up("et la kaliémie ?") and follows_up("pourquoi l'a-t-on arrêté ?")
    assert not follows_up("est-ce qu'elle fume en ce moment ?")
