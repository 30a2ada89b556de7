import pytest
from langchain_core.documents import Document

from paravent import BlockedError, Caller, ParaventError
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.detect.detector import Detector
from paravent.errors import PermissionDeniedError

TEXT = "Lot 8123456789, NIR 1 85 05 78 006 084 91, vu par Zazou."
LOT, NIR, NAME = (4, 14), (20, 41), (50, 55)


@pytest.fixture
def held(gateway, patient, monkeypatch):
    monkeypatch.setattr(Detector, "find", lambda *_, **__: [])
    assert gateway.ingest([Document(TEXT, id="a")], patient).quarantined == 1
    [entry] = gateway.review.pending()
    return entry


def test_a_held_document_is_listed_without_its_text_and_is_not_searched(gateway, patient, held):
    assert held.verdict == "reject"
    assert "1 OTHER_ID (characters 4-14), 1 FR_NIR (characters 20-41)" in held.reason
    assert gateway.search("lot", patient) == []
    assert gateway.ingest([Document(TEXT, id="a")], patient).quarantined == 1
    assert len(gateway.review.pending()) == 1


def test_a_reviewer_hides_and_clears_spans_then_releases(gateway, patient, held):
    shown = gateway.review.show(held.id)
    assert (shown.text, [(r.start, r.end) for r in shown.residues]) == (TEXT, [LOT, NIR])
    gateway.review.release(held.id, hide=[(*NIR, "FR_NIR"), (*NAME, "PERSON")], clear=[LOT])
    assert (
        gateway.search("lot", patient)[0].page_content
        == "Lot 8123456789, NIR [NIR_001], vu par [PERSONNE_002]."
    )
    assert gateway.review.pending() == []
    assert gateway.ingest([Document(TEXT, id="a")], patient).unchanged == 1


def test_a_valid_checksum_cannot_be_cleared(gateway, held):
    with pytest.raises(BlockedError, match="1 FR_NIR"):
        gateway.review.release(held.id, clear=[LOT, NIR])
    assert gateway.review.pending() == [held]


def test_a_dropped_document_is_gone(gateway, patient, held):
    gateway.review.drop(held.id)
    assert (gateway.review.pending(), gateway.search("lot", patient)) == ([], [])


def test_the_queue_needs_the_permission_and_shows_only_the_callers_subjects(gateway, held):
    with pytest.raises(PermissionDeniedError):
        gateway.as_caller(Caller("interne", ["search"])).review.show(held.id)
    assert gateway.as_caller(Caller("cadre", ["review"], ["autre"])).review.pending() == []


def test_a_document_of_doubtful_subject_is_released_to_the_one_that_the_reviewer_names(gateway, patient):
    gateway.ingest(
        [SourceDocument(page_content="mme vasseur tousse", needs_review=Cause("unreadable", "No subject."))]
    )
    [entry] = gateway.review.pending()
    with pytest.raises(ParaventError, match="no subject yet"):
        gateway.review.release(entry.id)
    gateway.review.release(entry.id, subject=patient)
    assert gateway.search("toux", patient)[0].page_content == "mme [PERSONNE_001] tousse"
    assert gateway.review.pending() == []
