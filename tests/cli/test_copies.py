"""Copies through the command and the upload service: their origins of dates, reports and audit entries."""

import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from paravent import Caller, Gateway, Subject
from paravent.errors import PermissionDeniedError
from paravent.gateway import context_of
from paravent.services import copy_upload
from tests.connectors.sources.files import LETTER, hl7, needs_tesseract, pdf, saved, word, workbook

SMALL_PDF = pdf(lambda page: page.drawString(20, 50, "Vue par le Dr Kermarrec."), pagesize=(300, 99))


def write(**files):
    for name, content in files.items():
        path = Path(".".join(name.replace("__", "/").rsplit("_", 1)))
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def report_of(path):
    return json.loads(Path(f"{path}.report.json").read_text())


def dates_in(path):
    return re.findall(r"\[(DATE[^]]*)\]", Path(path).read_text())


def copies_logged(subject):
    with Gateway.open("data") as gateway:
        store = context_of(gateway).store
        return [event["details"] for event in store.history(store.record(subject), "copy")]


def test_each_subject_or_else_each_file_has_its_own_origin_and_the_manifest_is_no_document(paravent):
    write(
        d__a_txt="Vue le 12/03/2024.",
        d__b_txt="Vue le 22/03/2024.",
        d__c_txt="Revu penhoat le 02/04/2024, après le 12/03/2024.",
        d__e_txt="Vue le 05/05/2024.",
        d__f_txt="Vue le 07/05/2024.",
        d__manifest_csv="fichier;ipp;nom\na.txt;1;Vasseur\nb.txt;1;Vasseur\nc.txt;2;Penhoat",
    )
    status, _, err = paravent("anonymize", "d", "--out", "o")
    copies = sorted(Path("o").glob("*.txt"))
    assert (status, len(list(Path("o").iterdir())), "does not compare" in err) == (0, 10, True)
    assert list(map(dates_in, copies)) == [
        ["DATE_001 J+0"],
        ["DATE_002 J+10"],
        ["DATE_001 J+0", "DATE_002 J-21"],
        ["DATE_001 J+0"],
        ["DATE_001 J+0"],
    ]
    assert [report_of(path)["date_origin"] for path in copies] == [1, 1, 2, 3, 4]
    assert "penhoat" not in copies[2].read_text()


@pytest.mark.parametrize("name", ["o.csv", "o.txt"])
def test_each_subject_of_a_table_has_their_own_origin(paravent, name):
    write(a_csv="ipp;note\np1;vu le 12/03/2024\np2;vu le 20/03/2024\np1;vu le 14/03/2024")
    paravent("anonymize", "a.csv", "--out", name)
    assert dates_in(name) == ["DATE_001 J+0", "DATE_001 J+0", "DATE_002 J+2"]
    report = report_of(name)
    assert (report["date_origin"], report["counts"]["quasi"]) == ("one for each subject", {"DATE": 3})


def test_shifted_dates_move_by_another_number_of_days_in_each_file(paravent):
    write(
        site_yaml="extends: hds\nentities:\n  DATE: shift",
        **{f"d__{n}_txt": "Vue le 12/03/2024." for n in range(5)},
    )
    days = re.findall(r"\d+/\d+/\d+", paravent("anonymize", "d", "--policy", "site.yaml").out)
    assert (len(days), len(set(days)) > 1, "12/03/2024" in days) == (5, True, False)


def test_a_report_says_what_was_done_and_names_no_value(paravent):
    write(Vasseur_txt=LETTER + "Elle est boulangère.")
    paravent("anonymize", "Vasseur.txt", "--out", "o.txt")
    report = report_of("o.txt")
    hashes, source = report["hashes"], hashlib.sha256(Path("Vasseur.txt").read_bytes()).digest()
    assert hashes["output"] == hashlib.sha256(Path("o.txt").read_bytes()).hexdigest()
    assert (
        hashes["source"]
        == hashlib.scrypt(
            source, salt=bytes.fromhex(hashes["source_salt"]), n=2**14, r=8, p=1, dklen=32
        ).hex()
    )
    assert report["counts"]["direct"] == {"PERSON": 1, "BIRTH_DATE": 1, "PHONE": 1}
    assert (report["counts"]["kept"], "PROFESSION" in report["kept_by_policy"]) == ({"PROFESSION": 1}, True)
    assert (report["personal_data"], report["audited"], bool(report["operator"])) == (True, False, True)
    assert not re.search(f"Vasseur|Odile|{source.hex()}", json.dumps(report))
    assert sorted(path.name for path in Path().iterdir()) == ["Vasseur.txt", "o.txt", "o.txt.report.json"]


@needs_tesseract
def test_a_pdf_is_copied_as_a_pdf_only_on_request(paravent):
    write(d__a_pdf=SMALL_PDF, d__b_txt="Toux.")
    assert paravent("anonymize", "d", "--out", "plain").status == 0
    assert paravent("anonymize", "d", "--out", "o", "--pdf").status == 0
    assert sorted(path.name for path in Path("plain").glob("*-00?.???")) == [
        "document-001.txt",
        "document-002.txt",
    ]
    assert Path("o/document-001.pdf").read_bytes().startswith(b"%PDF")
    assert Path("o/document-002.txt").read_text() == "Toux."
    assert paravent("anonymize", "d", "--pdf").status == 2


def test_a_copy_is_audited_under_each_subject_whom_the_store_or_the_file_names(paravent):
    write(a_txt=LETTER, b_hl7=hl7(), c_csv="ipp;note\np1;toux\np2;fièvre", stranger_txt="Toux.")
    paravent("ingest", "a.txt", "--subject", "p1", "--family-name", "Vasseur")
    paravent("ingest", "b.hl7", "c.csv")
    files = ["a.txt", "b.hl7", "c.csv", "stranger.txt"]
    status, _, err = paravent("anonymize", *files, "--out", "o", "--recipient", "Expert judiciaire")
    assert (status, re.findall(r"(\S+): The store has no record", err)) == (0, ["stranger.txt"])
    assert {
        subject: [each["file"] for each in copies_logged(subject)] for subject in ("p1", "p2", "7730512648")
    } == {
        "p1": ["document-001.txt", "document-003.csv"],
        "p2": ["document-003.csv"],
        "7730512648": ["document-002.txt"],
    }
    entry, report = copies_logged("p1")[0], report_of("o/document-001.txt")
    assert (entry["recipient"], entry["sha256"], entry["copy"]) == (
        "Expert judiciaire",
        report["hashes"]["output"],
        report["copy"],
    )
    assert report["hashes"]["source_salt"] is None

    paravent("subject", "restrict", "p2", "--reason", "opposition")
    status, _, err = paravent("anonymize", "c.csv", "--out", "r/again.csv")
    assert (status, "restricted" in err, list(Path("r").iterdir())) == (1, True, [])


def test_a_recipient_needs_a_store_and_the_policys_leave(paravent):
    write(a_txt="Toux.", site_yaml="extends: hds\nrecipients:\n  labo: {perimeter: outside}")
    status, _, err = paravent("anonymize", "a.txt", "--out", "o.txt", "--recipient", "labo")
    assert (status, "no store" in err) == (1, True)
    Gateway.open("data").close()
    assert (
        paravent(
            "anonymize", "a.txt", "--out", "o.txt", "--recipient", "labo", "--policy", "site.yaml"
        ).status
        == 3
    )
    assert not Path("o.txt").exists()


@pytest.mark.parametrize(
    ("name", "content", "opening"),
    [
        pytest.param("a.pdf", SMALL_PDF, b"%PDF", marks=needs_tesseract, id="pdf"),
        pytest.param("a.docx", saved(word("Vue par le Dr Kermarrec.")), b"PK", id="docx"),
        pytest.param("a.xlsx", saved(workbook(a=[["note"], ["Vue par le Dr Kermarrec."]])), b"PK", id="xlsx"),
        pytest.param("a.txt", b"Vue par le Dr Kermarrec.", b"Vue par le Dr [PERSONNE_001].", id="txt"),
    ],
)
def test_an_upload_gives_its_text_its_findings_and_a_copy(gateway, name, content, opening):
    copy = copy_upload(context_of(gateway), name, content)
    assert [copy.read[each.start : each.end] for each in copy.findings] == ["Kermarrec"]
    assert ("Dr [PERSONNE_001]." in copy.text, copy.content.startswith(opening)) == (True, True)
    assert (copy.suffix, copy.report["counts"]["direct"]) == (name[1:], {"PERSON": 1})


def test_an_upload_needs_the_permission_and_the_reach(gateway):
    for caller in (Caller("a", {"ingest"}), Caller("b", {"search"}, ["p2"])):
        with pytest.raises(PermissionDeniedError):
            copy_upload(replace(context_of(gateway), caller=caller), "a.txt", b"Toux.", Subject("p1"))


def test_an_id_that_a_workbook_shows_with_zeros_leads_to_the_record_that_it_had(paravent):
    book = workbook(a=[["ipp", "note"], [42, "toux"], [43, "fièvre"]])
    book.active["A2"].number_format = book.active["A3"].number_format = "0000"
    write(a_txt="Asthme.", b_xlsx=saved(book))
    paravent("ingest", "a.txt", "--subject", "42")
    assert paravent("ingest", "b.xlsx").status == 0
    with Gateway.open("data") as gateway:
        record = context_of(gateway).store.record
        assert (record("42"), record("43")) == (record("0042"), record("0043"))
        assert len(record("42").document_ids()) == 2
