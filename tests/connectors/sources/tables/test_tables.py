import csv
import io
import sqlite3
import tracemalloc
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, strategies as st

from paravent import Subject
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns, TableLoader
from paravent.connectors.sources.tables.sql import SqlLoader
from paravent.connectors.sources.tables.table import open_table
from paravent.connectors.sources.tables.writer import write_csv, write_table
from paravent.errors import InputError
from tests.connectors.sources.files import load, saved, workbook

HEADER = ["ipp", "Né le", "poids", "note"]
ROWS = [["0042", "1951-04-02", "61.5", "œdème, stable"], ["0043", "1976-10-27", "80.25", ""]]
FRENCH = "ipp;Né le;poids;note\n0042;02/04/1951;61,5;œdème, stable\n0043;27 oct. 1976;80,25;\n"


def read(content):
    with open_table(Source("table", content)) as table:
        return table.header, list(table.respelt_rows())


@pytest.mark.parametrize(
    "content",
    [
        'ipp,Né le,poids,note\n0042,1951-04-02,61.5,"œdème, stable"\n0043,1976-10-27,80.25,\n'.encode(),
        FRENCH.encode("utf-8-sig"),
        FRENCH.replace("\n", "\r\n").encode("cp1252"),
        FRENCH.replace(";", "\t").encode("utf-16"),
        FRENCH.replace("\n", "\r").encode(),
        f"sep=;\n{FRENCH}".encode(),
        FRENCH.replace("stable", "\x1b[32mstable\x1b[0m").encode(),
        f"```csv\n{FRENCH}```\n".encode(),
        FRENCH.replace("note\n", "note\n-;(JJ/MM/AAAA);kg;\n").encode(),
        f"Suivi, mars 2024;;;\nExporté le;12/03/2024;;\n;;;\n{FRENCH};;;\n\n".encode(),
        FRENCH.replace("\n", ";;\n\n").encode(),
        "".join(f";{line}\n" for line in FRENCH.replace(";", " ; ").splitlines()).encode(),
        saved(
            workbook(
                Suivi=[
                    ["Titre"],
                    [],
                    HEADER,
                    ["0042", date(1951, 4, 2), 61.5, ROWS[0][3]],
                    [],
                    ["0043", datetime(1976, 10, 27), 80.25],
                ]
            )
        ),
    ],
    ids=range(13),
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert read(content) == (HEADER, ROWS)


@pytest.mark.parametrize("header", ["ipp;note", "ipp;note;poids;taille"])
def test_a_title_as_full_as_the_rows_is_not_the_header(header):
    assert read(f"Exporté le;12/03/2024\n{header}\n42;toux\n43;asthme\n".encode())[0] == header.split(";")


def test_a_row_of_units_goes_with_the_names_of_its_columns():
    [row] = load("a.csv", "ipp;poids;créatinine;taille_cm\n;[kg];µmol/L;cm\n42;61,5;88;170\n")
    assert row.page_content == "ipp : 42\npoids (kg) : 61.5\ncréatinine (µmol/L) : 88\ntaille cm : 170\n"


@pytest.mark.parametrize("rows", ["M;\nF;61", "42;kg\n43;61", ";NR\n43;61", '42;"a\n```\nb"\n43;```'])
def test_a_row_of_data_is_not_taken_for_units_or_a_fence(rows):
    assert len(read(f"a;b\n{rows}".encode())[1]) == 2


@pytest.mark.parametrize(
    ("written", "spelt"),
    [
        ("2/4/1951", "1951-04-02"),
        ("02-04-1951", "1951-04-02"),
        ("1951/4/2", "1951-04-02"),
        ("1er avril 1951", "1951-04-01"),
        ("02/04/21 9:05", "2021-04-02 09:05:00"),
        ("1951-04-02T00:00:00", "1951-04-02"),
        ("-1 250,5", "-1250.5"),
        *((cell, cell) for cell in ("31/02/1951", "1951-04-02", "0042", "13/8", "12 mg", "1.2.3456")),
    ],
)
def test_a_cell_has_one_spelling(written, spelt):
    assert read(f"a;b\nx;{written}".encode())[1] == [["x", spelt]]


def test_a_format_or_a_rank_in_a_columns_name_changes_nothing():
    [row] = load("a.csv", "Patient;Naissance (JJ/MM/AAAA);Tél. 2;Dose 2\nA12;02/04/1951;3615;5\n")
    assert [entity for _, _, entity in row.fields] == ["PERSON", "BIRTH_DATE", "PHONE"]


def test_an_accent_far_down_a_file_still_tells_its_encoding():
    assert read(b"a;b\n" + b"1;x\n" * 50_000 + "2;été\n".encode("cp1252"))[1][-1] == ["2", "été"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n1,2\n1,2\n3,4,5\n", "Row 4 has more cells"),
        ('a,b\n1,"coupé', "Row 2: a quote"),
        ("a,b\n1,01/02/2024\n2,03/14/2024\n", "Row 3: a date has its month first"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_row(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content.encode())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "N° patient;NOM;Prénom;Date de naissance;tél.\n42;Vasseur;Odile;02/04/51;3615\n"),
        (
            "a.jsonl",
            '{"patient_id": 42, "p": {"nom": "Vasseur", "firstName": "Odile"}, '
            '"dob": "1951-04-02", "tel": 3615}\n',
        ),
    ],
)
def test_a_row_declares_its_subject_and_identifying_cells(name, content):
    [row] = load(name, content)
    assert row.subjects == (Subject("42", "Odile", "Vasseur", date(1951, 4, 2)),)
    assert [entity for _, _, entity in row.fields] == [
        "PATIENT_ID",
        "PERSON",
        "PERSON",
        "BIRTH_DATE",
        "PHONE",
    ]


@pytest.mark.parametrize(
    "cell", ["7730512648", "7 730 512 648", "7,730,512,648", "7730512648,0", "7.730.512.648"]
)
def test_a_number_format_does_not_make_another_subject(cell):
    row, total = load("a.csv", f"ipp;note\n{cell};toux\nTotal;1\n")
    assert (row.subjects, total.subjects) == ((Subject("7730512648"),), ())


def test_a_comma_that_may_mark_thousands_is_not_made_a_point():
    assert read(b'a,b\n"1,250","1,280.5"')[1] == [["1,250", "1280.5"]]
    assert read(b"a;b\n1,250;1.280,5")[1] == [["1.250", "1280.5"]]


def test_a_rule_overrides_a_columns_name():
    columns = Columns({"Clé": "subject", "nom": "text", "secret": "drop"})
    [row] = TableLoader(Source("a.csv", b"cle,ipp,nom,secret\nA1,77,apixaban,x\n"), columns).load()
    assert (row.subjects, row.page_content) == ((Subject("A1"),), "cle : A1\nipp : 77\nnom : apixaban\n")
    assert [entity for _, _, entity in row.fields] == ["PATIENT_ID", "PATIENT_ID"]


def test_a_word_that_stands_for_no_value_is_no_identifier():
    [row] = load("a.csv", "ipp;contact;tel;médecin;nom\n42;oui;non renseigné;Roy;Inconnu\n")
    assert [row.page_content[start:end] for start, end, _ in row.fields] == ["42", "Roy", "Inconnu"]
    assert [item.value for item in row.known] == ["Roy"]


@pytest.mark.parametrize("name", ["long.csv", "long.xlsx"])
def test_memory_does_not_grow_with_the_rows(tmp_path, name):
    def peak(rows):
        path = tmp_path / name
        write_table(path, ["ipp", "note"], ([str(n % 50), f"{'stable ' * 20}{n}"] for n in range(rows)))
        next(TableLoader(path).lazy_load())  # Imports are not counted.
        tracemalloc.start()
        assert sum(1 for _ in TableLoader(path).lazy_load()) == rows
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(600) * 1.5 > peak(6000)


@given(st.text('=+-@;,\t\n" a1(', max_size=6), st.sampled_from(",;"), st.sampled_from(",;"))
def test_a_written_csv_cell_is_never_a_formula(start, written_with, opened_with):
    stream = io.BytesIO()
    write_csv(stream, [["x", f"{start}SUM(A1)"]], written_with)
    text = io.StringIO(stream.getvalue().decode("utf-8-sig"), newline="")
    cells = [cell for row in csv.reader(text, delimiter=opened_with) for cell in row]
    assert not any(cell.startswith(("=", "@", "+S", "-S")) for cell in cells)


def test_a_written_workbook_has_text_and_numbers_and_no_formula(tmp_path):
    write_table(tmp_path / "a.xlsx", ["a", "b", "c", "d"], [["=1+1", "-3.5", "", "007 <&>"]])
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == ["=1+1", -3.5, None, "007 <&>"]
    assert cells[0].data_type == "s"


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(InputError, match="characters at most"):
        write_table(tmp_path / "a.xlsx", ["a"], [["x" * 40_000]])
    assert not list(tmp_path.iterdir())


def test_a_query_only_reads(tmp_path):
    with sqlite3.connect(tmp_path / "dpi.db") as database:
        database.executescript("CREATE TABLE notes (ipp, note); INSERT INTO notes VALUES (42, 'stable')")
    url = f"sqlite:///{tmp_path}/dpi.db"
    with pytest.raises(InputError, match="must only read"):
        SqlLoader(url, "DELETE FROM notes RETURNING *").load()
    with pytest.raises(InputError, match="gives no row"):
        SqlLoader(url, "SELECT * FROM notes WHERE ipp = 0").load()
    assert [row.page_content for row in SqlLoader(url, "SELECT * FROM notes;").load()] == [
        "ipp : 42\nnote : stable\n"
    ]


def test_an_unreachable_database_is_reported_without_its_password(closed_port):
    with pytest.raises(InputError, match="cannot be reached") as raised:
        SqlLoader(f"postgresql://u:secret@127.0.0.1:{closed_port}/dpi", "SELECT 1").load()
    assert "secret" not in str(raised.value)


def test_a_row_with_no_subject_or_keyed_on_a_nir_needs_review():
    rows = load("a.csv", "ipp;note\n0042;stable\n;goutte\n295109912611193;asthme\n")
    assert [row.needs_review and row.needs_review.code for row in rows] == [
        None,
        "no_subject",
        "keyed_on_nir",
    ]
