import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject
from paravent.audit import wording
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import (
    ErasedSubjectError,
    InputError,
    LegalHoldError,
    PermissionDeniedError,
    UnknownSubjectError,
)
from paravent.services.admin import maintenance
from paravent.services.erase.erase import plan_erasure
from paravent.services.erase.retention import place_legal_hold, release_legal_hold
from paravent.services.reasons import without_identity
from paravent.store.schema import ALIASES, RECORDS
from tests.services.family import CHILD, DPO, HER_LETTER, HIS_LETTER, MOTHER, admit_family, way_back
from tests.store.helpers import damage


@pytest.fixture
def family(gateway):
    return admit_family(gateway)


def test_the_receipt_counts_her_mentions_as_the_dry_run_did_and_leaves_them(family):
    plan = plan_erasure(family._context, MOTHER)
    assert (plan.mentioned_in, len(family.search("traitement", MOTHER))) == ([CHILD.id], 1)
    receipt = family.erase(MOTHER.id, reason="art. 17")
    receipt.verify(family.public_key, MOTHER.id)
    assert (receipt.destroyed, receipt.mentions) == (plan.destroyed, plan.mentions)
    assert [receipt.mentions[name] for name in ("records", "documents", "aliases_left")] == [1, 1, 1]
    assert {*receipt.checked, *receipt.kept, *receipt.outside_reach} <= wording.SENTENCES.keys()
    assert "Odile Vasseur" in way_back(family, CHILD)
    with pytest.raises(ErasedSubjectError):
        family.search("traitement", MOTHER.id)


@pytest.mark.parametrize("afterwards", [False, True])
def test_the_way_back_to_her_goes_on_request_and_no_restore_returns_it(family, tmp_path, afterwards):
    context = family._context
    maintenance.back_up(context, tmp_path / "backup")
    if afterwards:
        family.erase(MOTHER, "art. 17")
    receipt = family.erase(MOTHER, "courrier de Mme Vasseur", mentions=True)
    assert (receipt.mentions["aliases_removed"], receipt.mentions["aliases_left"]) == (
        1,
        0,
    )
    assert receipt.reason == "courrier de Mme […]"
    assert family.erase(MOTHER, "again", mentions=True).id == receipt.id
    assert way_back(family, CHILD) == {"Léo Vasseur", "Paul Morin"}
    maintenance.restore(context.settings, DPO, tmp_path / "backup")
    assert way_back(family, CHILD) == {"Léo Vasseur", "Paul Morin"}
    assert context.store.mentions_of(context.store.enrol(Subject("namesake", "Odile", "Vasseur"))) == []


def test_a_way_back_that_outlived_its_document_is_still_found(family):
    family.ingest([Document("Léo Vasseur a une otite.", id="his")], CHILD)
    mentions = family.erase(MOTHER, "art. 17", mentions=True).mentions
    assert (mentions["records"], mentions["documents"], mentions["aliases_removed"]) == (1, 0, 1)
    assert "Odile Vasseur" not in way_back(family, CHILD)


def test_a_record_under_legal_hold_keeps_its_way_back_until_it_is_released(family):
    place_legal_hold(family._context, CHILD, "litige Léo Vasseur")
    with pytest.raises(LegalHoldError, match=r"dpo.*litige \[…\]\."):
        family.erase(CHILD, "art. 17")
    assert family.erase(MOTHER, "art. 17", mentions=True).mentions["protected_records"] == 1
    assert "Odile Vasseur" in way_back(family, CHILD)
    release_legal_hold(family._context, CHILD, "jugement rendu")
    family.erase(MOTHER, "art. 17", mentions=True)
    assert "Odile Vasseur" not in way_back(family, CHILD)


@pytest.mark.parametrize("column", [ALIASES.c.sealed, RECORDS.c.wrapped_key], ids=str)
def test_damage_to_a_record_that_names_her_is_counted_and_does_not_stop_her_erasure(family, column):
    store = family._context.store
    damage(store, store.record(CHILD.id), column)
    receipt = family.erase(MOTHER, "art. 17", mentions=True)
    assert [receipt.mentions[name] for name in ("records", "damaged_records", "aliases_removed")] == [1, 1, 0]
    assert "mentions_beyond_request" in receipt.kept


def test_erasing_one_party_to_a_contract_removes_the_way_back_in_the_other_copy(gateway):
    tenant = Subject("c-2", "Yann", "Le Goffic")
    gateway.ingest([Document("Bail entre Mme Odile Vasseur et M. Yann Le Goffic.")], [MOTHER, tenant])
    assert "Odile Vasseur" in way_back(gateway.as_caller(DPO), tenant)
    gateway.erase(MOTHER, "art. 17")
    assert way_back(gateway.as_caller(DPO), tenant) == {"Yann Le Goffic"}


def test_a_contract_between_two_others_keeps_its_way_back_unless_asked(family):
    parties = [Subject("c-2", "Yann", "Le Goffic"), CHILD]
    family.ingest([Document("Bail signé devant Mme Odile Vasseur.")], parties)
    assert family.erase(MOTHER, "art. 17").mentions["aliases_removed"] == 0
    assert "Odile Vasseur" in way_back(family, parties[0])


def test_a_legal_hold_keeps_a_reviewer_from_dropping_a_document(family):
    family.ingest(
        [SourceDocument(page_content="Otite.", needs_review=Cause("unreadable", "Is it his?"))], CHILD
    )
    place_legal_hold(family._context, CHILD, "litige")
    with pytest.raises(LegalHoldError):
        family.review.drop(family.review.pending()[0].id)
    assert len(family.review.pending()) == 1


def test_a_file_that_has_moved_is_erased_by_its_name_unless_two_bear_it(family, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("a", "b"):
        origin = str(tmp_path.resolve() / folder / "note.txt")
        family.ingest(
            [SourceDocument(page_content="Otite.", metadata={"source": "note.txt"}, origin=origin)], CHILD
        )
    with pytest.raises(InputError, match="2 files"):
        family.erase(CHILD, "mal classé", document="note.txt")
    family.erase(CHILD, "mal classé", document="a/note.txt")
    (tmp_path / "note.txt").touch()
    with pytest.raises(InputError, match="no document"):
        family.erase(CHILD, "mal classé", document="note.txt")
    (tmp_path / "note.txt").unlink()
    assert family.erase(CHILD, "mal classé", document="note.txt").destroyed["documents"] == 1


def test_held_documents_about_her_go_wherever_they_wait(family):
    stranger = Subject("never-enrolled")
    for subjects in ([MOTHER, CHILD], [stranger, CHILD], [CHILD]):
        text = f"{HIS_LETTER} {len(family.review.pending())}"
        family.ingest(
            [
                SourceDocument(
                    page_content=text, subjects=subjects, needs_review=Cause("unreadable", "Whose is it?")
                )
            ]
        )
    assert len(family.review.pending()) == 3
    assert plan_erasure(family._context, stranger).destroyed == {"held_documents": 1}
    assert family.erase(stranger, "art. 17").destroyed["held_documents"] == 1
    first = family.erase(MOTHER, "art. 17")
    assert (first.destroyed["held_documents"], first.mentions["held_documents_left"]) == (1, 1)
    assert family.erase(MOTHER, "art. 17", mentions=True).destroyed["held_documents"] == 1
    assert family.review.pending() == []


def test_asking_again_gives_the_same_receipt_and_a_reingest_needs_a_readmission(family):
    assert family.erase(MOTHER, "art. 17").id == family.erase(MOTHER, "art. 17").id
    with pytest.raises(ErasedSubjectError):
        family.ingest([Document(HER_LETTER)], MOTHER)
    family.readmit(MOTHER, "nouveau séjour")
    assert family.ingest([Document(HER_LETTER)], MOTHER).indexed == 1
    first = family.export(MOTHER, "test")["history"][0]
    assert (first["actor"], first["action"], first["details"]["reason"]) == (
        "dpo",
        "readmit",
        "nouveau séjour",
    )


def test_a_policy_can_keep_no_hash_of_the_id(tmp_path, policy_with):
    with Gateway.open(tmp_path / "data", policy_with("retention: {remember_erased: false}")) as gateway:
        admit_family(gateway)
        receipt = gateway.erase(MOTHER, "art. 17")
        assert receipt.kept == ["audit_entries", "mentions_beyond_request", "operator_and_reason"]
        assert gateway._context.store.receipts.follow_up(receipt.id) is None
        assert gateway.ingest([Document(HER_LETTER)], MOTHER).indexed == 1


def test_a_misfiled_source_goes_with_the_values_that_only_it_held(family):
    pages = [
        Document(text, metadata={"source": "scan-kerbrat.pdf", "page": page})
        for page, text in enumerate(["Vu avec Mme Annick Kerbrat.", "Tél. 06 39 98 12 47 ou 06 39 98 55 10."])
    ]
    family.ingest(pages, MOTHER)
    receipt = family.erase(MOTHER, "scan-kerbrat.pdf est à Mme Kerbrat", document="scan-kerbrat.pdf")
    assert (receipt.scope, receipt.destroyed["documents"], receipt.reason) == (
        "document",
        2,
        "[…] est à Mme […]",
    )
    assert way_back(family, MOTHER) == {"Odile Vasseur", "06 39 98 12 47"}
    assert [document["text"] for document in family.export(MOTHER, "test")["documents"]] == [HER_LETTER]


def test_a_request_that_is_unclear_or_not_allowed_erases_nothing(family):
    refusals = [
        (UnknownSubjectError, lambda: family.erase("7730512649", "art. 17")),
        (InputError, lambda: family.erase(MOTHER, " ")),
        (InputError, lambda: family.erase(MOTHER, "art. 17", document="")),
        (InputError, lambda: family.erase(MOTHER, "art. 17", document="his")),
        (
            PermissionDeniedError,
            lambda: family.as_caller(Caller("nurse", ["search"])).erase(MOTHER, "art. 17"),
        ),
        (
            PermissionDeniedError,
            lambda: family.as_caller(Caller("x", subjects=[CHILD.id])).erase(MOTHER, "a"),
        ),
    ]
    for error, request in refusals:
        with pytest.raises(error):
            request()
    assert list(maintenance.receipts(family._context)) == []


@pytest.mark.parametrize(
    ("reason", "kept"),
    [
        ("art. 17, ticket 2026-0412", "art. 17, ticket 2026-0412"),
        ("Mme VASSEUR (IPP 7730 512 648)", "Mme […] (IPP […])"),
        ("odile, née le 02.04.1981", "[…], née le […]"),
        ("née le 2 Avril 1981 (2/4/81)", "née le […] ([…])"),
        ("service de Vasseurville", "service de Vasseurville"),
    ],
)
def test_the_reason_outlives_the_subject_without_naming_her(reason, kept):
    assert without_identity(reason, MOTHER) == kept
