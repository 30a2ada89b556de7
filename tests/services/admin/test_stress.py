"""Damage, Ctrl-C, a wrong clock, a suspended process and a read-only disk."""

import json
import os
import sqlite3
import time
from contextlib import closing, nullcontext
from dataclasses import replace

import pytest
from langchain_core.documents import Document

from paravent import Gateway, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.deadline import Deadline
from paravent.errors import IntegrityError, UnavailableError
from paravent.services import (
    delete_documents,
    expire,
    open_for_reading,
    place_legal_hold,
    refresh,
    verify_audit,
)
from paravent.services.admin import doctor
from paravent.services.documents import fetch_documents
from paravent.settings import Settings
from paravent.store import Record, Store
from paravent.store.formats import point_ids
from paravent.store.schema import ALIASES, DOCUMENTS, RECORDS
from tests.services.family import DPO
from tests.store.helpers import damage, flipped


@pytest.fixture
def notes(paravent, tmp_path):
    for subject, text in {"P1": "Toux le 02/03/2024.", "P2": "Entorse."}.items():
        (tmp_path / "notes" / subject).mkdir(parents=True)
        (tmp_path / "notes" / subject / "a.txt").write_text(text)
    assert paravent("ingest", "notes").status == 0


def statuses(paravent):
    return [one["status"] for one in json.loads(paravent("ingest", "notes", "--json").out)["files"]]


def flip_point(store, record, which=0, held=False):
    with store.keystore.read() as session:
        point = point_ids(session.documents(tag=record.tag, held=held)[0].id)[which]
    index = store.keystore.parts.index
    index.put(record.tag, {point: flipped(index.fetch([point])[point])})


@pytest.mark.parametrize("part", ["text", "vectors", "listing"])
def test_a_damaged_document_is_named_and_ingesting_it_again_mends_it(paravent, notes, gateway, part):
    store = gateway._context.store
    if part == "listing":
        damage(store, store.record("P1"), DOCUMENTS.c.sealed)
    else:
        flip_point(store, store.record("P1"), part == "vectors")
    said = paravent("doctor")
    assert said.status == 1 and "P1 (1 document(s))" in said.out and "P2" not in said.out
    assert "damaged" in paravent("subject", "show", "P1").out
    assert statuses(paravent) == ["indexed", "unchanged"]
    assert paravent("doctor").status == 0 and gateway.search("toux", "P1")


@pytest.mark.parametrize("column", [RECORDS.c.wrapped_key, RECORDS.c.identity, ALIASES.c.sealed], ids=str)
def test_a_damaged_record_stops_no_other_and_can_be_dropped(paravent, notes, gateway, tmp_path, column):
    store = gateway._context.store
    damage(store, store.record("P1"), column)
    for subject in ("P1", "P2"):
        (tmp_path / "notes" / subject / "a.txt").write_text("Toux le 09/03/2024.")
    assert statuses(paravent) == ["rejected", "indexed"]
    assert gateway.as_caller(DPO).search("toux", cohort=["P2"])
    assert paravent("doctor").status == 1
    assert paravent("store", "drop-damaged").out.startswith("dropped")
    assert statuses(paravent) == ["indexed", "unchanged"] and paravent("doctor").status == 0


def test_a_damaged_held_document_fails_the_doctor_and_stays_under_a_legal_hold(paravent, notes, gateway):
    store = gateway._context.store
    for subject in ("P1", "P2"):
        gateway.ingest([SourceDocument(page_content="Toux.", needs_review=Cause("doubt", "Look."))], subject)
        flip_point(store, store.record(subject), held=True)
    place_legal_hold(gateway._context, "P2", "litige")
    assert "2 record(s) do not open" in paravent("doctor").out
    dropped = paravent("store", "drop-damaged")
    assert dropped.status == 1 and "kept     P2" in dropped.out
    assert [len(store.record(each).held_or_damaged()) for each in ("P1", "P2")] == [0, 1]
    assert gateway.search("toux", "P1")


def test_ctrl_c_leaves_no_document_without_its_entry(gateway, monkeypatch):
    put = Record.put

    def interrupted(*arguments, **options):
        put(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(Record, "put", interrupted)
    with pytest.raises(KeyboardInterrupt):
        gateway.ingest([Document("Toux.")], "P1")
    store = gateway._context.store
    assert [one["action"] for one in store.history(store.record("P1"))] == ["ingest", "interrupted"]


def test_a_write_under_a_clock_set_back_ends_no_retention(tmp_path, policy_with, monkeypatch):
    with Gateway.open(tmp_path / "data", policy_with("retention: {way_back_days: 365}")) as gateway:
        gateway.ingest([Document("Vu le 02/03/2024.")], "P1")
        with monkeypatch.context() as patch:
            past = time.time() - 730 * 86_400
            patch.setattr(time, "time", lambda: past)
            for subject in ("P1", "P2"):
                gateway.ingest([Document("Revu le 09/03/2024.")], subject)
            assert "clock" in [check.topic for check in doctor.examine(gateway._context.settings)]
        assert expire(gateway._context).ways_back == 0


@pytest.mark.parametrize("database", ["keys.db", "audit.db"])
def test_a_lock_that_is_never_released_ends_at_the_deadline(gateway, tmp_path, database):
    with closing(sqlite3.connect(tmp_path / "data" / database, isolation_level=None)) as suspended:
        suspended.execute("BEGIN IMMEDIATE")
        with Deadline(0).applied(), pytest.raises(UnavailableError) as raised:
            gateway._context.probe()
    assert raised.value.code == "store_busy"
    gateway._context.probe()


def test_a_read_only_store_is_verified_and_backed_up_without_a_write(paravent, notes, tmp_path, monkeypatch):
    def files():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "data").rglob("*")}

    before = files()
    with monkeypatch.context() as patch:  # Root may write whatever the mode.
        patch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
        with open_for_reading(Settings(data=tmp_path / "data")) as context:
            assert verify_audit(context).sequence == 2
        assert "read-only" in paravent("store", "backup", "saved").err
    assert files() == before and not list(tmp_path.glob(".paravent-*"))
    assert paravent("store", "restore", "saved").status == 0 and statuses(paravent) == ["unchanged"] * 2


def test_the_doctor_reads_only_the_end_of_the_log_and_says_so(gateway, tmp_path, monkeypatch):
    monkeypatch.setattr(doctor, "_LAST_ENTRIES", 3)
    for action in ["search"] * 5 + ["guard.unplaced_model"]:
        gateway._context.log(action)

    def edit(sequence):
        with closing(sqlite3.connect(tmp_path / "data/audit.db")) as log, log:
            log.execute("UPDATE paravent_audit SET actor = 'x' WHERE sequence = ?", [sequence])
        return {check.topic: check.message for check in doctor.examine(gateway._context.settings)}

    said = edit(1)
    assert "last 3 of 6" in said["audit"] and said["models"].startswith("1 recent")
    with pytest.raises(IntegrityError):
        verify_audit(gateway._context)
    assert "broken at entry 4" in edit(4)["store"]


def harm(store, record, part):
    if part in ("text", "vectors"):
        flip_point(store, record, part == "vectors")
    else:
        columns = {"key": RECORDS.c.wrapped_key, "identity": RECORDS.c.identity}
        damage(store, record, (columns | {"aliases": ALIASES.c.sealed, "listing": DOCUMENTS.c.sealed})[part])


@pytest.mark.parametrize("part", ["text", "vectors", "listing", "key", "identity", "aliases"])
def test_a_cohort_leaves_out_a_damaged_record_and_says_so(gateway, part):
    for number, note in {"P1": "Toux le 02/03/2024.", "P2": "Entorse."}.items():
        gateway.ingest([Document(note, metadata={"ward": "A"})], Subject(number, units=["A"]))
    store = gateway._context.store
    harm(store, record := store.record("P1"), part)
    asks = [{"cohort": True}, {"cohort": ["P1", "P2"]}, {"cohort": True, "filter": {"ward": "A"}}]
    for caller in (DPO, replace(DPO, subjects=["P1", "P2"]), replace(DPO, units=["A"])):
        for options in asks:
            with pytest.warns(RuntimeWarning, match="1 damaged record"):
                found = gateway.as_caller(caller).search("toux", **options)
            assert [one.page_content for one in found] == ["Entorse."]
    answer = gateway.as_caller(DPO).ask("toux", cohort=True)
    assert [one.code for one in answer.warnings] == ["damaged_records"]
    assert {one["details"]["damaged"] for one in store.logged("search.cohort")} == {1}
    assert record.tag not in answer.warnings[0]


@pytest.mark.parametrize("part", ["text", "listing", "key", "identity"])
def test_damage_elsewhere_stops_no_sync(gateway, tmp_path, part):
    gateway.ingest([Document("Toux.")], "P9")
    harm(gateway._context.store, gateway._context.store.record("P9"), part)
    (tmp_path / "notes/P1").mkdir(parents=True)
    (tmp_path / "notes/P1/a.txt").write_text("Entorse.")
    assert [one.status for one in gateway.sync(tmp_path / "notes").files] == ["indexed"]


def test_a_sync_removes_a_deleted_file_that_is_damaged(paravent, notes, gateway, tmp_path):
    store = gateway._context.store
    flip_point(store, store.record("P1"))
    (tmp_path / "notes/P1/a.txt").unlink()
    assert [one.status for one in gateway.sync(tmp_path / "notes").gone] == ["removed"]
    assert paravent("doctor").status == 0


@pytest.mark.parametrize("action", ["subject.correct", "subject.units", "delete", "refresh"])
def test_ctrl_c_leaves_no_change_without_its_entry(gateway, patient, policy_with, monkeypatch, action):
    gateway.ingest([Document("Toux.", id="a")], patient)
    context = gateway._context
    (owner, method), change = {
        "subject.correct": (
            (Store, "correct"),
            lambda: gateway.subjects.correct(patient, "oubli", add=["7"]),
        ),
        "subject.units": ((Store, "correct"), lambda: gateway.subjects.units(patient, "entrée", add=["A"])),
        "delete": ((Record, "delete"), lambda: delete_documents(context, ["a"], patient)),
        "refresh": ((Record, "put"), lambda: refresh(context.under(policy_with("mask: '[X]'")))),
    }[action]
    real = getattr(owner, method)

    def interrupted(*arguments, **options):
        real(*arguments, **options)
        raise KeyboardInterrupt

    monkeypatch.setattr(owner, method, interrupted)
    with pytest.raises(KeyboardInterrupt):
        change()
    assert context.store.history(context.store.record(patient.id), action)


def test_the_command_says_that_a_cohort_is_incomplete(paravent, notes, gateway):
    flip_point(gateway._context.store, gateway._context.store.record("P1"))
    said = paravent("search", "toux", "--cohort")
    assert "Entorse" in said.out and said.err.startswith("1 damaged record(s) were left out")


@pytest.mark.parametrize("part", ["key", "identity"])
def test_damage_elsewhere_stops_no_fetch_by_id(gateway, part):
    for subject in ("P1", "P2"):
        gateway.ingest([Document("Toux.", id=f"note of {subject}")], subject)
    harm(gateway._context.store, gateway._context.store.record("P1"), part)
    with pytest.warns(RuntimeWarning, match="damaged") if part == "key" else nullcontext():
        assert len(fetch_documents(gateway._context, ["note of P2"], None)) == 1
