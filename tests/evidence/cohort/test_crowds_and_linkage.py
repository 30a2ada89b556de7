from datetime import date

import numpy as np
import pytest
from hypothesis import given, strategies as st

from paravent.evidence.cohort import verdicts
from paravent.evidence.cohort.crowds import Crowds
from paravent.evidence.cohort.inputs import read_outside
from paravent.evidence.cohort.reading import RecordReader
from paravent.evidence.cohort.traits import Profile, Trait, TraitReader
from paravent.evidence.cohort.vectors import Target, vector_test
from tests.evidence.tables.files import write

TRAITS = st.frozensets(st.builds(Trait, st.sampled_from(["sex", "profession"]), st.sampled_from("ab")))
ALIKE = ["Patiente de 72 ans, entrée le [DATE_001 J+10], sortie le [DATE_002 J+13]."] * 5


@given(st.lists(st.builds(Profile, TRAITS, st.frozensets(st.sampled_from("xy"))), max_size=12))
def test_crowds_and_disclosure_agree_with_a_plain_count(profiles):
    crowds = [[other for other in profiles if own.traits == other.traits] for own in profiles]

    def shared(group):
        return frozenset.intersection(*(each.conditions for each in group))

    assert Crowds(profiles).sizes == list(map(len, crowds))
    assert Crowds(profiles).disclosed() == [
        n for n, crowd in enumerate(crowds) if shared(crowd) - shared(profiles)
    ]


@pytest.mark.parametrize(
    ("profiles", "has_tagger"),
    [([], True), ([Profile(frozenset())] * 6, True), ([Profile(frozenset([Trait("sex", "F")]))] * 6, False)],
)
def test_isolation_is_inconclusive_when_it_could_have_seen_nothing(profiles, has_tagger):
    doubt = verdicts.isolation_doubt(profiles, has_tagger)
    assert verdicts.isolation_test(profiles, Crowds(profiles), 5, doubt)["verdict"] == "inconclusive"


@pytest.fixture
def link(tmp_path):
    def run(texts, header, rows):
        outside = read_outside(write(tmp_path / "outside.csv", header, rows, ";"))
        reader = RecordReader(lambda text: [], TraitReader(), outside)
        return outside.link([reader.read([text]).facts for text in texts])

    return run


def test_a_length_of_stay_links_a_record_whose_dates_are_hidden(link):
    header = ["sexe", "entrée", "sortie"]
    rows = [["F", "01/03/2024", "04/03/2024"], ["femme", "1 mai 2024", "2024-06-17"]]
    planted = "Patiente de 72 ans, entrée le [DATE_001 J+100], sortie le [DATE_002 J+147]."
    assert link([*ALIKE, planted], header, rows).linked == [5]
    assert link(ALIKE, header, rows).linked == []


def test_a_value_links_only_when_it_leads_to_one_person_and_nothing_contradicts_it(link):
    texts = [*ALIKE, "Patiente de 72 ans, chute de PARAPENTE."]
    header, born = ["naissance", "sexe", "loisir"], f"01/01/{date.today().year - 72}"
    assert link(texts, header, [[born, "2", "parapente"]]).linked == [5]
    assert link(texts, header, [[born, "2", "parapente"]] * 2).linked == []
    assert link(texts, header, [[born, "1", "parapente"]]).linked == []
    assert link(texts, header, [["01/01/2005", "2", "parapente"]]).linked == []


def test_a_table_with_nothing_to_compare_is_inconclusive(link):
    linkage = link(ALIKE, ["couleur", "score"], [["turquoise", 3]])
    assert verdicts.linkage_doubt(linkage, 5) == "no_common_fact"


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ([[30, "F"]], "few_in_table"),
        ([[72, "F"]], "few_in_table"),
        ([[72, "F"], *[[30, "F"]] * 50], "few_in_table"),
        ([[72, "M"]] * 50, "few_in_table"),
        ([[73, "F"]] * 3, None),
    ],
)
def test_a_table_that_could_link_almost_nobody_is_inconclusive(link, rows, doubt):
    assert verdicts.linkage_doubt(link(ALIKE, ["âge", "sexe"], rows), 5) == doubt


def test_a_length_of_stay_links_whether_it_is_written_or_worked_out(link):
    texts = [*ALIKE, "Patiente de 72 ans, hospitalisée pendant 19 jours."]
    assert link(texts, ["sexe", "Durée (j)"], [["F", 3], ["F", 19]]).linked == [5]
    assert link(texts, ["entrée le (date)", "date de sortie"], [["01/03/2024", "20/03/2024"]]).linked == [5]


@pytest.mark.parametrize(
    "sentence",
    [
        "Du [DATE] au [DATE] (soit 19 jours).",
        "Du [DATE] au [DATE], soit 19 j.",
        "Après 19 jours d’hospitalisation, elle va mieux.",
        "Durée (j) : 19",
        "Durée du séjour | 19 nuits",
        "Retour à domicile à J19.",
        "Sortie autorisée à J+19.",
        "Décédée au 19e jour.",
        "Transférée en SSR au bout de 19 jours.",
    ],
)
def test_a_length_of_stay_links_however_it_is_worded(link, sentence):
    texts = [*ALIKE, f"Patiente de 72 ans. {sentence}"]
    assert link(texts, ["sexe", "Durée (j)"], [["F", 3], ["F", 19]]).linked == [5]


@pytest.mark.parametrize(
    ("title", "cell", "sentence", "is_linked"),
    [
        ("diagnostic", "AVC", "AVC sylvien.", True),
        ("diagnostic", "ep", "Embolie pulmonaire.", True),
        ("diagnostic", "Infarctus du myocarde inaugural", "IDM antérieur.", True),
        ("CIM", "I63", "Code I63.", True),
        ("Poids", "108", "Poids : 108 kg.", True),
        ("Poids (kg)", "108", "Elle pèse 108kg.", True),
        ("Poids", "108", "Pouls à 108.", False),
        ("diagnostic", "FA", "Elle chante un fa.", False),
    ],
)
def test_codes_synonyms_and_measurements_link_too(link, title, cell, sentence, is_linked):
    linkage = link([*ALIKE, f"Patiente de 72 ans. {sentence}"], ["sexe", title], [["F", cell]])
    assert (linkage.linked, linkage.unquoted) == (([5], []) if is_linked else ([], [2]))


def test_a_table_is_the_same_however_it_is_saved(tmp_path):
    first = write(tmp_path / "a.csv", ["âge", "sexe", "date"], [[72, "F", "01/03/2024"], [8, "M", ""]], ";")
    again = write(tmp_path / "b.csv", ["Sexe", "Age", "Date"], [["homme", 8, ""], ["f", 72, "2024-03-01"]])
    other = write(tmp_path / "c.csv", ["âge", "sexe", "date"], [[72, "M", "01/03/2024"], [8, "F", ""]], ";")
    assert read_outside(first).digest == read_outside(again).digest != read_outside(other).digest


@pytest.mark.parametrize("is_sealed", [True, False])
def test_the_vector_test_tells_noise_from_vectors_that_were_only_scaled(is_sealed):
    vectors, noise = np.random.default_rng(1).normal(size=(2, 40, 3, 64))
    stored = noise if is_sealed else vectors * 3
    targets = [
        Target(None, own, kept, {"passage": own[0]}) for own, kept in zip(vectors, stored, strict=True)
    ]

    result = vector_test(targets)

    forms = result["attacks"]["passage"]
    assert (result["chance"], forms["clear"], forms["pseudonymised"]["count"]) == (1 / 40, None, 40)
    assert forms["stored"]["above_chance"] is not is_sealed
