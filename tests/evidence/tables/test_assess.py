import random
from collections import defaultdict

import pandas
import pytest
from hypothesis import given, settings, strategies as st
from pycanon import anonymity

from paravent.connectors.sources.tables.writer import write_table
from paravent.errors import InputError
from paravent.evidence.tables.assess import assess_table
from paravent.evidence.tables.roles import role_of
from tests.evidence.tables.files import patients, write


@pytest.fixture
def assess(tmp_path):
    def run(header, rows, quasi=None, sensitive=(), **options):
        return assess_table(
            write(tmp_path / "t.csv", header, rows, ";"), quasi or header, sensitive, **options
        )

    return run


@pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")
@pytest.mark.parametrize("seed", range(200))
def test_k_l_and_t_agree_with_pycanon_and_k_with_a_plain_count(tmp_path, seed):
    draw = random.Random(seed)
    spreads = [draw.randint(1, 3) for _ in range(draw.randint(1, 3))]
    quasi = [f"q{place}" for place in range(len(spreads))]
    values = [round(draw.uniform(-5, 120), 1) for _ in range(draw.randint(2, 7))]
    values = values if seed % 2 else [f"maladie {value}" for value in values]
    rows = [
        [
            *(f"v{draw.randrange(spread)}" for spread in spreads),
            values[row] if row < 2 else draw.choice(values),
        ]
        for row in range(draw.randint(4, 120))
    ]
    path = write(tmp_path / "t.csv", [*quasi, "s"], rows)

    result, frame = assess_table(path, quasi, ["s"]), pandas.read_csv(path)

    alike = [sum(other[:-1] == row[:-1] for other in rows) for row in rows]
    assert (result["k"], result["unique_rows"]) == (min(alike), alike.count(1))
    assert result["mean_risk"] == pytest.approx(sum(1 / count for count in alike) / len(rows))
    assert result["k"] == anonymity.k_anonymity(frame, quasi)
    assert result["l"] == anonymity.l_diversity(frame, quasi, ["s"])
    assert result["t"] == pytest.approx(anonymity.t_closeness(frame, quasi, ["s"]), abs=1e-9)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(1, 6), st.sampled_from("abc"), st.sampled_from("xy")), min_size=1))
def test_classes_are_counted_in_people(tmp_path_factory, rows):
    path = write(tmp_path_factory.mktemp("t") / "t.csv", ["IPP", "a", "s"], rows)
    people, histories, having = defaultdict(set), defaultdict(set), defaultdict(set)
    for person, value, secret in rows:
        people[value].add(person)
        histories[person].add(value)
        having[value, secret].add(person)

    result = assess_table(path, ["a"], ["s"])

    assert result["k"] == min(map(len, people.values()))
    assert result["unique_rows"] == sum(len(people[value]) == 1 for _, value, _ in rows)
    uniform = {value for (value, _), those in having.items() if those == people[value]}
    assert result["sensitive"]["s"]["uniform_classes"] == len(uniform)
    if len(histories) < len(rows):
        alone = sum(list(histories.values()).count(own) == 1 for own in histories.values())
        assert result["unique_histories"]["count"] == alone


def test_more_combinations_than_a_number_can_hold_stay_apart(assess):
    rows = [[f"v{row}", *[f"v{row // 2}"] * 23] for row in range(32)]
    result = assess([f"q{place}" for place in range(24)], rows)
    assert (result["unique_rows"], result["drivers"][0]["column"], result["drivers"][0]["k_without"]) == (
        32,
        "q0",
        2,
    )


def test_five_stays_of_one_patient_are_no_crowd(assess):
    rows = [
        [ipp, 71, diagnosis]
        for ipp, diagnosis in zip(["0042", "42", "42 ", "042", "42"], "abcde", strict=True)
    ]
    header = ["N° patient", "age", "diagnostic"]

    result = assess(header, rows, ["age"], ["diagnostic"])

    assert (result["k"], result["l"], result["people"], result["rows"]) == (1, 1, 1, 5)
    assert assess(header, rows, ["age"], person="none")["k"] == 5


@pytest.mark.parametrize(
    ("title", "spellings"),
    [
        ("ville", ["Saint-Étienne", " saint etienne", "SAINT  ETIENNE", "Saint\u00a0Étienne"]),
        ("sexe", ["F", "f", "Femme", "féminin"]),
        ("date de naissance", ["02/04/1951", "2/4/51", "1951-04-02", "2 avril 1951", "1951-04-02 00:00:00"]),
        ("entree", ["02.04.2024", "2024-04-02", "2 avr. 2024"]),
        ("poids", ["72,5", "72.5", "72.50", "072,5"]),
        ("revenu", ["1 200", "1200", "1200,00"]),
        ("âge", ["45", "45.0", "45 ans"]),
        ("CP", ["01400", "1400", "01 400", "1400.0"]),
        ("département", ["01", "1"]),
    ],
)
def test_spellings_of_one_value_are_one_class(assess, title, spellings):
    result = assess([title, "x"], [[spelling, 1] for spelling in spellings], [title])
    assert result["k"] == len(spellings)
    assert "spellings" in result["notes"][0]


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("groupe", ["A+", "A-", "A"]),
        ("date", ["2024-04-02 10:15", "2024-04-02 10:16", "2024-04-02"]),
        ("solde", ["-12", "12", "120", "1,2"]),
        ("dossier", ["12345678901234567890", "12345678901234567891"]),
    ],
)
def test_different_values_stay_apart(assess, title, values):
    assert assess([title, "x"], [[value, 1] for value in values], [title])["unique_rows"] == len(values)


@pytest.mark.parametrize("cells", [["oui", "non"] * 3, ["Oui", "non", "NSP"] * 2, ["non"] * 6, ["NA"] * 6])
def test_a_column_of_yes_no_or_nothing_names_no_person(assess, cells):
    result = assess(["sexe", "IPP"], [["F", cell] for cell in cells], ["sexe"])
    assert (result["k"], result["person_column"]) == (6, None)


@pytest.mark.parametrize("title", ["id", "Sujet", "patient"])
@pytest.mark.parametrize("period", [3, 601])
def test_a_vague_column_whose_rows_differ_in_sex_names_no_person(assess, title, period):
    rows = [[2 + row % period, "FM"[row % 2], 70] for row in range(1202)]
    result = assess([title, "sexe", "age"], rows, ["age"])
    assert (result["k"], result["person_column"]) == (1202, None)
    assert "not taken for one person" in result["notes"][0]
    assert assess([title, "sexe", "age"], rows, ["age"], person=title)["k"] == period


def test_a_bare_id_names_a_person_despite_spellings_and_a_slip(assess):
    rows = [[number, sex] for number in range(2, 10) for sex in ("F", "femme", "")]
    result = assess(["id", "sexe"], [*rows, [2, "M"]], ["sexe"])
    assert (result["people"], result["person_column"]) == (8, "id")


@pytest.mark.parametrize(("title", "cell"), [("NIR", ""), ("NIR", "NULL"), ("user_id", "u{}"), ("id", "{}")])
def test_the_column_that_names_people_best_is_taken_wherever_it_stands(assess, title, cell):
    result = assess([title, "IPP", "age"], [[cell.format(row), "42", 70] for row in range(5)], ["age"])
    assert (result["k"], result["person_column"]) == (1, "IPP")


def test_a_row_number_does_not_silence_the_warning_about_names(assess):
    result = assess(["id", "nom", "age"], [[row, "Abadie", 70] for row in range(5)], ["age"])
    assert "Each row counts as one person" in result["notes"][0]


def test_the_order_of_day_and_month_is_read_from_the_whole_column(assess):
    rows = [["03/25/1980", 1], ["1980-03-25", 1], ["04/02/1951", 1], ["1951-04-02", 1]]
    assert assess(["dob", "x"], rows)["k"] == 2


@pytest.mark.parametrize(
    ("title", "values", "cause"),
    [("date", ["03/25/1980", "25/03/1980"], "month first"), ("revenu", ["1,200", "3.5"], "thousands")],
)
def test_an_ambiguous_column_is_refused_by_name(assess, title, values, cause):
    with pytest.raises(InputError, match=f"{title}.*{cause}"):
        assess([title, "x"], [[value, 1] for value in values])


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_figures(tmp_path):
    header, rows = ["Âge", "Sexe", "CP", "mesure"], patients(300)
    saved = [
        ["Extraction de mars"],
        [],
        header,
        *([a, s.lower(), int(p), f"{m},0"] for a, s, p, m in rows),
        [],
    ]
    write_table(tmp_path / "t.xlsx", header, [list(map(str, row)) for row in rows])
    files = [
        write(tmp_path / "a.csv", header, rows),
        write(tmp_path / "b.csv", saved[0], saved[1:], ";", "cp1252"),
    ]

    results = [
        assess_table(file, ["age", "SEXE", "cp"], ["mesure"]) for file in [*files, tmp_path / "t.xlsx"]
    ]

    assert results[0] | {"notes": 0} == results[1] | {"notes": 0} == results[2] | {"notes": 0}


@pytest.mark.parametrize("stray", [["Total", "", ""], ["Source : DIM"], ["x", "sexe", "age"]])
def test_a_total_a_footnote_or_a_repeated_header_is_named_as_a_cause(assess, stray):
    header, rows = ["x", "sexe", "age"], [["a", "F", 70], ["b", "F", ""]] * 3
    assert "footnotes" not in str(assess(header, rows, header[1:]))
    assert assess(header, [*rows, stray], header[1:])["notes"][-1].startswith("1 rows have no readable")


def test_an_empty_cell_is_no_wildcard_and_brings_no_diversity(assess):
    rows = [["F", "cancer"], ["F", ""], ["F", "N/A"], ["", "asthme"], ["M", "asthme"], ["M", "cancer"]]
    result = assess(["sexe", "maladie"], rows, ["sexe"], ["maladie"])
    assert (result["k"], result["unique_rows"]) == (1, 1)
    assert result["sensitive"]["maladie"]["uniform_classes"] == 2


def test_a_planted_unique_row_and_a_planted_uniform_class_are_found(assess):
    header = ["sexe", "profession", "maladie"]
    sound = [[sex, job, illness] for sex in "FM" for job in ("maçon", "juge") for illness in "abcde"]

    def found(rows):
        result = assess(header, rows, header[:2], header[2:])
        return result["unique_rows"], result["sensitive"]["maladie"]["people_exposed"], result["drivers"][0]

    assert found(sound)[:2] == (0, 0)
    unique_rows, _, driver = found([*sound, ["F", "pilote", "a"], ["M", "pilote", "a"], ["M", "pâtre", "a"]])
    assert (unique_rows, driver["column"], driver["k_without"]) == (3, "profession", 11)
    assert found([*sound, *[["F", "pilote", "a"]] * 6])[:2] == (0, 6)


def test_it_suggests_columns_and_quotes_no_cell(assess):
    header = ["Nom", "sexe", "code_postal", "sortie", "nom_medicament", "glycemie"]
    result = assess(header, [["Quennevière", "F", "29200", "12/03/2024", "Kardégic", "1,1"]], ["sexe"])
    assert (result["suggested_quasi"], result["likely_direct"]) == (["code_postal", "sortie"], ["Nom"])
    assert "Quennevière" not in str(result)


@pytest.mark.parametrize(
    ("title", "role"),
    [
        ("patientId", "person"),
        ("Patient", "person"),
        ("Nom de naissance", "name"),
        ("Ville de naissance", "quasi"),
        ("Né(e) le", "birth"),
        ("Tél. domicile", "direct"),
        ("âge à l'entrée", "age"),
        ("dosage", None),
        ("agent", None),
        ("régime sécu", None),
        ("drug name", None),
    ],
)
def test_titles_tell_roles(title, role):
    assert role_of(title) == role


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "no row"),
        ([[1, 2]], {"quasi": ["c"]}, 'named "c"'),
        ([[1, 2]], {"sensitive": ["b"]}, "Choose one"),
        ([[1, "NA"]], {"quasi": ["a"], "sensitive": ["b"]}, "is empty"),
    ],
)
def test_what_cannot_be_measured_is_refused(assess, rows, options, cause):
    with pytest.raises(InputError, match=cause):
        assess(["a", "b"], rows, **options)
