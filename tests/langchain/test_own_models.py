"""Where a model of the user's own class is taken to run."""

from typing import Any, ClassVar

import httpx
import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_openai import ChatOpenAI

from paravent import BlockedError, Gateway
from paravent.langchain import GuardedChatModel
from tests.guard.records import history
from tests.langchain.doubles import Recorder

REMOTE = "https://llm.example.org/v1"  # Never contacted: the recorder answers.


class Mine(Recorder):
    target: Any = None
    host: str = ""
    _hidden: Any = None


class Fixed(Recorder):
    ADDRESS: ClassVar[str] = REMOTE


def hiding(value):
    model = Mine()
    model._hidden = value
    return model


@pytest.mark.parametrize(
    "make",
    [
        lambda: Mine(target=REMOTE),
        lambda: Mine(host="gpu.example.org:8000"),
        lambda: Mine(target={"options": {"urls": ["http://127.0.0.1:1", REMOTE]}}),
        lambda: Mine(target=httpx.URL(REMOTE)),
        lambda: Mine(target=ChatOpenAI(api_key="x", base_url=REMOTE).bind(seed=1)),
        lambda: hiding(httpx.Client(base_url=REMOTE)),
        Fixed,
    ],
)
def test_a_remote_address_in_any_field_puts_it_outside(gateway, make):
    model = make()
    with pytest.raises(BlockedError, match="outside the perimeter"):
        GuardedChatModel(model, gateway).invoke("Bonjour.")
    assert not model.calls


def test_one_of_unknown_place_is_served_and_logged(gateway):
    placed = (Mine(host="localhost:8000"), FakeListChatModel(responses=[REMOTE[:5]]))
    for model in (*placed, Mine(target=f"Voir {REMOTE} pour la notice.")):
        assert GuardedChatModel(model, gateway).invoke("Bonjour.").text
    assert [each["details"]["model"] for each in gateway._context.store.logged("guard.unplaced_model")] == [
        "Mine"
    ]


def test_a_policy_can_refuse_it_unless_it_is_named(tmp_path, policy_with, patient):
    policy = policy_with("guard: {unplaced_models: block}\nrecipients: {nuage: {allow_pseudonymised: true}}")
    with Gateway.open(tmp_path / "data", policy) as gateway:
        with pytest.raises(BlockedError, match="where Mine runs") as raised:
            GuardedChatModel(Mine(), gateway).invoke("Bonjour.")
        assert raised.value.code == "recipient_blocked"
        assert GuardedChatModel(Mine(), gateway, patient, recipient="nuage").invoke("Bonjour.").text
        [entry] = history(gateway, patient, "guard.input")
        assert "nuage" in str(entry) and "outside" in str(entry)
