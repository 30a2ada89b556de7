import re

import pytest

from paravent.evidence.cohort.generalisation import generalise
from paravent.evidence.cohort.inputs import read_outside
from paravent.evidence.cohort.reading import RecordReader
from paravent.evidence.cohort.traits import TraitReader
from tests.services.risk.cohort import chances, patients, write_registry

K = 5
READER = RecordReader(lambda text: [], TraitReader())


def pseudonymised(patient):
    days = iter(f"[DATE_00{n} J+{day.toordinal() - 738000}]" for n, day in enumerate(patient.days, 1))
    return re.sub(r"\d\d/\d\d/\d{4}", lambda _: next(days), patient.letter()).replace(
        patient.name, "[PERSONNE_001]"
    )


def generalised(*records, k=K):
    result = generalise([READER.read(texts) for texts in records], READER, k, "[REDACT]")
    return result and (result.coarseness.level, [list(each.texts) for each in result.records.values()])


@pytest.mark.parametrize(
    ("count", "seed", "shape", "level"),
    [
        (22, 2, {"ages": (20, 88)}, 5),
        (30, 2, {"ages": (40, 79)}, 4),
        (80, 4, {"ages": (40, 88)}, 3),
        (150, 5, {"ages": (50, 79), "longest_stay": 8}, 2),
        (300, 6, {"ages": (60, 69), "longest_stay": 4}, 1),
    ],
)
def test_the_full_registry_names_nobody_with_more_than_one_chance_in_k(tmp_path, count, seed, shape, level):
    cohort = list(patients(count, seed, **shape))
    reader = RecordReader(
        READER.detect, READER.traits, read_outside(write_registry(tmp_path / "r.csv", cohort))
    )
    before = {each: pseudonymised(each) for each in cohort}
    assert chances(before, cohort).count(1) > count / 2  # The attempt does work on what is indexed.

    result = generalise([reader.read([text]) for text in before.values()], reader, K, "[REDACT]")

    sent = {cohort[place]: record.texts[0] for place, record in result.records.items()}
    assert max(chances(sent, cohort)) <= 1 / K
    assert result.coarseness.level == level
    assert all(each.care in text for each, text in sent.items())


def test_ages_dates_and_stays_are_coarsened_and_no_dose_or_duration_is():
    text = (
        "Patiente de {} ans, sa fille de 41 ans, diabétique depuis 12 ans. Hospitalisée {} jours, du "
        "[DATE_001 J+40] au [DATE_002 J+{}]. Amoxicilline 1 g pendant 7 jours, contrôle à 2 ans."
    )
    level, records = generalised(*([text.format(65 + n, 8 + n, 48 + n)] for n in range(5)))
    expected = (
        "Patiente de [65-69 ans], sa fille de [40-44 ans], diabétique depuis 12 ans. Hospitalisée "
        "[7-13 jours], du [DATE semaine 1] au [DATE semaine 2]. "
        "Amoxicilline 1 g pendant 7 jours, contrôle à 2 ans."
    )
    assert (level, records) == (1, [[expected]] * 5)


def test_a_stay_that_is_given_again_in_words_goes_with_its_dates():
    text = (
        "Patiente de 72 ans, du [DATE_001 J+9] au [DATE_002 J+{}] (soit {} jours). Sortie à J{}. "
        "Ordonnance de sortie : Amoxicilline pendant 7 jours. Sortie sous Lovenox 10 jours."
    )
    _, records = generalised(*([text.format(9 + n, n, n)] for n in (3, 40, 70, 100, 130)))
    expected = (
        "Patiente de [70-79 ans], du [DATE] au [DATE] (soit [n jours]). Sortie à [n jours]. "
        "Ordonnance de sortie : Amoxicilline pendant 7 jours. Sortie sous Lovenox 10 jours."
    )
    assert records == [[expected]] * 5


def test_two_bands_do_not_give_away_an_age_at_their_border():
    crossing = ["Patiente de 69 ans.", "Patiente de 70 ans.", "Âge : 70"]
    _, records = generalised(crossing, *[["Patiente de 72 ans."]] * 4)
    assert records[0] == ["Patiente de [n ans].", "Patiente de [70-74 ans].", "Âge : [70-74 ans]"]


def test_shifted_dates_keep_their_gaps_too():
    records = [[f"Patient de 50 ans, vu le 01/02/2021 et le {n}/02/2021."] for n in range(10, 15)]
    assert len({READER.read(each).profile.gaps for each in records}) == 5
    assert not re.search("2021", str(generalised(*records)))


def test_a_rare_term_stays_only_where_k_alike_have_it_and_k_have_not():
    ill, well = ["Patiente de 72 ans, mucoviscidose."], ["Patiente de 72 ans."]
    assert str(generalised(*[ill] * 5, *[well] * 5)).count("mucoviscidose") == 5
    assert str(generalised(*[ill] * 4, *[well] * 5)).count("mucoviscidose") == 0
    assert str(generalised(*[ill] * 5, well)).count("mucoviscidose") == 0


@pytest.mark.parametrize(
    ("written", "left"),
    [
        ("amylose cardiaque décompensée.", "[REDACT]."),
        ("amylose rénale gauche traitée par Vyndaqel 61 mg.", "[REDACT] traitée par Vyndaqel 61 mg."),
    ],
)
def test_a_masked_term_takes_the_adjectives_that_would_give_it_away(written, left):
    _, records = generalised([f"Patiente de 72 ans, {written}"], *[["Patiente de 72 ans."]] * 4)
    assert records[0] == [f"Patiente de [70-74 ans], {left}"]


def test_too_few_subjects_have_no_level():
    assert generalised(*[["Patiente de 72 ans."]] * 4) is None
