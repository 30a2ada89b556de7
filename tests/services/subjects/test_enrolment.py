import pickle
import re
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel

from paravent import ParaventError, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.langchain import GuardedChatModel, ParaventTransformer, ParaventVectorStore


def released_to(gateway, subject):
    gateway.ingest([SourceDocument(page_content="Toux.", needs_review=Cause("no_subject", "Whose?"))])
    [held] = gateway.review.pending()
    assert held.code == "no_subject"
    gateway.review.release(held.id, subject=subject)


@pytest.mark.parametrize(
    "door",
    [
        lambda gateway, subject: gateway.ingest([Document("Toux.")], subject),
        ParaventVectorStore,
        ParaventTransformer,
        lambda gateway, subject: GuardedChatModel(FakeListChatModel(responses=["Oui."]), gateway, subject),
        released_to,
    ],
)
def test_no_door_gives_a_known_id_to_another_person(gateway, patient, door):
    ParaventVectorStore(gateway, patient)
    with pytest.raises(ParaventError) as refusal:
        door(gateway, Subject(patient.id, "Karim", "Benali"))
    assert refusal.value.code == "identity_differs"
    assert gateway._context.store.record(patient.id).subject == patient


def test_such_a_document_is_rejected_with_its_code_and_the_batch_goes_on(gateway, patient):
    people = (patient, Subject(patient.id, "Karim", "Benali"), Subject("2"))
    report = gateway.ingest([SourceDocument(page_content="Toux.", subjects=(one,)) for one in people])
    outcomes = pickle.loads(pickle.dumps(report.outcomes))  # As a cluster's workers send them.
    assert [outcome.code for outcome in outcomes] == [None, "identity_differs", None]


def test_enrolment_has_one_home():
    source = Path(__file__).parents[3] / "gateway"
    callers = [path.name for path in source.rglob("*.py") if re.search(r"\.enrol\(", path.read_text())]
    assert callers == ["enrolment.py"]
