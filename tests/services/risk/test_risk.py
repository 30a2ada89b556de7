import json
import shutil
import sqlite3
from contextlib import closing
from datetime import date, datetime, timedelta

import pytest
from langchain_core.documents import Document

from paravent import BlockedError, Caller, Gateway, Subject
from paravent.caller import PERMISSIONS
from paravent.errors import ConfigurationError, InputError, IntegrityError, PermissionDeniedError
from paravent.services.risk import (
    assess as risk,
    measure,
    rare_cases,
    release as bulk_export,
    release as release_gate,
)
from paravent.services.risk.dossier import write_dossier
from paravent.services.risk.release import export_records
from paravent.services.subjects.restrict import restrict_subject
from tests.evidence.tables.files import write

DPO = Caller("dpo", PERMISSIONS)
POLICY = """extends: hds
recipients:
  labo: {perimeter: outside, allow_pseudonymised: true}
  voisin: {perimeter: outside, allow_pseudonymised: true}
  presse: {perimeter: outside}
  entrepot: {perimeter: inside}
"""
NAMES = ["Abadie", "Brossard", "Cazenave", "Delcourt", "Esnault", "Fauquier"]
COMPLAINTS = ["un asthme", "un diabète", "une épilepsie", "une entorse", "une otite", "une migraine"]
RARE = "Patiente de 72 ans, suivie pour une maladie de Gaucher. Vue le 12/03/2024 avec Apolline Quennevière."


def add(gateway, subject, text):
    assert gateway.ingest([Document(text, id="note", metadata={"vu": "12/03/2024"})], subject).indexed == 1


@pytest.fixture(scope="module")
def sound_cohort(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohort")
    (folder / "site.yaml").write_text(POLICY)
    write(
        folder / "outside.csv",
        ["nom", "age", "sexe", "loisir"],
        [[name, 72, "F", hobby] for name, hobby in zip(NAMES, ["parapente", *["lecture"] * 5], strict=True)],
    )
    with Gateway.open(folder / "data", folder / "site.yaml") as gateway:
        for number, (name, complaint) in enumerate(zip(NAMES, COMPLAINTS, strict=True)):
            subject = Subject(f"88100{number}", "Hélène", name, date(1952, 3, 1 + number))
            add(gateway, subject, f"Mme Hélène {name}, patiente de 72 ans, consulte pour {complaint}.")
    return folder


@pytest.fixture
def folder(sound_cohort, tmp_path):
    return shutil.copytree(sound_cohort, tmp_path / "site")


@pytest.fixture
def gateway(folder):
    with Gateway.open(folder / "data", folder / "site.yaml", caller=DPO) as opened:
        yield opened


@pytest.fixture
def assess(gateway, folder):
    return lambda **options: risk.assess(
        gateway._context, "labo", **{"outside": folder / "outside.csv"} | options
    )


@pytest.fixture
def signed(gateway, assess):
    assess()
    risk.sign_off(gateway._context, "labo", "Camille Roussel")


def refused(gateway, folder, cause, recipient="labo"):
    with pytest.raises(BlockedError, match=cause):
        export_records(gateway._context, recipient, folder / "export.jsonl")
    return not list(folder.glob("*export.jsonl*"))


def test_a_cohort_with_nothing_planted_passes(assess):
    result = assess()
    assert result.verdict == "pass"
    assert result.figures["tests"]["isolation"]["smallest_crowd"] == 6
    assert not any(result.exposed.values())


def test_a_planted_unique_patient_is_found(gateway, assess):
    add(gateway, "rare", RARE)
    result = assess()
    assert (result.verdict, result.exposed["isolation"]) == ("fail", ["rare"])
    assert result.figures["tests"]["isolation"]["under_k_without"]["rare_disease"] == 0


def test_a_profession_singles_a_subject_out(gateway, assess):
    add(gateway, "juge", "Patiente de 72 ans. Profession : pharmacienne. Consulte pour une toux.")
    assert assess().exposed["isolation"] == ["juge"]


def test_a_planted_linkable_pair_is_found(gateway, assess):
    add(gateway, "liée", "Patiente de 72 ans, fracture après une chute de parapente.")
    result = assess()
    assert (result.verdict, result.exposed["linkage"], result.exposed["isolation"]) == ("fail", ["liée"], [])


def test_a_planted_uniform_class_is_found(gateway, assess):
    planted = [f"classe-{number}" for number in range(5)]
    for subject in planted:
        add(gateway, subject, "Homme de 41 ans, suivi pour une infection par le VIH.")
    result = assess()
    assert (result.verdict, result.exposed["inference"], result.exposed["isolation"]) == ("fail", planted, [])


def test_a_document_indexed_under_a_laxer_policy_is_a_residue(folder, assess, policy_with):
    with Gateway.open(folder / "data", policy_with("entities: {EMAIL: keep}")) as lax:
        add(lax, "ancien", "Patiente de 72 ans, à joindre sur a.q@example.org.")
    assert assess().exposed["residues"] == ["ancien"]


def test_vectors_give_a_subject_away_in_clear_and_when_pseudonymised_but_not_as_stored(gateway, assess):
    vectors = assess().figures["vectors"]
    identity, passage = vectors["attacks"]["identity"], vectors["attacks"]["passage"]
    assert vectors["chance"] == 1 / 6
    assert identity["clear"]["count"] > identity["pseudonymised"]["count"]
    assert passage["clear"]["count"] == 6
    assert passage["pseudonymised"]["count"] >= 5
    assert passage["stored"]["count"] < 6  # Six by luck is one run in 46,656.


def test_clear_text_is_not_rebuilt_for_a_caller_who_may_not_reidentify(gateway):
    result = risk.assess(gateway.as_caller(Caller("audit", ["audit", "cohort"]))._context)
    assert result.figures["vectors"]["attacks"]["passage"]["clear"] is None


@pytest.mark.parametrize("caller", [Caller("a"), Caller("b", PERMISSIONS, ["881000"])])
def test_it_takes_a_caller_who_may_read_the_whole_index(gateway, folder, caller):
    context = gateway.as_caller(caller)._context
    for call in (
        lambda: risk.assess(context),
        lambda: risk.list_assessments(context),
        lambda: risk.sign_off(context, "labo", "X"),
        lambda: export_records(context, "entrepot", folder / "e"),
        lambda: write_dossier(context, folder / "d"),
    ):
        with pytest.raises(PermissionDeniedError):
            call()


def test_what_is_kept_of_an_assessment_names_nobody(gateway, assess):
    add(gateway, "sujet-rare", RARE)
    assess()
    kept = json.dumps(list(gateway._context.store.logged("risk.assess"))).lower()
    assert "isolation" in kept
    assert not [word for word in ("sujet-rare", "gaucher", "abadie") if word in kept]


def test_a_rare_case_goes_to_review_and_comes_back_with_its_aliases(gateway, assess):
    add(gateway, "rare", RARE)
    [before] = gateway.search("suivi", "rare")

    assert assess(review=True).sent_to_review == 1
    [held] = gateway.review.pending()
    shown = gateway.review.show(held.id)
    [span] = shown.residues
    assert (held.subject, shown.text[span.start : span.end]) == ("rare", "maladie de Gaucher")
    gateway.review.release(held.id, hide=[(span.start, span.end, span.entity)])

    [after] = gateway.search("suivi", "rare")
    assert after.page_content == before.page_content.replace("maladie de Gaucher", "[REDACT]")
    assert after.metadata == before.metadata
    assert assess().verdict == "pass"
    store = gateway._context.store
    mentioned = store.enrol(Subject("proche", "Apolline", "Quennevière"))
    assert [mention.record.subject.id for mention in store.mentions_of(mentioned)] == ["rare"]


def test_a_rare_case_released_as_it_is_stays_exposed_and_is_not_held_twice(gateway, assess):
    add(gateway, "rare", RARE)
    assess(review=True)
    assert assess(review=True).sent_to_review == 0
    [held] = gateway.review.pending()
    with pytest.raises(InputError, match="without a subject"):
        gateway.review.release(held.id, subject="881000")
    gateway.review.release(held.id)
    result = assess(review=True)
    assert (result.sent_to_review, result.exposed["isolation"]) == (0, ["rare"])


def test_erasure_reaches_a_rare_case_in_review(gateway, assess):
    add(gateway, "rare", RARE)
    assess(review=True)
    gateway.erase("rare", reason="art. 17")
    assert not gateway.review.pending()


def test_a_document_erased_while_it_is_read_does_not_come_back_in_review(gateway, assess, monkeypatch):
    add(gateway, "rare", RARE)
    is_current = rare_cases._is_current

    def overtaken(record, document):
        assert record.delete("note")
        return is_current(record, document)

    monkeypatch.setattr(rare_cases, "_is_current", overtaken)
    assert assess(review=True).sent_to_review == 0
    assert not gateway.review.pending()


def test_an_export_needs_an_assessment_then_a_sign_off(gateway, folder, assess):
    assert refused(gateway, folder, "no assessment")
    assess()
    assert refused(gateway, folder, "nobody has signed")
    with pytest.raises(InputError, match="name"):
        risk.sign_off(gateway._context, "labo", " ")
    risk.sign_off(gateway._context, "labo", "Camille Roussel")

    assert export_records(gateway._context, "labo", folder / "out.jsonl")["subjects"] == 6

    text = (folder / "out.jsonl").read_text(encoding="utf-8")
    assert [list(json.loads(line)) for line in text.splitlines()] == [["format", "subject", "documents"]] * 6
    assert all(complaint in text for complaint in COMPLAINTS)
    assert not [value for value in (*NAMES, "881000") if value in text]
    assert "risk.exported" in json.dumps(gateway.export("881000", "art. 15"))
    assert refused(gateway, folder, "no assessment", "voisin")
    assert refused(gateway, folder, "allows it nothing", "presse")


def test_a_restricted_record_is_not_exported(gateway, folder):
    restrict_subject(gateway._context, "881000", "art. 18")
    assert export_records(gateway._context, "entrepot", folder / "out.jsonl")["documents"] == 5
    assert "asthme" not in (folder / "out.jsonl").read_text()


def test_a_recipient_inside_needs_no_gate_and_an_unknown_one_gets_nothing(gateway, folder):
    assert export_records(gateway._context, "entrepot", folder / "out.jsonl")["documents"] == 6
    with pytest.raises(ConfigurationError, match="no recipient"):
        export_records(gateway._context, "inconnu", folder / "out.jsonl")


@pytest.mark.usefixtures("signed")
class TestAnOpenGateCloses:
    @pytest.mark.parametrize(
        ("options", "cause"), [({"outside": None}, "inconclusive"), ({"k": 7}, "failed")]
    )
    def test_on_a_later_assessment_that_does_not_pass(self, gateway, folder, assess, options, cause):
        assess(**options)
        assert refused(gateway, folder, cause)
        with pytest.raises(BlockedError, match=cause):
            risk.sign_off(gateway._context, "labo", "Camille Roussel")

    def test_when_the_assessment_expires(self, gateway, folder, monkeypatch):
        class Later(datetime):
            @classmethod
            def now(cls, zone):
                return datetime.now(zone) + timedelta(days=180)

        monkeypatch.setattr(release_gate, "datetime", Later)
        assert refused(gateway, folder, "expired")

    def test_when_the_policy_changes(self, folder):
        (folder / "site.yaml").write_text(POLICY + "keep_words: [Kardégic]\n", encoding="utf-8")
        with Gateway.open(folder / "data", folder / "site.yaml", caller=DPO) as gateway:
            assert refused(gateway, folder, "the policy has changed")

    def test_when_a_model_changes(self, folder):
        with Gateway.open(folder / "data", folder / "site.yaml", caller=DPO, embedder="another") as gateway:
            assert refused(gateway, folder, "a model has changed")

    def test_when_the_reference_set_changes(self, gateway, folder, monkeypatch):
        monkeypatch.setattr(measure, "measurement", lambda policy: {"reference": {"sha256": "another"}})
        assert refused(gateway, folder, "reference set")

    def test_when_the_outside_table_changes(self, gateway, folder):
        write(folder / "outside.csv", ["age", "loisir"], [[72, "otite"]])
        assert refused(gateway, folder, "reference set")

    def test_when_a_subject_leaves(self, gateway, folder):
        gateway.erase("881000", reason="art. 17")
        assert refused(gateway, folder, "index has changed")

    def test_when_a_document_arrives_during_the_export(self, gateway, folder, monkeypatch):
        verify = bulk_export.verify_audit
        monkeypatch.setattr(
            bulk_export, "verify_audit", lambda store: (verify(store), add(gateway, "rare", RARE))
        )
        assert refused(gateway, folder, "during the export")

    def test_when_a_failed_assessment_is_cut_from_the_log(self, gateway, folder, assess):
        assess(k=7)
        gateway.search("otite", "881000")
        with closing(sqlite3.connect(folder / "data" / "audit.db")) as log, log:
            last = "SELECT max(sequence) FROM paravent_audit WHERE action = 'risk.assess'"
            log.execute(f"DELETE FROM paravent_audit WHERE sequence = ({last})")
        with pytest.raises(IntegrityError):
            export_records(gateway._context, "labo", folder / "export.jsonl")
