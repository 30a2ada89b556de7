"""What a policy keeps, or a reviewer cleared, is settled for the guard too."""

import pytest
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel

from paravent import Anonymizer, BlockedError, Gateway, Subject
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.langchain import GuardedChatModel, ParaventVectorStore
from tests.guard.records import NEIGHBOUR, NIR, guard_of

LOT, DEVICE = "KX482913", "Quennehen"
TEXT = f"Prothèse posée, numéro {LOT}. Attelle fournie par {DEVICE} pour six semaines."
REPLY = f"C'est le numéro {LOT}, fourni par {DEVICE}."


def release(gateway, subject, text, *cleared):
    held = SourceDocument(page_content=text, id="held", needs_review=Cause("unreadable", "A poor scan."))
    assert gateway.ingest([held], subject).quarantined == 1
    [entry] = gateway.review.pending()
    gateway.review.release(entry.id, clear=[(text.index(v), text.index(v) + len(v)) for v in cleared])


@pytest.fixture
def reviewed(tmp_path, patient, scripted_llm):
    scripted_llm.replies = [REPLY]
    with Gateway.open(tmp_path / "data", llm=scripted_llm.url) as gateway:
        release(gateway, patient, TEXT, LOT, DEVICE)
        yield gateway


def test_a_number_that_the_policy_keeps_passes_both_ways(tmp_path, policy_with):
    policy = policy_with("entities: {FR_SIREN: {action: keep}}")
    text = Anonymizer(policy).anonymize("Le fournisseur a pour SIREN 732829320.").text
    assert "732829320" in text
    with Gateway.open(tmp_path / "data", policy) as gateway:
        gateway.check(text)
        assert guard_of(gateway).send({"note": text}) == {"note": text}
        with pytest.raises(BlockedError, match="OTHER_ID"):
            gateway.check(f"{text} Voir 8123456789.")


def test_ask_neither_hides_nor_blocks_what_was_cleared(reviewed, patient):
    answer = reviewed.ask(f"Qu'est-ce que le numéro {LOT} ?", patient.id)
    assert TEXT in answer.prompt[0]["content"]
    assert LOT in answer.prompt[1]["content"]
    assert answer.text == REPLY


def test_nor_does_a_guarded_model_behind_a_retriever(reviewed, patient):
    [passage] = ParaventVectorStore(reviewed, subject=patient.id).as_retriever().invoke("prothèse")
    model = GuardedChatModel(FakeListChatModel(responses=[REPLY]), reviewed, subject=patient.id)
    assert guard_of(reviewed, patient.id).send(passage.page_content) == TEXT
    assert model.invoke(passage.page_content).text == REPLY
    assert "".join(chunk.text for chunk in model.stream(passage.page_content)) == REPLY


def test_it_holds_for_that_record_and_that_value_alone(reviewed, patient):
    reviewed.ingest([], NEIGHBOUR)
    for subject in (NEIGHBOUR.id, None):
        assert LOT not in guard_of(reviewed, subject).send(TEXT)
    for text in (f"Vu par le Dr {DEVICE}.", f"Vu par Loïc {DEVICE}."):
        assert DEVICE not in guard_of(reviewed, patient.id).send(text)
    assert LOT.encode() not in reviewed._context.store.record(patient.id).aliases().split(b'"cleared"')[1]


def test_a_later_document_hides_the_value_and_ends_the_clearance(reviewed, patient):
    reviewed.ingest([Document(f"Avis du Dr Loïc {DEVICE}.")], patient)
    sent = guard_of(reviewed, patient.id).send(TEXT)
    assert (LOT in sent, DEVICE in sent) == (True, False)


def test_the_subjects_identity_is_never_let_through(gateway, patient):
    text = "Matériel fourni par Vasseur, garanti depuis le 02/04/51."
    release(gateway, patient, text, "Vasseur", "02/04/51")
    sent = guard_of(gateway, patient.id).send(text)
    assert "Vasseur" not in sent and "02/04/51" not in sent


def test_nor_is_a_name_that_turns_out_to_be_theirs(reviewed, patient):
    renamed = Subject(patient.id, "Odile", DEVICE)
    assert DEVICE not in guard_of(reviewed, renamed).send(TEXT)


def test_a_release_that_is_refused_clears_nothing(gateway, patient):
    with pytest.raises(BlockedError):
        release(gateway, patient, f"{TEXT} NIR {NIR}.", DEVICE, NIR)
    sent = guard_of(gateway, patient.id).send(f"{TEXT} NIR {NIR}.")
    assert DEVICE not in sent and NIR not in sent


def test_it_goes_when_the_document_is_erased(reviewed, patient):
    reviewed.erase(patient.id, document="held", reason="art. 17")
    assert b"cleared" not in reviewed._context.store.record(patient.id).aliases()
    assert LOT not in guard_of(reviewed, patient.id).send(TEXT)


def test_a_doubt_of_the_verifier_stays_cleared_but_never_a_certainty(gateway, patient, monkeypatch):
    monkeypatch.setattr(gateway._context.models.pseudonymiser.detector, "find", lambda *_, **__: [])
    text = "Lot 8123456789 posé."
    release(gateway, patient, text, "Lot 8123456789")
    assert guard_of(gateway, patient.id).send(text) == text
    gateway.check("Le 8123456789.", patient.id)
    record = gateway._context.store.record(patient.id)
    table = gateway._context.aliases(record, record.aliases())
    table.alias_for("OTHER_ID", "NUMERO", "8123456789")
    record.update_aliases(lambda _: table.to_bytes())
    with pytest.raises(BlockedError, match="still carries"):
        guard_of(gateway, patient.id).send(text)
