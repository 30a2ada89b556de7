"""A long conversation is read once, and still hides all that a fresh reading would."""

import pytest
from langchain_core.documents import Document
from langchain_core.messages import AIMessage, HumanMessage

from paravent import BlockedError, Gateway, Subject
from paravent.langchain import GuardedChatModel
from paravent.policies.schema import Recipient
from tests.guard.records import LOADED, PHONE, erase, filled_gateway, guard_of, leaks, restoring_guard
from tests.langchain.doubles import Recorder
from tests.server.serving import until

FILLER = [
    "La fonction rénale reste stable, et la dose est poursuivie sans changement ni effet indésirable."
] * 20


@pytest.fixture
def record(tmp_path, patient):
    with filled_gateway(tmp_path, patient) as gateway:
        yield gateway


@pytest.fixture
def read(record, monkeypatch):
    """The length of each text that the detector is given."""
    detector, lengths = record._context.models.pseudonymiser.detector, []
    find = detector.find
    monkeypatch.setattr(
        detector, "find", lambda text, *a, **k: lengths.append(len(text)) or find(text, *a, **k)
    )
    return lengths


def cached(gateway):
    return gateway._context.store.cache.turns


def test_a_growing_conversation_is_sent_as_a_fresh_reading_would_send_it(record, patient, read):
    turns = [LOADED, "Vue le 03/06/2024 avec sa fille Maëlys.", *FILLER]
    guard_of(record, patient.id).send(turns)
    for new in (
        "Et le Dr Quennehen ?",
        {"nom": "Rose", "jour": "03/06/2024"},
        f"Rappeler le {PHONE}.",
        "Merci.",
    ):
        turns.append(new)
        resumed = guard_of(record, patient.id).send(turns)
        assert read[-1] < 500 and not leaks(resumed)
        cached(record).clear()
        assert guard_of(record, patient.id).send(turns) == resumed and read[-1] > 2000
    assert not leaks(cached(record)) and "stable" not in str(cached(record))


def test_an_alias_of_an_earlier_turn_is_still_restored(record, patient):
    turns = ["Avis du Dr Quennehen.", *FILLER]
    alias = restoring_guard(record, patient.id).send(turns)[0]
    guard = restoring_guard(record, patient.id)
    guard.send([*turns, "Merci."])
    assert guard.restore(alias) == turns[0]


@pytest.mark.parametrize("learnt", ["by the conversation", "by the record"])
def test_a_name_learnt_later_is_hidden_in_the_earlier_turns(record, patient, learnt):
    turns, naming = ["Tisane de Tilleul le soir, la dose est stable.", *FILLER], "Avis du Dr Anne Tilleul."
    assert "Tilleul" in guard_of(record, patient.id).send(turns)[0]
    if learnt == "by the record":
        record.ingest([Document(naming)], patient)
    assert "Tilleul" not in str(
        guard_of(record, patient.id).send([*turns, naming if "conv" in learnt else "Merci."])
    )


def test_a_name_of_an_earlier_turn_is_hidden_in_a_later_one_even_with_no_alias(tmp_path, policy_with):
    with Gateway.open(tmp_path / "data", policy_with("entities: {PERSON: mask}")) as gateway:
        turns = ["Avis du Dr Anne Tilleul.", *FILLER]
        guard_of(gateway).send(turns)
        assert (
            "Tilleul"
            not in guard_of(gateway).send([*turns, "Tisane de Tilleul le soir, la dose est stable."])[-1]
        )


def test_an_edited_turn_is_read_again_and_a_stricter_recipient_still_refuses(record, patient):
    guard_of(record, patient.id).send(["Bonjour.", *FILLER])
    assert not leaks(guard_of(record, patient.id).send([LOADED, *FILLER, "Merci."]))
    with pytest.raises(BlockedError):
        guard_of(record, patient.id, Recipient(perimeter="inside", identifiers="block")).send(
            [LOADED, *FILLER, "Merci."]
        )


def test_nothing_outlives_an_erasure(record, patient):
    guard_of(record, patient.id).send([LOADED, *FILLER])
    assert cached(record)
    erase(record, patient)
    until(lambda: not cached(record), 20)


def test_an_id_that_tells_something_stays_hashed_at_every_turn(record, patient):
    recorder = Recorder()
    messages = [
        HumanMessage("Bonjour.", id="tel-0639984107"),
        *(AIMessage("Oui.", id=f"tour-{n}") for n in range(12)),
    ]
    for count in (12, 13):
        GuardedChatModel(recorder, record, patient.id).invoke(messages[:count])
    assert not leaks(recorder.calls) and "tour-3" in str(recorder.calls[1])


def test_a_random_id_passes_unless_it_is_the_subjects(gateway):
    own, other = "0b9f1c52-7d41-4e0a-9c33-5a1e8f20d6b7", "lc_77305126-4812-4345-8789-063998410799"
    gateway.ingest([], Subject(own, "Odile", "Vasseur"))
    guard = guard_of(gateway, own)
    assert own not in guard.handle(f"lc_{own}") and guard.handle(other) == other
