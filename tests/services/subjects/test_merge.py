import re
import time
from dataclasses import replace
from datetime import date

import pytest
from langchain_core.documents import Document

from paravent import Caller, Gateway, ParaventError, Subject
from paravent.caller import PERMISSIONS
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.services import back_up, create_key, expire, place_legal_hold, recognise, restore, rotate
from paravent.services.admin import doctor
from paravent.services.subjects import merge as merging
from paravent.services.timeline import read_timeline
from paravent.store import begin_merge

KEPT = Subject("100002", "Odile", "Vasseur", date(1951, 4, 2))
DUPLICATE = replace(KEPT, id="100001")
ADMIN = Caller("admin", PERMISSIONS)
FIRST = (
    "Consultation du 10/01/2024. Mme Vasseur est vue par le Dr Paul Lemaire, puis par le Dr Inès Carpentier."
)
SECOND = (
    "Consultation du 24 janvier 2024. Le Dr Inès CARPENTIER revoit Odile Vasseur avec le Dr Yann Kerbrat."
)


def opened(tmp_path, policy=None):
    return Gateway.open(tmp_path / "data", policy, caller=ADMIN)


def filled(gateway):
    gateway.ingest([Document(FIRST, id="first")], KEPT)
    gateway.ingest([Document(SECOND, id="second", metadata={"source": "2024-01-24_vasseur.txt"})], DUPLICATE)
    return gateway


@pytest.fixture
def gateway(tmp_path):
    with opened(tmp_path) as gateway:
        yield filled(gateway)


def merge(gateway):
    gateway.merge(DUPLICATE.id, into=KEPT.id, reason="doublon")


def texts(gateway, subject, field="text_as_indexed"):
    return {one["id"]: one[field] for one in gateway.export(subject, "art. 15")["documents"]}


def code_of(call, *arguments, **options):
    with pytest.raises(ParaventError) as refusal:
        call(*arguments, **options)
    return refusal.value.code


def saved(gateway, tmp_path):
    back_up(gateway._context, tmp_path / "backup")
    return lambda: restore(gateway._context.settings, ADMIN, tmp_path / "backup")


def test_one_record_one_origin_and_one_alias_for_each_person(gateway):
    merge(gateway)
    merged = texts(gateway, DUPLICATE.id)
    (patient, lemaire, carpentier), second = (
        re.findall(r"PERSONNE_\d+", merged[id]) for id in ("first", "second")
    )
    assert second[:2] == [carpentier, patient]
    assert second[2] not in (patient, lemaire, carpentier)
    first_day, second_day = (int(re.search(r"J\+(\d+)", merged[id])[1]) for id in ("first", "second"))
    assert second_day - first_day == 14

    assert texts(gateway, KEPT.id, "text") == {"first": FIRST, "second": SECOND}
    assert texts(gateway, KEPT.id, "metadata")["second"] == {"source": "2024-01-24_vasseur.txt"}
    record = gateway._context.store.record(KEPT.id)
    timeline = read_timeline(record.documents(), gateway._context.aliases(record, record.aliases()))
    assert [entry.day for entry in timeline.entries] == [date(2024, 1, 10), date(2024, 1, 24)]
    assert {found.id for found in gateway.search("consultation", DUPLICATE.id)} == {"first", "second"}
    history = [event["action"] for event in gateway.export(KEPT.id, "art. 15")["history"]]
    assert (history.count("ingest"), history.count("subject.merge")) == (2, 1)


def test_shifted_dates_keep_their_distance(tmp_path, policy_with):
    with opened(tmp_path, policy_with("entities: {DATE: {action: shift}}")) as gateway:
        merge(filled(gateway))
        found = (re.search(r"(\d\d)/(\d\d)/(\d{4})", text) for text in texts(gateway, KEPT.id).values())
        first, second = (date(*map(int, reversed(each.groups()))) for each in found)
    assert (second - first).days == 14


def test_old_aliases_are_restored_under_the_old_id_and_new_ones_are_not_mistaken_for_them(gateway):
    before = texts(gateway, DUPLICATE.id)["second"]
    merge(gateway)
    assert "CARPENTIER revoit Odile Vasseur avec le Dr Yann Kerbrat" in gateway.reidentify(
        before, DUPLICATE.id, "soin"
    )
    assert "Paul Lemaire" in gateway.reidentify(texts(gateway, KEPT.id)["first"], DUPLICATE.id, "soin")


def test_twins_are_not_merged(gateway):
    gateway.ingest([], replace(KEPT, id="100003", given_name="Claire"))
    assert code_of(gateway.merge, "100003", into=KEPT.id, reason="doublon") == "identity_differs"


def test_two_documents_of_one_id_both_stay(gateway):
    gateway.ingest([Document("Toux sèche.", id="first")], DUPLICATE)
    merge(gateway)
    assert sorted(texts(gateway, KEPT.id, "text").values()) == sorted([FIRST, SECOND, "Toux sèche."])


def test_holds_and_restrictions_carry_over(gateway):
    place_legal_hold(gateway._context, DUPLICATE.id, "contentieux")
    gateway.subjects.restrict(DUPLICATE.id, "art. 18")
    merge(gateway)
    assert code_of(gateway.erase, KEPT.id, "art. 17") == "legal_hold"
    assert code_of(gateway.search, "toux", KEPT.id) == "subject_restricted"


def test_no_limited_caller_reaches_another_record(gateway):
    keys = {one.id: create_key(gateway._context, "app", ["search"], [one.id]) for one in (KEPT, DUPLICATE)}
    limited = {id: gateway.as_caller(Caller("app", PERMISSIONS, [id])) for id in keys}
    assert code_of(merge, limited[DUPLICATE.id]) == code_of(merge, limited[KEPT.id]) == "permission_denied"
    merge(gateway)
    assert [recognise(gateway._context, key).subjects for key in keys.values()] == [[KEPT.id], []]
    for id in keys:
        assert code_of(limited[DUPLICATE.id].search, "consultation", id) == "permission_denied"
        assert len(limited[KEPT.id].search("consultation", id)) == 2
    assert limited[DUPLICATE.id].search("consultation", cohort=True) == []


@pytest.mark.parametrize("by", [KEPT.id, DUPLICATE.id])
def test_either_id_erases_both_and_no_restore_undoes_it(gateway, tmp_path, by):
    put_back = saved(gateway, tmp_path)
    merge(gateway)
    assert gateway.erase(by, "art. 17").destroyed["documents"] == 2
    put_back()
    for subject in (KEPT, DUPLICATE):
        assert code_of(gateway.ingest, [Document("Toux.")], subject) == "subject_erased"
    assert not list(gateway._context.store.records_where())


def test_a_restore_does_the_merge_again_less_what_was_erased_across_it(gateway, tmp_path):
    gateway.ingest([Document("Toux sèche.", id="third")], DUPLICATE)
    before, put_back = texts(gateway, DUPLICATE.id)["second"], saved(gateway, tmp_path)
    merge(gateway)
    gateway.erase(KEPT.id, "art. 17", document="2024-01-24_vasseur.txt")
    gateway.subjects.restrict(KEPT.id, "art. 18")
    for _ in range(2):
        assert texts(gateway, DUPLICATE.id).keys() == {"first", "third"}
        assert "Kerbrat" not in gateway.reidentify(before, DUPLICATE.id, "soin")
        assert not any(b"Kerbrat" in (one.aliases() or b"") for one in gateway._context.store.records_where())
        assert code_of(gateway.search, "toux", DUPLICATE.id) == "subject_restricted"
        put_back()


@pytest.mark.parametrize("asked_later", [False, True])
def test_a_mention_is_erased_from_the_old_aliases_too(gateway, asked_later):
    gateway.ingest([Document("Toux.")], Subject("7", "Yann", "Kerbrat"))
    if asked_later:
        gateway.erase("7", "art. 17")
    merge(gateway)
    gateway.erase("7", "art. 17", mentions=True)
    assert not any(b"Kerbrat" in (one.aliases() or b"") for one in gateway._context.store.records_where())


def test_old_aliases_expire_with_the_mapping(tmp_path, policy_with, monkeypatch):
    with opened(tmp_path, policy_with("retention: {way_back_days: 1}")) as gateway:
        merge(filled(gateway))
        later = time.time() + 3 * 86_400
        monkeypatch.setattr(time, "time", lambda: later)
        assert expire(gateway._context).ways_back == 1
        assert not any(b"Kerbrat" in (one.aliases() or b"") for one in gateway._context.store.records_where())


def test_merges_follow_one_another_through_a_rotation(gateway, tmp_path):
    before = texts(gateway, DUPLICATE.id)["second"]
    merge(gateway)
    gateway.ingest([], replace(KEPT, id="100003"))
    gateway.merge(KEPT.id, into="100003", reason="doublon")
    rotate(gateway._context, tmp_path / "rotated")
    assert texts(gateway, DUPLICATE.id, "text") == {"first": FIRST, "second": SECOND}
    assert "Dr Yann Kerbrat" in gateway.reidentify(before, DUPLICATE.id, "soin")
    gateway.erase(DUPLICATE.id, "art. 17")
    assert not list(gateway._context.store.records_where())


def half_merged(gateway):
    """Leaves a merge as a process that was killed beside this one would."""
    store = gateway._context.store
    begin_merge(store, store.record(DUPLICATE.id), store.record(KEPT.id))
    return store


def test_a_restriction_covers_a_merge_that_was_left_half_done(gateway):
    half_merged(gateway)
    gateway.subjects.restrict(KEPT.id, "art. 18")
    assert code_of(gateway.search, "consultation", DUPLICATE.id) == "subject_restricted"


@pytest.mark.parametrize("by", [KEPT.id, DUPLICATE.id])
def test_no_receipt_is_signed_for_half_of_a_merge(gateway, monkeypatch, by):
    store = half_merged(gateway)
    with monkeypatch.context() as patch:
        patch.setattr(merging, "complete_merge", lambda *_: None)  # It cannot be completed just now.
        assert code_of(gateway.erase, by, "art. 17") == "merge_pending"
        assert "merges" in [one.topic for one in doctor.examine(gateway._context.settings)]
    doctor.examine(gateway._context.settings)
    gateway.erase(by, "art. 17")
    assert not list(store.records())


@pytest.mark.parametrize("is_doubtful", [True, False])
def test_moving_a_held_document_is_no_review(gateway, is_doubtful):
    text = "Dossier bleuet, toux."
    doubt = Cause("unreadable", "The scan is hard to read.")
    held = SourceDocument(id="scan", page_content=text, needs_review=doubt, fields=((8, 14, "OTHER_ID"),))
    gateway.ingest([held], KEPT)
    record = gateway._context.store.record(KEPT.id)
    if not is_doubtful:
        [content] = record.held().values()
        record.hold("scan", content | {"code": "residue"}, content["fingerprint"])
    moved = gateway.subjects.move(KEPT.id, "scan", to=DUPLICATE.id, reason="erreur")
    assert (moved.held, moved.indexed) == (is_doubtful, not is_doubtful)
    assert "bleuet" not in texts(gateway, DUPLICATE.id).get("scan", "")


def test_a_move_by_the_command_leaves_the_notices_of_its_erasure(gateway, paravent, tmp_path):
    store = gateway._context.store
    store.log("dpo", "guard.input", store.record(KEPT.id), {"recipient": "labo", "perimeter": "outside"})
    moving = "subject", "move", KEPT.id, "--document", "first", "--to", DUPLICATE.id, "--reason", "erreur"
    assert paravent(*moving).status == 0
    [notice] = tmp_path.glob("notice-*.html")
    assert "labo" in notice.read_text()
