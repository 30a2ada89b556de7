"""Builds a store that holds each thing new in format 2: `python -m tests.store.format_2 ARCHIVE.tar.xz`.

Once format 2 is released, never write its archive again: `check` must pass on it as it is.
"""

import os
import sys
import tarfile
import tempfile
from dataclasses import replace
from datetime import date
from pathlib import Path

from langchain_core.documents import Document

from paravent import Caller, Gateway, Subject, services
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.services.files.versions import folder_mark
from paravent.services.ingest.quarantine import file_mark
from paravent.services.risk.history import AssessmentLog
from tests.connectors.sources.health.messages import message, order, result
from tests.services.family import DPO

BORN = date(1951, 4, 2)
KEPT = Subject("200001", "Odile", "Vasseur", BORN, "Marchal", ["900077^^^LABO", "185057800608491^^^INS"])
DUPLICATE = Subject("200002", "Odile", "Marchal", BORN, units=["CARDIO", "PSY"])
RESTRICTED = Subject("200003", "Karim", "Benali")
ERASED = Subject("200004", "Yann", "Kerbrat", identifiers=["900078^^^LABO"])
LETTERS = {
    KEPT.id: "Consultation du 10/01/2024. Mme VASSEUR est vue par le Dr Paul Lemaire.",
    DUPLICATE.id: "Consultation du 24 janvier 2024. Le Dr Inès Carpentier revoit Odile Marchal.",
}
FED = {"ids": "200005^^^CHX^PI", "name": "GARNIER^Lucie", "born": "19800201"}
BACKUPS = ("before-merge.backup", "after-merge.backup")


def upload(gateway, name, text, *subjects):
    entry = FileEntry(Source(name, text.encode()), subjects)
    return next(services.ingest_files(gateway._context, [entry])).status


def build(folder):
    with Gateway.open(folder / "data", caller=DPO) as gateway:
        context = gateway._context
        gateway.ingest([], Subject("sans-ipp-vasseur-odile-19510402", "Odile", "Vasseur", BORN))
        for subject in (KEPT, DUPLICATE, RESTRICTED, ERASED):
            gateway.ingest([Document(LETTERS.get(subject.id, "Toux."), id=subject.id)], subject)
        results = (order(), result("Lithium", "2.4"), result("Sodium", "139"))
        upload(gateway, "a.hl7", message("PV1|1|I|REA", *results, **FED))
        upload(gateway, "b.txt", "Patient : GARNIER Lucie\nEntorse.", RESTRICTED)
        notes = folder / "notes"
        notes.mkdir()
        (notes / "c.txt").write_text("Migraine.")
        gateway.sync(notes, "200006")
        (notes / "c.txt").write_text(os.path.realpath(notes))
        services.create_key(context, "accueil", ["find", "emergency"], units=["CARDIO"])
        services.back_up(context, folder / BACKUPS[0])

        gateway.merge(DUPLICATE.id, into=KEPT.id, reason="doublon")
        gateway.subjects.units(KEPT.id, "sortie", remove=["PSY"])
        gateway.subjects.correct(RESTRICTED.id, "état civil", birth_date=date(1976, 10, 27), add=["7^^^LABO"])
        services.place_legal_hold(context, KEPT.id, "contentieux")
        gateway.subjects.restrict(RESTRICTED.id, "art. 18")
        gateway.as_caller(Caller("dr-roy", ["emergency"], units=[])).subjects.emergency(KEPT.id, "chute")
        named = replace(
            context, settings=context.settings.model_copy(update={"controller": "CH des Coteaux"})
        )
        services.erase_subject(named, "900078", "art. 17", received_on=date(2025, 1, 6))
        services.assess(context)
        services.back_up(context, folder / BACKUPS[1])


def check(folder):
    with Gateway.open(folder / "data", caller=DPO, create=False) as gateway:
        for part in (_merged, _corrected, _erased, _held, _keys_and_marks, _withdrawn):
            part(gateway, folder)


def _merged(gateway, _):
    exported = gateway.export(DUPLICATE.id, "test")
    assert {one["id"]: one["text"] for one in exported["documents"]} == LETTERS
    [emergency] = (one["details"] for one in exported["history"] if one["action"] == "emergency.open")
    assert (emergency["operator"], emergency["reason"]) == ("dr-roy", "chute")
    shown = gateway.subjects.show("900077", reidentify=True, reason="test")
    assert (shown.subject.id, shown.subject.birth_name, shown.legal_holds) == (KEPT.id, "Marchal", 1)
    assert [one.day for one in shown.documents] == ["2024-01-10", "2024-01-24"]
    team = gateway.as_caller(Caller("dr-roy", ["search", "cohort"], units=["CARDIO"]))
    assert {one.id for one in team.search("consultation", cohort=True)} == LETTERS.keys()
    assert shown.subject.units == ("CARDIO",)


def _corrected(gateway, _):
    shown = gateway.subjects.show("7^^^LABO")
    assert (shown.subject.id, shown.subject.birth_date, shown.restricted) == (
        RESTRICTED.id,
        date(1976, 10, 27),
        True,
    )


def _erased(gateway, _):
    context = gateway._context
    receipt = services.receipt(context, context.store.erasures.receipt_of("900078^^^LABO"))
    receipt.verify(gateway.public_key)
    assert (receipt.controller, str(receipt.received_on)) == ("CH des Coteaux", "2025-01-06")
    services.verify_audit(context)
    assert [one["format"] for one in AssessmentLog(context).assessments] == [2]


def _held(gateway, _):
    [held], store = gateway.review.pending(), gateway._context.store
    assert (held.subject, held.code) == (None, "other_patient")
    mark = file_mark(store.unassigned(), store.unassigned().held()[held.id])
    assert [row for _, row in store.held_rows(mark)] == [held.id] and mark


def _keys_and_marks(gateway, folder):
    assert [key.units for key in services.list_keys(gateway._context)] == [["CARDIO"]]
    [(record, _)] = gateway._context.store.marked(folder_mark((folder / "notes/c.txt").read_text()))
    assert record.identity.id == "200006"


def _withdrawn(gateway, _):
    upload(gateway, "d.hl7", message(order(), result("Lithium", "2.4", "W"), hour=11, **FED))
    text = " ".join(one["text"] for one in gateway.export("200005", "test")["documents"])
    assert "139" in text and "2.4" not in text
    assert gateway.subjects.show("200005").subject.units == ("REA",)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        build(Path(made))
        with tarfile.open(sys.argv[1], "x:xz") as archive:
            for path in sorted(Path(made).iterdir()):
                archive.add(path, path.name)
        check(Path(made))
