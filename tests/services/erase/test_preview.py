"""An erasure destroys what its preview listed, and says first who has received it."""

from dataclasses import replace
from datetime import date, timedelta

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, Receipt, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import InputError, PermissionDeniedError, UnknownSubjectError
from paravent.services import export_records, receipts_about
from tests.services.family import CHILD, DPO, HER_LETTER, HIS_LETTER, MOTHER, admit_family, way_back

JEAN = Subject("1000001", "Jean", "Martin", date(1950, 1, 5))
PAUL = Subject("1000002", "Paul", "Martin", date(1962, 7, 9))
NAMESAKE = Subject("1000003", "Jean", "Martin", date(1988, 3, 21))


@pytest.fixture
def family(gateway):
    return admit_family(gateway)


def hold(gateway, text, *subjects):
    before = {held.id for held in gateway.review.pending()}
    gateway.ingest(
        [SourceDocument(page_content=text, subjects=subjects, needs_review=Cause("unreadable", "Poor."))]
    )
    [new] = {held.id for held in gateway.review.pending()} - before
    return new


@pytest.mark.parametrize(
    "change",
    [
        lambda family: family.ingest([Document("Toux sèche.")], MOTHER),
        lambda family: hold(family, "À qui est-ce ?", MOTHER, CHILD),
        lambda family: hold(family, HIS_LETTER + " Suite.", CHILD),
        lambda family: family._context.log(
            "copy", family._context.store.record(MOTHER.id), recipient="expert"
        ),
    ],
    ids=["her document", "one that may be hers", "one that names her", "a recipient"],
)
def test_nothing_is_erased_if_anything_has_come_since_the_preview(family, change):
    plan = family.plan_erasure(MOTHER, mentions=True)
    change(family)
    with pytest.raises(InputError, match="Nothing was erased") as refused:
        family.erase(MOTHER, "art. 17", mentions=True, preview=plan.token)
    assert refused.value.code == "preview_outdated" and "Odile Vasseur" in way_back(family, CHILD)
    plan = family.plan_erasure(MOTHER, mentions=True)
    receipt = family.erase(MOTHER, "art. 17", mentions=True, preview=plan.token)
    assert (receipt.destroyed, receipt.mentions) == (plan.destroyed, plan.mentions)
    assert family.erase(MOTHER, "art. 17", mentions=True, preview=plan.token).id == receipt.id


def test_a_preview_does_not_cover_other_options_or_another_target(family):
    token = family.plan_erasure(MOTHER).token
    one = family.plan_erasure(MOTHER, document="hers")
    for subject, options in [
        (MOTHER, {"mentions": True, "preview": token}),
        (MOTHER, {"document": "hers", "preview": token}),
        (MOTHER, {"preview": one.token}),
        (MOTHER, {"preview": ""}),
        (CHILD, {"preview": token}),
    ]:
        with pytest.raises(InputError, match="Nothing was erased"):
            family.erase(subject, "art. 17", **options)
    assert family.erase(MOTHER, "art. 17", document="hers", preview=one.token).destroyed == one.destroyed


def test_mentions_asked_for_afterwards_and_a_mere_candidate_have_a_preview_too(family):
    naming, doubtful = (
        hold(family, HIS_LETTER + " Suite.", CHILD),
        hold(family, "Toux.", Subject("x-1"), CHILD),
    )
    family.erase(MOTHER, "art. 17")
    for subject, held_id in ((MOTHER, naming), ("x-1", doubtful)):
        plan = family.plan_erasure(subject, mentions=True)
        assert [one.id for one in plan.documents] == [held_id]
        with pytest.raises(InputError, match="Nothing was erased"):
            family.erase(subject, "art. 17", mentions=True, preview="0" * 32)
        assert (
            family.erase(subject, "art. 17", mentions=True, preview=plan.token).destroyed["held_documents"]
            == 1
        )
    assert family.review.pending() == []


@pytest.mark.parametrize("afterwards", [False, True])
def test_erasing_jean_martin_with_his_mentions_spares_the_notes_of_other_martins(gateway, afterwards):
    dpo = gateway.as_caller(DPO)
    for subject in (JEAN, PAUL, NAMESAKE, MOTHER):
        gateway.ingest([Document(f"{subject.given_name} {subject.family_name} tousse.")], subject)
    spared = {
        hold(gateway, "M. Martin : allergie à la pénicilline.", PAUL),
        hold(gateway, "M. MARTIN Paul, dit M. P. Martin : allergie au latex.", PAUL),
        hold(gateway, "M. Jean Martin : allergie à l'iode.", NAMESAKE),
        hold(gateway, "M. Martin : allergie aux AINS.", PAUL, NAMESAKE),
        hold(gateway, "Mme Vasseur : allergie à la codéine, selon le Dr Martin.", MOTHER),
        hold(gateway, "Vue avec son neveu, M. Jean-Pierre Martin.", MOTHER),
        hold(gateway, "Vue avec sa voisine, Mme Martin : asthme.", MOTHER),
    }
    going = {hold(gateway, "Vue avec son voisin, M. Jean Martin.", MOTHER)}
    if afterwards:
        dpo.erase(JEAN, "art. 17")
    plan = dpo.plan_erasure(JEAN, mentions=True)
    dpo.erase(JEAN, "art. 17", mentions=True, preview=plan.token)
    assert {one.id for one in plan.documents if one.held} == going
    assert {held.id for held in gateway.review.pending()} == spared
    assert afterwards or plan.mentions["held_documents_left"] == 3
    assert ("Paul Martin" in way_back(dpo, PAUL), "Jean Martin" in way_back(dpo, NAMESAKE)) == (True, True)


def test_each_recipient_gets_a_notice_that_finds_her_lines_and_does_not_name_her(tmp_path, policy_with):
    policy = policy_with("recipients: {entrepot: {perimeter: inside}}")
    with Gateway.open(tmp_path / "data", policy) as gateway:
        family = admit_family(gateway)
        context = family._context
        assert family.plan_erasure(MOTHER).recipients == []
        export_records(context, "entrepot", tmp_path / "export.jsonl")
        record = context.store.record(MOTHER.id)
        context.log(
            "copy", record, recipient="<b>Dr Roy</b>", copy="c0ffee", file="document-003.pdf", sha256="ab12"
        )
        for perimeter in ("outside", "outside", "inside"):
            context.log("guard.input", record, recipient=f"llm {perimeter}", perimeter=perimeter)
        context.log("guard.input", record)  # As the first release wrote it.
        export, copy, model, unnamed = family.plan_erasure(MOTHER).recipients

    [line] = [
        each
        for each in (tmp_path / "export.jsonl").read_text().splitlines()
        if export.deliveries[0].line in each
    ]
    assert "apixaban" in line and export.deliveries[0].line in export.page
    assert all(part in copy.page for part in ("&lt;b&gt;Dr Roy", "c0ffee", "document-003.pdf", "ab12"))
    assert unnamed.recipient is None
    assert (model.recipient, [one.count for one in model.deliveries]) == ("llm outside", [2])
    assert not any(word in each.page for each in (export, copy, model) for word in ("Vasseur", MOTHER.id))


@pytest.mark.parametrize("document", [None, "hers"])
def test_an_erasure_without_a_preview_still_gives_its_notices(family, document):
    context = family._context
    context.log("copy", context.store.record(MOTHER.id), recipient="Dr Roy", copy="c0ffee")
    receipt = family.erase(MOTHER, "art. 17", document=document)
    assert [(each.recipient, "c0ffee" in each.page) for each in receipt.notices] == [("Dr Roy", True)]
    assert "Roy" not in receipt.to_json() + receipt.to_html()
    Receipt.from_json(receipt.to_json()).verify(family.public_key)


def test_the_receipt_names_the_controller_and_the_day_of_the_request(family):
    context = family._context
    named = Gateway(replace(context, settings=context.settings.model_copy(update={"controller": "CH Arles"})))
    with pytest.raises(InputError, match="today or earlier"):
        named.erase(MOTHER, "art. 17", received_on=date.today() + timedelta(3))
    receipt = Receipt.from_json(named.erase(MOTHER, "art. 17", received_on=date(2024, 2, 20)).to_json())
    receipt.verify(family.public_key)
    assert (receipt.controller, receipt.received_on) == ("CH Arles", "2024-02-20")
    assert "operator_and_reason" in receipt.kept


def test_only_someone_who_knows_the_id_gets_a_salt_again_and_none_is_stored(family, tmp_path):
    family.ingest([Document(HER_LETTER, id="again")], MOTHER)
    first, second = family.erase(MOTHER, "doublon", document="again"), family.erase(MOTHER, "art. 17")
    again = receipts_about(family._context, MOTHER.id)
    assert [one.id for one in again] == [second.id, first.id] and again[0].salt != second.salt
    for one in again:
        one.verify(family.public_key, MOTHER.id)
    assert all(one.subject_commitment is one.salt is None for one in family._context.store.receipts)
    assert receipts_about(family._context, CHILD.id) == []
    with pytest.raises(UnknownSubjectError):
        receipts_about(family._context, "7730512649")
    with pytest.raises(PermissionDeniedError):
        receipts_about(family.as_caller(Caller("auditeur", ["audit"]))._context, MOTHER.id)
