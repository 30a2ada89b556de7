import json

import pytest

from paravent import Subject
from paravent.connectors.sources.batch import gather
from paravent.connectors.sources.manifest import read_manifest
from paravent.errors import InputError
from tests.connectors.sources.files import saved, workbook

PERSON = {"id": "7730512648", "given_name": "Odile", "family_name": "Vasseur", "birth_date": "1951-04-02"}


def entries(folder, content, name="manifest.csv"):
    (folder / name).write_bytes(content.encode("cp1252"))
    return read_manifest(folder / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "m.csv",
            "path,subject,given_name,family_name,birth_date\na/é.txt,7730512648,Odile,Vasseur,1951-04-02",
        ),
        (
            "m.csv",
            "Export;;\n\nIPP;NOM;Prénom;Née le;Nom du fichier\n"
            "7730512648;Vasseur;Odile;02/04/51;a\\é.txt\n;;;;",
        ),
        (
            "m.json",
            json.dumps({"subjects": [PERSON], "documents": [{"subject": PERSON["id"], "path": "a/é.txt"}]}),
        ),
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, patient, name, content):
    [entry] = entries(tmp_path, content, name)
    assert (entry.source.name, entry.source.content, entry.subjects) == (
        "a/é.txt",
        tmp_path / "a/é.txt",
        (patient,),
    )


def test_a_folder_named_for_a_day_keeps_its_spelling(tmp_path):
    assert entries(tmp_path, "path;subject\n12.03.2024;1")[0].source.name == "12.03.2024"


def test_a_bad_row_does_not_stop_the_others(tmp_path):
    rows = "a,1,hier\nb,,\nc,7.73E+09,\nd,4,\nd,5,\ne,6,01/01/1950\nf,6,01/01/1960\n"
    a, b, c, d, e, _ = entries(tmp_path, f"path,subject,birth_date\n{rows}")
    assert "row 2: The birth date" in a.fault
    assert "no subject" in b.needs_review
    assert "rounded" in c.fault
    assert (a.fault.code, b.needs_review.code, c.fault.code) == ("bad_birth_date", "no_subject", "rounded_id")
    assert d.subjects == (Subject("4"), Subject("5"))
    assert "two names or birth dates" in e.needs_review


def test_a_manifest_without_its_columns_says_which_it_needs(tmp_path):
    with pytest.raises(InputError, match=r"manifest\.csv: .*path and subject"):
        entries(tmp_path, "a,b\n1,2")


def test_a_folders_own_manifest_is_used_and_a_flag_that_disagrees_needs_review(tmp_path):
    for name in ("a.txt", "b.txt", "README.md"):
        (tmp_path / name).write_text("x")
    entries(tmp_path, "path,subject\na.txt,1\nmissing.txt,1")
    found = [(entry.source.name, entry.subjects) for entry in gather([tmp_path], None, ())]
    assert found == [("a.txt", (Subject("1"),)), ("b.txt", ()), ("missing.txt", (Subject("1"),))]
    assert "disagree" in gather([tmp_path], None, (Subject("2"),))[0].needs_review


@pytest.mark.parametrize("last", ["Total;2", "TOTAL : 2 fichiers;", ";Total général", "Sous-total;2"])
def test_a_row_of_totals_is_no_file(tmp_path, last):
    (tmp_path / "liste.csv").write_text(f"fichier;ipp\na.txt;p1\ntotal.txt;p2\n{last}\n")
    assert [entry.source.name for entry in read_manifest(tmp_path / "liste.csv")] == ["a.txt", "total.txt"]


def test_an_id_that_a_workbook_shows_with_zeros_is_also_the_number_that_it_holds(tmp_path):
    book = workbook(a=[["fichier", "ipp"], ["a.txt", 42]])
    book.active["B2"].number_format = "0000"
    (tmp_path / "m.xlsx").write_bytes(saved(book))
    assert read_manifest(tmp_path / "m.xlsx")[0].subjects == (Subject("0042", identifiers=["42"]),)
