import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.audit.signing import Signer
from paravent.caller import PERMISSIONS
from paravent.errors import InputError, IntegrityError
from paravent.evidence.dossier import measurement
from paravent.evidence.dossier.signed import verify_dossier
from paravent.evidence.evaluation_rates import rate
from paravent.services.risk import assess as risk
from paravent.services.risk.dossier import write_dossier
from tests.evidence.tables.files import write

EXAMPLE = Path(__file__).parents[3] / "examples" / "organisation.toml"
OPERATOR = Caller("mlefloch", PERMISSIONS)
POLICY = """extends: hds
hide_words: {HOSPITAL: [Pavillon Kerjean]}
recipients:
  labo: {url: "https://compte:secret@labo.example/v1", allow_pseudonymised: true}
"""
SUBJECTS = [
    Subject("8810042", "Hélène", "Abadie", date(1952, 3, 1)),
    Subject("8810043", "Solange", "Brossard", date(1952, 4, 2)),
    Subject("8810044", "Maurice", "Cazenave", date(1948, 5, 3)),
]


@pytest.fixture(scope="module")
def used_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dossier")
    (folder / "site.yaml").write_text(POLICY)
    outside = write(folder / "registre-abadie.csv", ["age", "sexe"], [[72, "F"]] * 2)
    with Gateway.open(folder / "data", folder / "site.yaml", caller=OPERATOR) as gateway:
        for each in SUBJECTS:
            text = f"{each.given_name} {each.family_name}, patiente de 72 ans, tél. 06 39 98 41 27."
            gateway.ingest([Document(text, id=f"lettre-{each.family_name}")], each)
        gateway.erase(SUBJECTS[2], reason="demande de Cazenave")
        risk.assess(gateway._context, "labo", outside=outside, k=2)
        risk.sign_off(gateway._context, "labo", "Camille Roussel")
    return folder


@pytest.fixture
def folder(used_store, tmp_path):
    return shutil.copytree(used_store, tmp_path / "site")


@pytest.fixture
def gateway(folder):
    with Gateway.open(folder / "data", folder / "site.yaml", caller=OPERATOR) as opened:
        yield opened


@pytest.fixture
def dossier(gateway, folder):
    def written(**options):
        return write_dossier(gateway._context, folder / "out", **options), (
            folder / "out/dossier.html"
        ).read_text("utf-8")

    return written


def evaluation(path, hidden):
    kinds = dict.fromkeys(("all", "direct", "quasi"), rate(hidden, 200) | {"rate": 1.0})
    summary = {"recall": kinds, "precision": kinds, "documents_without_direct": rate(9, 10)}
    summary["over_masking"] = rate(1, 5000)
    reference = {"name": "lettres", "sha256": "ab" * 32, "documents": 10}
    parts = {
        "by_entity": {"PERSON": {"recall": rate(hidden, 200)}},
        "by_document_type": dict.fromkeys("ab", summary),
    }
    content = {"version": 1, "method": "old", "policy": "hds", "reference": reference, "misses": ["Abadie"]}
    path.write_text(json.dumps(content | summary | parts))
    return path


@pytest.mark.parametrize("language", ["fr", "en"])
def test_it_holds_no_identifier_and_fetches_nothing(dossier, folder, language):
    signed, page = dossier(language=language, evaluation=evaluation(folder / "e.json", 190))

    text = (page + (folder / "out/dossier.json").read_text("utf-8")).lower()
    values = [value for each in SUBJECTS for value in (each.id, each.given_name, each.family_name)]
    assert not [v for v in (*values, "06 39", "1952-", "Kerjean", "mlefloch", "secret") if v.lower() in text]
    assert not re.search(r"<script|<link|<img|src=|url\(|https?://", page)
    assert not re.search(r"anonym", text)
    assert page.count("<section") == 9
    assert f'<html lang="{language}">' in page
    assert signed["traces"]["documents"]["found"]["direct"] == {"PERSON": 2, "PHONE": 2}
    assert signed["traces"]["receipts"]["count"] == 1


def test_it_changes_with_the_measurement_whose_rates_are_worked_out_again(dossier, folder):
    signed, page = dossier(evaluation=evaluation(folder / "e.json", 190))
    _, other = dossier(evaluation=evaluation(folder / "e.json", 150))
    assert "95,0\u00a0%" in page
    assert "190/200" not in other
    assert "75,0\u00a0%" in other
    assert {"stale_measurement", "missed_direct"} <= set(signed["attention"])


def test_it_follows_the_index_and_the_gate(dossier, gateway):
    before, page = dossier()
    gateway.ingest([Document("Garçon de 9 ans, mucoviscidose.")], "nouveau")
    after, _ = dossier()
    assert [each["risks"]["tests"]["isolation"]["alone"]["count"] for each in (before, after)] == [0, 1]
    assert [each["recipients"][0]["obstacles"] for each in (before, after)] == [[], ["index"]]
    assert "Camille Roussel" in page
    assert before["traces"]["re_evaluation"] == before["recipients"][0]["assessment"]["expires"]


def test_any_edit_fails_verification(dossier, gateway, folder):
    dossier()
    out = folder / "out"
    assert verify_dossier(out, gateway.public_key)["risks"]["subjects"] == 2
    edits = [
        ("dossier.json", '"subjects": 2', '"subjects": 20'),
        ("dossier.json", '"format": 1', '"language": "en", "format": 1'),
        ("dossier.json", '"signature"', '"seal"'),
        ("dossier.json", "{", ""),
        ("dossier.html", "Échec", "Réussi"),
    ]
    for name, old, new in edits:
        original = (out / name).read_text("utf-8")
        (out / name).write_text(original.replace(old, new, 1), "utf-8")
        with pytest.raises(IntegrityError):
            verify_dossier(out, gateway.public_key)
        (out / name).write_text(original, "utf-8")
    with pytest.raises(IntegrityError, match="another key"):
        verify_dossier(out, Signer(bytes(32)).public.pem)


def test_a_broken_audit_log_is_its_first_point_and_closes_the_gate(dossier, folder):
    with closing(sqlite3.connect(folder / "data/audit.db")) as log, log:
        log.execute("UPDATE paravent_audit SET actor = 'x' WHERE sequence = 2")
    signed, page = dossier(language="en")
    assert signed["attention"][0] == "broken_log"
    assert signed["recipients"][0]["obstacles"] == ["broken_log"]
    assert "Blocked</span> The audit log was altered." in page


def test_what_the_organisation_did_not_say_is_left_to_fill_in(dossier):
    signed, page = dossier()
    gaps = signed["organisation"]["to_fill"]
    assert {"controller.name", "processing.legal_basis", "means.labo", "processors.1.countries"} <= set(gaps)
    assert signed["organisation"]["processors"][0]["transfer"]["zone"] == "unknown"
    assert all(gap in page for gap in gaps if not gap.startswith("processors"))


def test_the_example_organisation_has_a_transfer_flagged(dossier):
    signed, page = dossier(organisation=EXAMPLE, language="en")
    transfers = [each["transfer"] for each in signed["organisation"]["processors"]]
    assert transfers[:2] == [
        {"zone": "eu", "outside_eu": []},
        {"zone": "third_country", "outside_eu": ["US"]},
    ]
    assert {"transfer", "contract"} <= set(signed["attention"])
    assert "processors.2.transfer_safeguard" in signed["organisation"]["to_fill"]
    assert "Public interest task, art. 6(1)(e)" in page


def test_the_organisations_words_stay_text(dossier, folder):
    attack = "<script>alert(1)</script> {{ 7 * 191 }} {0}"
    lines = [f'[{table}]\n{key} = "{attack}"' for table, key in (("controller", "name"), ("means", "labo"))]
    lines += [
        f'[processing]\nretention = "{attack}"',
        f'[[processors]]\nname = "{attack}"\ncountries = ["no"]',
    ]
    (folder / "o.toml").write_text("\n".join(lines), "utf-8-sig")
    signed, page = dossier(organisation=folder / "o.toml")
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7 * 191 }} {0}" in page
    assert signed["organisation"]["processors"][0]["transfer"] == {"zone": "eea", "outside_eu": ["NO"]}


@pytest.mark.parametrize(
    ("option", "content", "cause"),
    [
        ("organisation", "[controller]\nnom = 'x'", "controller.nom: unknown field"),
        ("organisation", "[controller", "not valid TOML"),
        ("organisation", "[means]\ninconnu = 'x'", "which the policy lacks"),
        ("organisation", "[[processors]]\nname = 'x'\ncountries = ['France']", "countries"),
        ("evaluation", "{}", "paravent evaluate"),
    ],
)
def test_a_bad_input_file_is_named_and_nothing_is_written(dossier, folder, option, content, cause):
    (folder / "input").write_text(content)
    with pytest.raises(InputError, match=cause):
        dossier(**{option: folder / "input"})
    assert not (folder / "out").exists()


def test_an_empty_store_with_unmeasured_detectors_claims_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(measurement, "measurement", lambda policy: None)
    with Gateway.open(tmp_path / "data", "strict", caller=OPERATOR) as gateway:
        signed = write_dossier(gateway._context, tmp_path / "out")
    assert signed["risks"]["verdict"] == "inconclusive"
    assert {"empty", "not_measured"} <= set(signed["attention"])


def test_a_partner_needs_no_processors_contract_and_a_french_host_is_no_transfer(dossier, folder):
    (folder / "o.toml").write_text(
        '[[processors]]\nname = "Nuage"\ncountries = ["FR"]\n'
        '[[partners]]\nname = "Institut"\nrecipient = "labo"\ncountries = ["fr"]\n'
    )
    signed, page = dossier(organisation=folder / "o.toml")
    assert [each["name"] for each in signed["organisation"]["processors"]] == ["Nuage"]
    assert "transfer" not in signed["attention"]
    assert "Nuage" not in page.partition('id="part-C"')[0]
    assert "Responsable de traitement distinct" in page
