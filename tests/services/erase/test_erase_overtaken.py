"""Erasure beside an ingest, a review or a restore."""

import pytest
from langchain_core.documents import Document

from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.services.admin import maintenance
from paravent.services.erase import erase as erase_document
from paravent.services.erase.retention import place_legal_hold
from paravent.services.ingest import pipeline as indexing
from paravent.services.ingest.pipeline import ingest_documents
from tests.services.family import CHILD, DPO, HER_LETTER, MOTHER, admit_family

MISFILED = "Tél. 06 39 98 55 10."
LATER = "Rappeler au 06 39 98 55 10 ou au 06 39 98 77 31."


@pytest.fixture
def family(gateway):
    return admit_family(gateway)


def once(monkeypatch, module, name, *, then):
    real = getattr(module, name)

    def overtaken(*arguments):
        monkeypatch.setattr(module, name, real)
        result = real(*arguments)
        then()
        return result

    monkeypatch.setattr(module, name, overtaken)


@pytest.mark.parametrize("overtaken", ["the ingest", "the erasure"])
def test_erasing_a_document_leaves_the_way_back_of_one_that_is_arriving(family, monkeypatch, overtaken):
    family.ingest([Document(MISFILED, id="misfiled")], MOTHER)

    def erase():
        assert family.erase(MOTHER, "mal classé", document="misfiled").destroyed["documents"] == 1

    def arrive():
        assert family.ingest([Document(LATER, id="later")], MOTHER).indexed == 1

    if overtaken == "the ingest":
        once(monkeypatch, indexing, "cut_and_embed", then=erase)
        arrive()
    else:
        once(monkeypatch, erase_document, "_aliases_of_no_other", then=arrive)
        erase()
    assert [document["text"] for document in family.export(MOTHER, "test")["documents"]] == [
        HER_LETTER,
        LATER,
    ]


@pytest.mark.parametrize("document", [None, "whose"])
def test_no_restore_brings_her_document_back_into_the_review_queue(family, tmp_path, document):
    family.ingest(
        [SourceDocument(id="whose", page_content=MISFILED, needs_review=Cause("unreadable", "Whose is it?"))]
    )
    maintenance.back_up(family._context, tmp_path / "backup")
    family.review.release(family.review.pending()[0].id, subject=MOTHER.id)
    family.erase(MOTHER, "art. 17", document=document)
    maintenance.restore(family._context.settings, DPO, tmp_path / "backup")
    assert family.review.pending() == []


def test_a_feed_does_not_bring_her_back_as_a_possible_subject(family):
    family.erase(MOTHER, "art. 17")
    doubtful = SourceDocument(
        page_content=HER_LETTER, subjects=[MOTHER, CHILD], needs_review=Cause("unreadable", "Whose is it?")
    )
    [outcome] = family.ingest([doubtful]).outcomes
    assert (outcome.status, "readmit" in outcome.reason, family.review.pending()) == ("rejected", True, [])


def test_neither_an_erasure_nor_a_legal_hold_stops_a_batch(family):
    parts = [Document(text, metadata={"source": "notes"}) for text in ("Otite.", "Otite guérie.")]
    family.ingest(parts, CHILD)
    place_legal_hold(family._context, CHILD, "litige")
    assert family.ingest(parts[:1], CHILD).unchanged == 1
    assert len(family.export(CHILD, "test")["documents"]) == 3

    outcomes = ingest_documents(family._context, parts, [MOTHER])
    next(outcomes)
    family.erase(MOTHER, "art. 17")
    assert len(list(outcomes)) == 1
