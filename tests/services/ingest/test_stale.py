import pytest
from langchain_core.documents import Document

from paravent.services import place_legal_hold


def chunks(*texts):
    return [Document(text, metadata={"source": "lettre.txt"}) for text in texts]


@pytest.fixture
def three_chunks(gateway, patient):
    assert gateway.ingest(chunks("Toux sèche.", "Fièvre.", "Amoxicilline 1 g."), patient).indexed == 3
    return gateway._context.store.record(patient.id)


def test_the_parts_that_a_source_no_longer_has_are_counted_and_audited(gateway, patient, three_chunks):
    report = gateway.ingest(chunks("Toux sèche."), patient)
    assert repr(report) == "IngestReport(indexed=0, unchanged=1, quarantined=0, rejected=0, removed=2)"
    assert len(three_chunks.documents()) == 1
    assert len(gateway._context.store.history(three_chunks, "ingest.replaced")) == 2


def test_a_legal_hold_keeps_them_and_the_report_says_so(gateway, patient, three_chunks):
    place_legal_hold(gateway._context, patient, "litige")
    report = gateway.ingest(chunks("Toux sèche."), patient)
    assert (report.removed, report.kept_under_legal_hold, len(three_chunks.documents())) == (0, 2, 3)
