import io
import json
import sys
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pytest
from sqlalchemy import create_engine

from tests.connectors.sources.files import LETTER, busy_word, load, mail, pdf, saved, unzipped, workbook
from tests.store.servers import PostgresServer


@pytest.fixture
def run(paravent, monkeypatch):
    def with_files(*arguments, files=None, stdin=b""):
        for name, content in (files or {}).items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return paravent(*arguments)

    return with_files


@pytest.fixture
def postgres_url():
    with closing(PostgresServer()) as server:
        server.start()
        yield f"postgresql://paravent@127.0.0.1:{server.port}/postgres"


def left_in(path, words):
    content = Path(path).read_bytes()
    raw = content if path.endswith(".csv") else b"".join([*unzipped(content).values(), content])
    read = raw.decode(errors="ignore") + "".join(part.page_content for part in load(path, content))
    return [word for word in words if word.lower() in read.lower()]


def test_ingest_lists_each_file_and_its_exit_status_says_the_worst(run):
    files = {"d/a.txt": LETTER, "d/manifest.csv": "fichier;ipp;nom\na.txt;42;Vasseur", "b.txt": "Toux."}
    assert run("ingest", "d", files=files) == (
        0,
        "",
        "indexed      a.txt (42)\n1 indexed, 0 unchanged, 0 quarantined, 0 rejected.\n",
    )
    assert run("ingest", "b.txt")[0] == 3
    status, out, err = run("ingest", "absent.txt", "b.txt", "--subject", "43", "--json")
    assert (status, [file["status"] for file in json.loads(out)["files"]]) == (1, ["rejected", "indexed"])
    assert err.startswith("rejected     absent.txt: There is no such file.")


def test_ingest_names_the_flag_that_removes_an_earlier_exports_rows(run):
    run("ingest", "a.csv", files={"a.csv": "ipp;note\np1;toux"})
    assert "--replace" in run("ingest", "a.csv", files={"a.csv": "ipp;note\np2;toux"})[2]
    assert "removed: 1" in run("ingest", "a.csv", "--replace")[2]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "give files"),
        (["a", "--family-name", "Vasseur"], 2, "one --subject"),
        (["a", "--subject", "1", "--birth-date", "hier"], 1, "birth date"),
        (["a", "--subject", "295109912611193"], 1, "NIR"),
        (["--sql", "SELECT 1"], 2, "PARAVENT_SOURCE_URL"),
        (["--manifest", "absent.csv"], 1, "absent.csv: There is no such file"),
    ],
)
def test_bad_flags_are_refused_before_a_store_is_made(run, arguments, status, cause):
    code, _, err = run("ingest", *arguments)
    assert (code, cause in err, Path("data").exists()) == (status, True, False)


def test_a_postgresql_query_is_ingested_by_its_subject_column(run, postgres_url, monkeypatch):
    engine = create_engine(postgres_url)
    with engine.begin() as database:
        database.exec_driver_sql(
            "CREATE TABLE notes AS SELECT 'p' || n AS cle, 'Vasseur' AS nom, DATE '2024-03-12' AS jour, "
            "'Toux, revue par le Dr Kermarrec' AS note FROM generate_series(1, 3) n"
        )
    engine.dispose()
    monkeypatch.setenv("PARAVENT_SOURCE_URL", postgres_url)
    query = "SELECT * FROM notes WHERE note LIKE 'Toux%' ORDER BY cle"
    assert run("ingest", "--sql", query, "--column", "cle=subject")[2].startswith(
        "indexed      query (p1, p2, p3)"
    )
    _, found, _ = run("search", "toux", "--subject", "p2")
    assert "Toux" in found
    assert not [word for word in ("Vasseur", "Kermarrec", "2024") if word in found]
    assert "must only read" in run("ingest", "--sql", "DROP TABLE notes")[2]


def test_anonymize_prints_only_the_text_and_shares_aliases_across_files(run):
    files = {
        "a.pdf": pdf("Vue par le Dr Yann Kermarrec."),
        "b.txt": "",
        "c.txt": "Dr Tanguy, puis Dr Kermarrec.",
    }
    status, out, err = run("anonymize", *files, files=files)
    assert out == (
        "==> document 1 <==\nVue par le Dr [PERSONNE_001].\n"
        "==> document 3 <==\nDr [PERSONNE_002], puis Dr [PERSONNE_001].\n"
    )
    assert (status, err) == (1, "b.txt: The file is empty. Export it again, or leave it out.\n")


def test_anonymize_reads_standard_input_and_gives_json(run):
    status, out, _ = run(
        "anonymize", "-", "--json", "--family-name", "Penhoat", stdin=b"Revu penhoat ce jour."
    )
    result = json.loads(out)
    assert (status, result["text"]) == (0, "Revu [PERSONNE_001] ce jour.")
    assert [(finding["start"], finding["end"]) for finding in result["findings"]] == [(5, 12)]
    assert result["report"]["counts"]["direct"] == {"PERSON": 1}


def test_a_file_that_was_not_wholly_read_is_blocked_and_nothing_is_written(run):
    status, _, err = run(
        "anonymize", "a.eml", "--out", "b.txt", files={"a.eml": mail(a_pdf=pdf("x", encrypt="s"))}
    )
    assert (status, "encrypted" in err, [path.name for path in Path().iterdir()]) == (3, True, ["a.eml"])


def test_a_mailbox_is_printed_without_the_message_that_cannot_be_read(run):
    opening = b"\nFrom a@hopital.example Tue Mar 12 09:30:00 2024\n"
    sealed = opening + b"Subject: a\nContent-Type: application/pkcs7-mime\n\nAAAA"
    status, out, err = run("anonymize", "a.mbox", files={"a.mbox": sealed + opening + mail("Toux.")})
    assert (status, "Toux." in out, "Message 1: The message is encrypted" in err) == (0, True, True)
    assert run("anonymize", "b.mbox", files={"b.mbox": sealed})[:2] == (3, "")


def test_a_word_copy_keeps_its_form_and_no_identifier_in_any_part(run):
    assert run("anonymize", "Vasseur.docx", "--out", "copies", files={"Vasseur.docx": busy_word()})[0] == 0
    names = ["Vas", "seur", "Kermarrec", "Quiniou", "Marchadour", "Abgrall", "Penhoat", "Guivarch", "Tanguy"]
    assert left_in("Vasseur.docx", names) == names
    assert left_in("copies/document-001.docx", [*names, "98 12", "hopital.example"]) == []
    copy = docx.Document("copies/document-001.docx")
    assert [cell.text for cell in copy.tables[0].rows[0].cells] == ["Créatinine", "88 µmol/L"]
    assert copy.sections[0].header.paragraphs[0].text.startswith("Dr [PERSONNE_")
    assert any(run.bold for paragraph in copy.paragraphs for run in paragraph.runs)
    assert any(paragraph.text.endswith("], sous apixaban.") for paragraph in copy.paragraphs)


def test_a_table_copy_keeps_its_values_and_no_identifier_or_formula(run):
    rows = [
        ["ipp", "nom", "poids", "note", "chambre"],
        ["12", "Petit", 61.5, "=1+1 vue par le Dr Kermarrec", "B4"],
    ]
    book = workbook(**{"Dr Tanguy": rows})
    book.properties.creator = "Yannick Abgrall"
    book.active["A2"].comment = openpyxl.comments.Comment("Penhoat", "Quiniou")
    files = {
        "a.xlsx": saved(book),
        "b.csv": "\n".join(";".join(map(str, row)) for row in rows).replace(".", ","),
    }
    assert run("anonymize", *files, "--out", "o", "--column", "chambre=drop", files=files)[0] == 0
    for path in ("o/document-001.xlsx", "o/document-002.csv"):
        assert (
            left_in(path, ["Petit", "Kermarrec", "Tanguy", "Abgrall", "Penhoat", "Quiniou", "chambre"]) == []
        )
    assert Path("o/document-002.csv").read_text("utf-8-sig").splitlines() == [
        "ipp;nom;poids;note",
        "[IPP_001];[PERSONNE_002];61,5;'=1+1 vue par le Dr [PERSONNE_003]",
    ]
    assert openpyxl.load_workbook("o/document-001.xlsx").active["C2"].value == 61.5


def test_out_never_replaces_its_input_or_pretends_to_be_another_format(run):
    assert "would replace" in run("anonymize", "a.txt", "--out", "a.txt", files={"a.txt": LETTER})[2]
    assert "cannot be written as .pdf" in run("anonymize", "a.txt", "--out", "b.pdf")[2]
    assert [path.name for path in Path().iterdir()] == ["a.txt"]


def test_a_misspelt_column_rule_stops_before_anything_is_printed(run):
    status, out, err = run("anonymize", "a.csv", "--column", "cel=OTHER_ID", files={"a.csv": "cle,n\nA1,2"})
    assert (status, out, '"cel"' in err) == (1, "", True)
