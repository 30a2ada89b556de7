from base64 import b64encode

import pytest

from paravent import Caller
from paravent.errors import PermissionDeniedError, UnknownSubjectError
from paravent.services.erase.retention import place_legal_hold
from paravent.services.ingest import revisions
from tests.connectors.sources.files import load
from tests.connectors.sources.health.messages import (
    INS,
    ODILE,
    bundle,
    clinical_document,
    condition,
    message,
    order,
    person,
    replacing,
    result,
)

FEED = Caller("feed", ["ingest", "review"])
MASK = "OBX|2|CWE|MASQUE_PS^Masqué aux professionnels||Y^^expandedYes-NoIndicator||||||F"


def enclosing(document, status, *more, **options):
    content = b64encode(document.encode()).decode()
    return message(f"OBX|1|ED|CR^Courrier||^TEXT^XML^Base64^{content}||||||{status}", *more, **options)


def report(text, number, parent="", **options):
    txa = f"TXA|1|CR^Courrier||||||||||{number}|{parent}"
    return message(txa, result("Avis", text, kind="TX", unit=""), **options)


def series(text, version):
    header = f'<setId root="1.2.8"/><versionNumber value="{version}"/>'
    return clinical_document(text, number=f"n{version}", header=header)


RESULTS = message(order(), result("Lithium", "2.4"), "NTE|||Lithium toxique", result("Sodium", "139"))
LETTER = clinical_document("Lithium 2.4")
CONDITIONS = bundle(person(), condition("Lithium 2.4"), condition("Sodium 139", "c2"))
# What was sent, what revises it, and what must be served afterwards.
REVISIONS = {
    "wrong": (RESULTS, message(order(), result("Lithium", "2.4", "W"), hour=10), "139"),
    "deleted": (RESULTS, message(order(), result("Lithium", "", "D")), "139"),
    "corrected": (RESULTS, message(order(), result("Lithium", "0.6", "C"), hour=10), "0.6"),
    "national deletion": (enclosing(LETTER, "F"), enclosing(LETTER, "D", event="MDM^T04"), "annulé"),
    "deletion of a file": (LETTER, enclosing(LETTER, "D"), "annulé"),
    "cancelled report": (
        report("Lithium 2.4", "A1"),
        report("Lithium 2.4", "A1", event="MDM^T11"),
        "Document annulé",
    ),
    "replaced report": (
        report("Lithium 2.4", "A1"),
        report("Ferritine basse.", "A2", "A1", event="MDM^T10"),
        "basse",
    ),
    "replaced CDA": (
        LETTER,
        clinical_document("Ferritine basse.", number="v2", header=replacing("v1")),
        "basse",
    ),
    "next version": (series("Lithium 2.4", 1), series("Ferritine basse.", 2), "basse"),
    "in error": (CONDITIONS, bundle(person(), condition("Lithium 2.4", status="entered-in-error")), "139"),
    "refuted": (CONDITIONS, bundle(person(), condition("Lithium", status="refuted")), "réfuté"),
}


@pytest.mark.parametrize("step", [1, -1], ids=["in order", "reversed"])
@pytest.mark.parametrize("case", REVISIONS)
def test_what_is_withdrawn_is_not_served_in_any_order_or_when_sent_again(upload, served, case, step):
    *files, kept = REVISIONS[case]
    for _ in range(2):
        for name, content in list(zip("ab", files, strict=True))[::step]:
            assert upload(name, content).status in ("indexed", "unchanged")
        assert ("2.4" in served(), "toxique" in served(), served().count(kept)) == (False, False, 1)


def test_a_withdrawal_reaches_only_its_own_order_and_patient(upload, served):
    upload("a", RESULTS.replace("D2403", "D2402"))
    upload("b", RESULTS.replace(ODILE, "7730588120").replace("VASSEUR^Odile", "BENALI^Karim"))
    upload("c", REVISIONS["wrong"][1])
    assert ["2.4" in served(each) for each in ("7730512648", "7730588120")] == [True, True]


def test_a_batch_follows_its_own_corrections_from_python_too(gateway, served):
    corrections = [message(order(), result("Lithium", value, "C")) for value in ("1.4", "0.6")]
    for _ in range(2):
        gateway.ingest(load("a.hl7", RESULTS + "".join(corrections)))
        assert [value in served() for value in ("2.4", "1.4", "0.6", "139")] == [False, False, True, True]


@pytest.mark.parametrize("case", ["wrong", "replaced CDA", "in error"])
def test_a_caller_who_may_not_erase_withdraws_nothing(gateway, upload, served, case):
    first, second, _ = REVISIONS[case]
    upload("a", first)
    assert upload("b", second, caller=FEED).code == "may_not_erase"
    [held] = gateway.review.pending()
    with pytest.raises(PermissionDeniedError):
        gateway.as_caller(FEED).review.release(held.id)
    assert "2.4" in served()
    gateway.review.release(held.id)
    assert "2.4" not in served()


def test_a_legal_hold_stands(gateway, upload, served):
    upload("a", RESULTS)
    place_legal_hold(gateway._context, "7730512648", "litige")
    assert upload("b", REVISIONS["wrong"][1]).code == "legal_hold"
    gateway.review.release(gateway.review.pending()[0].id)
    assert "2.4" in served()


@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.parametrize(
    ("first", "masked"),
    [
        (enclosing(LETTER, "F"), enclosing(LETTER, "F", MASK)),
        (LETTER, clinical_document("Lithium 2.4", header='<confidentialityCode code="MASQUE_PS"/>')),
        (CONDITIONS, bundle(person(), condition("Lithium 2.4", meta={"security": [{"code": "MASQUE_PS"}]}))),
    ],
    ids=["hl7", "cda", "fhir"],
)
def test_what_is_masked_from_professionals_is_no_longer_served(upload, served, first, masked, name):
    upload("a", first)
    assert upload(name, masked).code == "masked"
    assert "2.4" not in served()


def merging(event="ADT^A40", **options):
    return message("MRG|100001^^^CHX^PI", event=event, ids=f"100002^^^CHX^PI~{INS}", **options)


@pytest.mark.parametrize(("event", "is_enrolled"), [("ADT^A40", True), ("ADT^A47", False)])
def test_a_merge_message_makes_one_record_that_either_number_erases(
    gateway, upload, served, event, is_enrolled
):
    first = RESULTS.replace(ODILE, f"100001^^^CHX^PI~{INS}")
    upload("a", first)
    if is_enrolled:
        upload("b", message(order("D9"), result("Fer", "9"), ids="100002^^^CHX^PI"))
    # The merge gives the subject a number to hide, so the message is read once more, in its own place.
    assert [upload("c", merging(event)).status for _ in range(3)] == ["indexed", "indexed", "unchanged"]
    upload("a", first)
    assert len(gateway.subjects.show("100002").documents) == 2 + is_enrolled
    assert served("100002").count("2.4") == 1
    gateway.erase("100001", reason="art. 17")
    with pytest.raises(UnknownSubjectError):
        served("100002")


def test_a_table_ingested_again_after_a_merge_doubles_no_row(gateway, upload, served):
    table = "ipp;note\n100001;toux\n100002;goutte\n"
    upload("a.csv", table)
    gateway.merge("100001", into="100002", reason="doublon")
    upload("a.csv", table)
    assert [served("100002").count(word) for word in ("toux", "goutte")] == [1, 1]


def test_a_retired_number_that_had_no_record_still_finds_the_patient(upload, served):
    upload("c", merging())
    assert served("100001") == served("100002")


@pytest.mark.parametrize(
    ("options", "caller", "code"),
    [({"name": "VASSEUR^Odette"}, None, "identity_differs"), ({}, FEED, "may_not_erase")],
)
def test_a_doubtful_merge_is_held(upload, served, options, caller, code):
    upload("a", RESULTS.replace(ODILE, "100001^^^CHX^PI"))
    assert upload("c", merging(**options), caller=caller).code == code
    assert ("2.4" in served("100001"), served("100002")) == (True, "")


def test_cutting_a_result_revives_no_document_that_was_deleted_meanwhile(
    gateway, upload, served, monkeypatch
):
    upload("a", RESULTS)
    record, embed = gateway._context.store.record("7730512648"), revisions.cut_and_embed
    [first] = record.document_ids()
    monkeypatch.setattr(revisions, "cut_and_embed", lambda *given: record.delete(first) and embed(*given))
    notes = upload("b", message(order(), result("Lithium", "0.6", "C"))).notes
    assert "139" not in served() and any("meanwhile" in note for note in notes)
