"""Builds a store that holds each thing new in format 2: `python -m tests.store.format_2 ARCHIVE.tar.xz`."""

import sys
import tarfile
import tempfile
from datetime import date
from pathlib import Path

from langchain_core.documents import Document

from paravent import Gateway, Subject
from paravent.services import back_up, create_key, place_legal_hold
from tests.services.family import DPO

BORN = date(1951, 4, 2)
KEPT = Subject("200001", "Odile", "Vasseur", BORN, "Marchal", ["900077^^^LABO", "185057800608491^^^INS"])
DUPLICATE = Subject("200002", "Odile", "Marchal", BORN)
RESTRICTED = Subject("200003", "Karim", "Benali")
ERASED = Subject("200004", "Yann", "Kerbrat", identifiers=["900078^^^LABO"])
LETTERS = {
    KEPT.id: "Consultation du 10/01/2024. Mme VASSEUR est vue par le Dr Paul Lemaire.",
    DUPLICATE.id: "Consultation du 24 janvier 2024. Le Dr Inès Carpentier revoit Odile Marchal.",
}


def build(folder):
    with Gateway.open(folder / "data", caller=DPO) as gateway:
        gateway.ingest([], Subject("sans-ipp-vasseur-odile-19510402", "Odile", "Vasseur", BORN))
        for subject in (KEPT, DUPLICATE, RESTRICTED, ERASED):
            gateway.ingest([Document(LETTERS.get(subject.id, "Toux."), id=subject.id)], subject)
        back_up(gateway._context, folder / "before-merge.backup")
        gateway.merge(DUPLICATE.id, into=KEPT.id, reason="doublon")
        place_legal_hold(gateway._context, KEPT.id, "contentieux")
        gateway.subjects.restrict(RESTRICTED.id, "art. 18")
        gateway.erase("900078", "art. 17")
        create_key(gateway._context, "accueil", ["find"])
        back_up(gateway._context, folder / "after-merge.backup")


def check(folder):
    with Gateway.open(folder / "data", caller=DPO, create=False) as gateway:
        assert {
            one["id"]: one["text"] for one in gateway.export(DUPLICATE.id, "test")["documents"]
        } == LETTERS
        shown = gateway.subjects.show("900077")
        assert (shown.subject.id, shown.subject.birth_name, shown.legal_holds) == (KEPT.id, "Marchal", 1)
        assert gateway.subjects.show(RESTRICTED.id).restricted
        assert gateway._context.store.erasures.receipt_of("900078^^^LABO")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, tarfile.open(sys.argv[1], "x:xz") as archive:
        build(Path(made))
        check(Path(made))
        for path in sorted(Path(made).iterdir()):
            archive.add(path, path.name)
