import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from paravent import BlockedError, Policy
from paravent.errors import InputError
from paravent.evidence.tables import generalise, lattice
from paravent.evidence.tables.assess import assess_table
from paravent.evidence.tables.generalise import GeneralisationPlan, generalise_table
from paravent.evidence.tables.hierarchies import built_in_levels
from paravent.evidence.tables.lattice import LatticeSearch, Level
from paravent.evidence.tables.measures import RowOwners
from paravent.evidence.tables.spelling import settle
from paravent.evidence.tables.table import Column
from tests.evidence.tables.files import patients, read, write

HEADER = ["age", "sexe", "cp", "mesure"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


@pytest.fixture
def run(tmp_path, out):
    def generalised(header, rows, quasi, **options):
        return generalise_table(
            write(tmp_path / "t.csv", header, rows),
            out,
            GeneralisationPlan(quasi, **options),
            Policy.load("hds"),
        )

    return generalised


def levels_of(title, cells):
    return built_in_levels(settle(title, Column.of(cells)), RowOwners(len(cells)), 2)


@pytest.mark.parametrize("k", [2, 5, 20])
def test_the_written_file_has_the_k_that_is_reported(run, out, k):
    result = run(HEADER, patients(600), HEADER[:3], k=k)

    rows = read(out)
    sizes = Counter((row["age"], row["sexe"], row["cp"]) for row in rows)
    assert min(sizes.values()) == result["k"] == assess_table(out, HEADER[:3])["k"] >= k
    assert 600 - len(rows) == result["suppressed_rows"]["count"] <= 30
    assert 0 < result["information_loss"] < 0.5


def test_each_row_keeps_its_own_data_under_a_band_that_holds_its_age(run, out):
    run(["age", "copie"], [[age, age] for age, *_ in patients(200)], ["age"], k=10, max_suppressed=0)
    for row in read(out):
        low, high = (90, 200) if row["age"] == "90+" else map(int, row["age"].strip("[]").split("-"))
        assert low <= int(row["copie"]) <= high


def test_the_order_of_the_rows_does_not_survive(run, out):
    rows = patients(200)
    run(HEADER, rows, HEADER[:3])
    first = out.read_bytes()
    run(HEADER, rows[::-1], HEADER[:3])
    assert out.read_bytes() == first


@pytest.mark.parametrize("seed", range(12))
def test_the_search_finds_the_least_loss_of_all_choices(seed):
    rows, k = patients(random.Random(seed).randint(30, 200), seed), 2 + seed % 5
    people = RowOwners(len(rows))
    settled = [
        settle(title, Column.of(str(row[place]) for row in rows)) for place, title in enumerate(HEADER)
    ]
    columns = [Level.all_of(each.column, built_in_levels(each, people, k)) for each in settled]

    losses = []
    for levels in product(*columns):
        keys = list(zip(*(level.column.cells() for level in levels), strict=True))
        sizes = Counter(keys)
        kept = np.array([sizes[key] >= k for key in keys])
        if (~kept).sum() <= seed:
            losses.append(np.where(kept, np.mean([level.losses for level in levels], axis=0), 1).mean())

    assert LatticeSearch(columns, people, k, seed).best.loss == pytest.approx(min(losses))


def test_a_search_that_is_cut_short_says_so_and_still_reaches_k(run, monkeypatch):
    monkeypatch.setattr(lattice, "MAX_TRIALS", 5)
    result = run(HEADER, patients(600), HEADER[:3])
    assert result["k"] >= 5
    assert "stopped" in result["notes"][-1]


def test_built_in_hierarchies():
    postcodes = levels_of("cp", ["1400", "01000", "69003", "20000", "20200", "97400"])
    assert postcodes["department"] == ["01", "01", "69", "2A", "2B", "974"]
    assert postcodes["region"] == [*["Auvergne-Rhône-Alpes"] * 3, "Corse", "Corse", "La Réunion"]
    dates = levels_of(
        "naissance", ["02/04/1951", "1951-04-20", "30 juin 1951", "01/12/1951", "01/01/1954", "?"]
    )
    assert dates["quarter"] == ["1951-T2"] * 3 + ["1951-T4", "1954-T1", ""]
    assert dates["bands of 5 years"] == ["[1950-1954]"] * 5 + [""]
    assert levels_of("age", ["91", "104", "3"])["bands of 2 years"] == ["90+", "90+", "[2-3]"]
    assert levels_of("taux", ["-0,5", "0,1", "0,4", "9"])["bands of 0.5"][:3] == [
        "[-0.5-0.0[",
        *["[0.0-0.5["] * 2,
    ]
    assert levels_of("cim", ["E11.9", "E110", "I10"])["ICD-10 category"] == ["E11", "E11", "I10"]


def test_a_sites_own_hierarchy_is_used_however_its_values_are_spelt(run, out, tmp_path):
    tree = write(tmp_path / "h.csv", ["MACON", "bâtiment"], [["peintre", "bâtiment"], ["Juge", "droit"]], ";")
    rows = [["maçon", 1], ["Peintre", 2], ["juge", 3], ["juge", 4]]

    run(["metier", "x"], rows, ["metier"], k=2, hierarchies={"Métier": tree})

    assert [row["metier"] for row in read(out)] == ["bâtiment", "bâtiment", "droit", "droit"]
    with pytest.raises(InputError, match="lacks 1 of its values"):
        run(["metier", "x"], [*rows, ["pilote", 5]], ["metier"], k=2, hierarchies={"metier": tree})


def test_one_persons_rows_do_not_make_a_class(run, out):
    rows = [["1", "F"]] * 3 + [[number, "M"] for number in range(2, 12)]
    result = run(["ipp", "sexe"], rows, ["sexe"], k=3, max_suppressed=30)
    assert read(out) == [{"sexe": "M"}] * 10
    assert result["columns_left_out"] == ["ipp"]


@pytest.mark.parametrize("title", ["", "Unnamed: 0", "N°", "ligne"])
def test_the_numbers_of_the_rows_do_not_survive(run, out, title):
    run([title, *HEADER], [[2 * place, *row] for place, row in enumerate(patients(100))], HEADER[:3])
    assert list(read(out)[0]) == HEADER


def test_empty_cells_are_a_class_that_the_file_still_shows(run, out):
    run(["sexe", "x"], [["", 1], ["", 2], ["H", 3], ["H", 4], ["homme", 5]], ["sexe"], k=2, drop=["x"])
    assert [row["sexe"] for row in read(out)] == ["H", "H", "H", "NA", "NA"]


@pytest.mark.parametrize("rows", [[["F", 1]] * 4, [["F", 1]] * 4 + [["M", 1]] * 4])
def test_a_target_out_of_reach_is_refused_and_nothing_is_written(run, out, rows):
    with pytest.raises(InputError, match="out of reach"):
        run(["sexe", "x"], rows, ["sexe"])
    assert not out.exists()


def test_a_file_that_does_not_read_back_at_k_is_deleted(run, out, monkeypatch):
    def faulty(path, header, rows, separator):
        write(path, header, [("17", "F", "75", "1"), *list(rows)[1:]])

    monkeypatch.setattr(generalise, "write_table", faulty)
    with pytest.raises(BlockedError, match="did not show k"):
        run(HEADER, patients(300), HEADER[:3])
    assert not out.exists()


def test_direct_identifiers_in_other_columns_do_not_pass_unnoticed(run, out):
    header = ["Nom", "Date de naissance", "sexe", "col4", "commentaire", "diagnostic", "sortie"]
    rows = [
        [
            "Quennevière",
            "19/07/1963",
            "F",
            "0639984127",
            "QUENNEVIERE revue ce jour",
            "Maladie de Parkinson",
            "01/03/2024",
        ],
        ["Abadie", "02/01/1970", "F", "0639984128", "écrire à a.q@example.org", "=1+1", "02/03/2024"],
    ]

    result = run(header, rows, ["sexe"], k=2)

    text = out.read_text(encoding="utf-8")
    assert not [value for value in ("QUENNEVI", "Abadie", "1963", "063998", "example.org") if value in text]
    assert [row["diagnostic"] for row in read(out)] == ["Maladie de Parkinson", "'=1+1"]
    assert result["columns_left_out"] == ["Nom", "Date de naissance"]
    assert result["cells_masked"] == {"col4": {"PHONE": 2}, "commentaire": {"PERSON": 1, "EMAIL": 1}}
    assert result["suggested_quasi"] == ["sortie"]
    assert run(header, rows, ["sexe"], k=2, keep=["nom"])["columns_unchecked"] == ["Nom"]


def test_the_table_is_never_written_over(tmp_path):
    path = write(tmp_path / "t.csv", HEADER, patients(50))
    with pytest.raises(InputError, match="replace the table"):
        generalise_table(path, path, GeneralisationPlan(["sexe"]), Policy.load("hds"))
