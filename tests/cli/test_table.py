import json
from pathlib import Path

import pytest

from tests.evidence.tables.files import patients, read, write


@pytest.fixture
def table(paravent):
    rows = [[f"P{number}", *row] for number, row in enumerate(patients(300))]
    write(Path("t.csv"), ["ipp", "age", "sexe", "cp", "mesure"], rows)


def test_assess_then_generalise_then_assess_again(paravent, table):
    quasi = ["--quasi", "age, sexe", "--quasi", "cp"]
    before = json.loads(paravent("table", "assess", "t.csv", *quasi, "--json").out)
    ran = paravent("table", "anonymize", "t.csv", *quasi, "--k", "5", "--out", "out.csv")
    after = paravent("table", "assess", "out.csv", *quasi, "--sensitive", "mesure")

    assert (before["k"], before["rows"]) == (1, 300)
    assert before["unique_rows"] > 200
    assert (ran.status, after.status) == (0, 0)
    assert ran.out.splitlines()[0] == after.out.splitlines()[0] == "k = 5"
    assert "ipp" in ran.err
    assert "ipp" not in read(Path("out.csv"))[0]
    assert "anonym" not in ran.out + ran.err
    assert "mesure: l = " in after.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["assess", "t.csv"], "Likely: age,sexe,cp"),
        (["assess", "absent.csv", "--quasi", "age"], "no such file"),
        (["anonymize", "t.csv", "--quasi", "age", "--k", "400", "--out", "out.csv"], "out of reach"),
    ],
)
def test_a_refusal_is_one_line(paravent, table, arguments, cause):
    ran = paravent("table", *arguments)
    [line] = ran.err.splitlines()
    assert (ran.status, ran.out) == (1, "")
    assert cause in line
