from dataclasses import replace
from datetime import date

import pytest

from paravent import Subject
from paravent.connectors.sources.batch import gather
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.pdf import reader as pdf_reader
from paravent.connectors.sources.source import Source
from paravent.connectors.sources.tables.rows import Columns
from paravent.errors import UnknownSubjectError
from paravent.services.files.clues import folder_identity, folder_subject
from paravent.services.files.ingest import ingest_files
from paravent.store.formats import Listing
from tests.connectors.sources.files import LETTER, cda, hl7, mail, pdf, saved, scan, workbook

EARLIER_ROWS_KEPT = "Rows kept from an earlier export of this name, which this one does not have"
KARIM = Subject("7730588120", "Karim", "Benali", date(1976, 10, 27))


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "dossiers"


@pytest.fixture
def run(gateway, folder):
    """Writes the files, ingests the whole folder, and gives its results."""

    def ingest(files, *subjects, replaces=False, **options):
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        entries = [replace(entry, replaces=replaces) for entry in gather([folder], None, subjects)]
        return list(ingest_files(gateway._context, entries, **options))

    return ingest


def statuses(results):
    return [result.status for result in results]


def passages(gateway, subject_id):
    return [passage.page_content.strip() for passage in gateway.search("suivi", subject_id, k=99)]


def test_folders_name_the_subjects_and_a_bad_file_does_not_stop_the_batch(run, gateway):
    results = run(
        {"pat-1/a.txt": "", "pat-1/b.pdf": pdf(LETTER), "pat-2/c.txt": "Asthme stable.", "z.txt": "Toux."}
    )
    assert statuses(results) == ["rejected", "indexed", "indexed", "quarantined"]
    assert passages(gateway, "pat-2") == ["Asthme stable."]
    assert "no subject" in results[3].reason
    assert statuses(run({})) == ["rejected", "unchanged", "unchanged", "quarantined"]
    assert len(gateway.review.pending()) == 1


@pytest.mark.parametrize(
    ("path", "subject"),
    [
        ("dossiers/7730512648/2024", "7730512648"),
        ("dossiers/2024/pat-7", "pat-7"),
        ("pat-7/courriers", "pat-7"),
        ("dossiers/VASSEUR Odile", "VASSEUR Odile"),
        ("dossiers/vasseur", "vasseur"),
        *(
            (f"dossiers/{name}", None)
            for name in ("courriers", "hl7v2", "2024", "20240312", "lot 0042", "Cardiologie")
        ),
        *((f"dossiers/{name}", None) for name in ("Chambre 214", "UF 4521", "Consultations Marie")),
        ("dossiers/H-4521", "H-4521"),
    ],
)
def test_a_folder_counts_only_if_it_is_named_like_a_subject(path, subject):
    assert folder_subject(path.split("/"), LETTER, always=False) == subject


@pytest.mark.parametrize(
    ("folder", "subject"),
    [
        ("7730512648_VASSEUR_Odile", Subject("7730512648", "Odile", "VASSEUR")),
        ("Vasseur (7730512648)", Subject("7730512648")),
        ("IPP 7730512648", Subject("7730512648")),
        ("MARTIN Jean-Pierre", Subject("MARTIN Jean-Pierre", "Jean-Pierre", "MARTIN")),
        ("Odile Vasseur 02041951", Subject("Odile Vasseur 02041951", "Odile", "Vasseur")),
        *((name, Subject(name)) for name in ("patient-000014", "H0012345", "7730512648")),
    ],
)
def test_a_folder_gives_its_number_and_its_name(folder, subject):
    assert folder_identity(folder, always=False) == subject


def test_a_folder_named_for_the_headers_patient_agrees_with_it(run):
    results = run({"VASSEUR Odile/a.hl7": hl7(), "VASSEUR Odile/b.hl7": hl7("7730588120", "BENALI^Karim")})
    assert statuses(results) == ["indexed", "quarantined"]


def test_a_mistyped_id_does_not_rename_its_subject(run, patient):
    run({"a.txt": "Toux."}, patient)
    assert statuses(run({"a.txt": "Asthme."}, Subject(patient.id, family_name="Benali"))) == ["quarantined"]


def test_twins_without_a_number_are_two_subjects(run):
    twins = {f"{name}.hl7": hl7("", f"ROY^{name}", nir="") for name in ("Julie", "Julien")}
    assert len({result.subjects[0] for result in run(twins)}) == 2


def test_the_store_and_its_key_are_never_read_as_documents(gateway, tmp_path):
    (tmp_path / "a.txt").write_text("Toux.")
    assert (tmp_path / "data.key").exists()
    (tmp_path / "coffre.json").write_bytes((tmp_path / "data.key").read_bytes())
    (tmp_path / "paravent.toml").write_text('master_key_file = "coffre.json"')
    assert [entry.source.name for entry in gather([tmp_path], None, ())] == ["a.txt"]


def test_a_released_file_can_be_erased_by_its_path(run, gateway, folder):
    run({"a.txt": "Toux."})
    gateway.review.release(gateway.review.pending()[0].id, subject=Subject("p1", "Lise", "Penhoat"))
    gateway.erase("p1", reason="misfiled", document=str(folder / "a.txt"))
    assert passages(gateway, "p1") == []


def test_by_folder_takes_any_name(run):
    assert run({"abc/a.txt": "Toux."}, by_folder=True)[0].subjects == ["abc"]


@pytest.mark.parametrize(
    ("subject", "content", "status"),
    [
        (Subject("7730512648"), hl7(), "indexed"),
        (Subject("pat-1", "Odile", "Vasseur"), hl7(), "indexed"),
        (Subject("pat-1", "Odile", "Tanguy", date(1951, 4, 2)), hl7(), "indexed"),
        (Subject("pat-1"), hl7(number=""), "indexed"),
        (Subject("pat-1"), hl7(), "quarantined"),
        (Subject("7730512649", "Odile", "Vasseur"), hl7(), "quarantined"),
        (Subject("7730512648", "Karim", "Benali"), hl7(), "quarantined"),
        (Subject("pat-1", "Odette", "Vasseur", date(1951, 4, 2)), hl7(number=""), "quarantined"),
        (Subject("7730512648"), cda("", patients=2), "quarantined"),
        (KARIM, LETTER, "quarantined"),
        (KARIM, "M. Benali vit avec sa fille Lina, née le 12/03/2010.", "indexed"),
        (KARIM, "IPP : 7730512648\nToux.", "quarantined"),
        (KARIM, "IPP : 7730588120\nToux.\n\nIPP : 7730512648\nAsthme.", "quarantined"),
        (KARIM, "nom;ddn\nBenali;27/10/1976\nVasseur;02/04/1951", "quarantined"),
    ],
    ids=range(14),
)
def test_a_file_that_disagrees_with_its_subject_is_held_in_nobodys_record(
    run, gateway, subject, content, status
):
    [result] = run({"a.csv" if content.startswith("nom") else "a": content}, subject)
    assert result.status == status
    assert [held.subject for held in gateway.review.pending()] == [None] * (status == "quarantined")


def test_a_flag_and_a_folder_that_disagree_hold_the_file(run):
    assert statuses(run({"pat-1/a.txt": "Toux.", "pat-2/a.txt": "Asthme."}, Subject("pat-1"))) == [
        "indexed",
        "quarantined",
    ]


def test_one_patient_is_one_subject_with_or_without_a_number_and_a_namesake_is_held(run):
    results = run({"1.hl7": hl7(), "2.hl7": hl7(number=""), "3.hl7": hl7(number="", nir="251042915100118")})
    assert [(result.status, result.subjects) for result in results] == [
        *[("indexed", ["7730512648"])] * 2,
        ("quarantined", []),
    ]


def test_a_letter_that_another_subject_holds_is_held_but_a_leaflet_is_not(run):
    leaflet = "Restez à jeun avant l'examen."
    results = run({"p1/a.txt": LETTER, "p1/b.txt": leaflet, "p2/a.txt": LETTER, "p2/b.txt": leaflet})
    assert statuses(results) == ["indexed", "indexed", "quarantined", "indexed"]
    assert "another subject's record" in results[2].reason


def test_a_held_file_is_settled_by_a_subject_or_by_review_for_good(run, gateway):
    run({"a.txt": "Toux.", "b.txt": "Asthme."})
    gateway.review.release(gateway.review.pending()[0].id, subject=Subject("p1", "Lise", "Penhoat"))
    assert sorted(statuses(run({}))) == ["quarantined", "unchanged"]
    run({}, Subject("p1"))
    assert (sorted(passages(gateway, "p1")), gateway.review.pending()) == (["Asthme.", "Toux."], [])


def test_a_shorter_file_leaves_no_stale_page(run, gateway):
    short, long = pdf("Toux.", invariant=1), pdf("Toux.", "Asthme.", invariant=1)
    for content in (short, long, short):
        run({"p1/a.pdf": content})
    assert passages(gateway, "p1") == ["Toux."]


def test_an_export_under_a_used_name_loses_nothing_until_it_is_said_to_replace(run, gateway):
    def notes():
        return [sorted(text.split()[-1] for text in passages(gateway, one)) for one in ("p1", "p2", "p3")]

    run({"a.csv": "ipp;note\np1;toux\np1;asthme\np2;goutte\n;otite\n"})
    [added] = run({"a.csv": "ipp;note\np1;angine\np3;zona\np3;zona\np1;asthme\n"})
    assert notes() == [["angine", "asthme", "toux"], ["goutte"], ["zona", "zona"]]
    assert (added.notes, len(gateway.review.pending())) == ([f"{EARLIER_ROWS_KEPT}: 3."], 1)

    [replaced] = run({}, replaces=True)
    assert notes() == [["angine", "asthme"], [], ["zona", "zona"]]
    assert (replaced.notes, gateway.review.pending()) == (["Parts of its earlier version removed: 2."], [])
    assert statuses(run({})) == ["unchanged"]


def test_a_batch_of_messages_under_a_used_name_loses_nothing(run, gateway):
    odile, karim = hl7(), hl7("7730588120", "BENALI^Karim", nir="")
    run({"a.hl7": odile + karim})
    [result] = run({"a.hl7": odile + hl7("7730599000", "ROY^Julie", nir="")})
    assert (result.notes, len(passages(gateway, KARIM.id))) == ([f"{EARLIER_ROWS_KEPT}: 1."], 1)
    run({"a.hl7": karim})
    assert [bool(passages(gateway, one)) for one in ("7730512648", "7730599000")] == [True, True]
    run({}, replaces=True)
    assert [len(passages(gateway, one)) for one in ("7730512648", KARIM.id, "7730599000")] == [0, 1, 0]


def test_a_table_that_was_held_whole_leaves_review_once_its_column_is_named(run, gateway):
    assert statuses(run({"a.csv": "cle;note\np1;toux\n"})) == ["quarantined"]
    assert statuses(run({}, columns=Columns({"cle": "subject"}))) == ["indexed"]
    assert gateway.review.pending() == []


def test_a_path_or_upload_name_used_again_for_another_subject_removes_nothing(run, gateway):
    run({"a.txt": "Toux."}, Subject("p1"))
    run({"a.txt": "Asthme."}, Subject("p2"))
    uploads = [FileEntry(Source("b.csv", f"ipp;note\n{name};goutte".encode())) for name in ("p1", "p2")]
    assert statuses(ingest_files(gateway._context, uploads)) == ["indexed", "indexed"]
    assert [len(passages(gateway, name)) for name in ("p1", "p2")] == [2, 2]


def test_a_fault_late_in_a_file_stores_none_of_it(run, gateway, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    table = "ipp;note\n" + "p1;toux\n" * 300 + 'p1;"coupé'
    assert statuses(run({"p1/a.pdf": pdf("Toux.", scan()), "b.csv": table})) == ["rejected", "rejected"]
    with pytest.raises(UnknownSubjectError):
        passages(gateway, "p1")


def test_a_resumed_run_reads_only_the_files_that_were_not_finished(run, gateway, monkeypatch):
    read, load = [], pdf_reader.PdfLoader.lazy_load
    monkeypatch.setattr(pdf_reader.PdfLoader, "lazy_load", lambda self: read.append(1) or load(self))
    steps = iter(range(4))  # Two pages read and stored, then the next file's first page.

    def interrupt():
        if next(steps, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run({"p1/a.pdf": pdf("Toux.", "Asthme."), "p1/b.pdf": pdf("Goutte.")}, on_part=interrupt)
    read.clear()
    assert (statuses(run({})), len(read)) == (["unchanged", "indexed"], 1)


def test_an_erased_subjects_rows_and_files_do_not_come_back_even_as_held(run, gateway):
    files = {"a.csv": "ipp;note\n7730512648;toux\np2;goutte\n", "b.xml": cda("", patients=2)}
    run(files)
    gateway.erase("7730512648", reason="art. 17")
    table, document = run({})
    assert (table.parts, document.status) == ({"rejected": 1, "unchanged": 1}, "rejected")
    assert gateway.review.pending() == []


def test_names_of_files_sheets_and_attachments_do_not_reach_a_search(run, gateway, patient):
    sheet = saved(workbook(**{"Mme Vasseur": [["examen", "résultat"], ["Hb", 12]]}))
    files = {
        "VASSEUR_Odile_02041951.xlsx": sheet,
        "CR_Dr_Kermarrec.eml": mail("Ci-joint.", Penhoat_txt=b"Toux."),
    }
    assert statuses(run(files, patient)) == ["indexed", "indexed"]
    found = str(gateway.search("suivi", patient.id, k=9)).lower()
    assert not [
        name for name in ("vasseur", "odile", "02041951", "kermarrec", "penhoat", "quiniou") if name in found
    ]


def test_a_patients_file_is_refused_as_a_reference(run):
    assert statuses(run({"a.hl7": hl7(), "b.md": "# Protocole"}, reference=True)) == ["rejected", "indexed"]


def test_a_header_never_renames_a_subject(run, gateway, patient):
    married = replace(patient, family_name="Tanguy")
    run({"a.hl7": hl7()}, married)
    assert gateway._context.store.record(patient.id).subject.family_name == "Tanguy"


def test_an_upload_opens_nothing_of_other_subjects_files_of_that_name(gateway, monkeypatch):
    def send(subject, text):
        entry = FileEntry(Source("scan.txt", text.encode()), (Subject(subject),))
        [result] = ingest_files(gateway._context, [entry])
        return result

    for number in range(3):
        send(f"P{number}", f"Toux depuis {number + 2} jours.")
    tags, real = set(), Listing.open
    monkeypatch.setattr(Listing, "open", lambda key, row: tags.add(row.tag) or real(key, row))
    assert any("replaces" in note for note in send("P0", "Entorse.").notes)
    assert tags == {gateway._context.store.record("P0").tag}
