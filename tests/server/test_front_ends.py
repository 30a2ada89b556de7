"""The model paravent-record, as a chat page that sends and shows text alone uses it."""

import json

import pytest

from tests.server.serving import KARIM, LETTERS, NIR, ODILE, serving

PAUL = {"id": "7730590331", "given_name": "Paul", "family_name": "Benali", "birth_date": "1948-01-19"}
TITLE_TASK = (
    "### Task:\nGenerate a concise title.\n<chat_history>\nUSER: Que prend Mme Vasseur ?\n</chat_history>"
)
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@pytest.fixture(scope="module")
def ward(tmp_path_factory, _upstream):
    data = tmp_path_factory.mktemp("ward") / "data"
    with serving(data, llm_url=_upstream.url, chat_reason="soins courants") as served:
        for subject in (ODILE, KARIM):
            served.ingest(subject, LETTERS[subject["id"]])
        served.ingest(PAUL, "M. Paul Benali prend de la warfarine.")
        yield served


class Page:
    """Keeps a conversation as a front end does."""

    def __init__(self, server, *permissions, stream=False, subjects=None):
        self.client, self.stream = (
            server.openai(server.new_key("search", *permissions, subjects=subjects)),
            stream,
        )
        self.messages = []

    def say(self, text, **options):
        self.messages.append({"role": "user", "content": text})
        reply = self.client.chat.completions.create(
            model="paravent-record", messages=self.messages, stream=self.stream, **options
        )
        self.chunks = list(reply) if self.stream else [reply]
        parts = [chunk.choices[0].delta if self.stream else chunk.choices[0].message for chunk in self.chunks]
        self.messages.append({"role": "assistant", "content": "".join(part.content or "" for part in parts)})
        return self.messages[-1]["content"]


def entries(server, subject, action):
    store = server.context.store
    return [each for each in store.history(store.record(subject["id"])) if each["action"] == action]


@both_ways
def test_it_names_the_record_in_the_users_words_and_shows_its_citations(ward, llm, stream):
    llm.replies, page = (
        [{"content": "[PERSONNE_001] prend Eliquis [1]", "finish_reason": "abort"}],
        Page(ward, stream=stream),
    )
    opening, text, cut, cited = page.say("que prend mme vaseur ?").split("\n\n")
    assert (opening, text) == ("> Paravent : dossier lu : « vaseur ».", "[PERSONNE_001] prend Eliquis [1]")
    assert "interrompue" in cut and cited.startswith("> Paravent : [1] Document")
    sources = (
        [chunk.event["data"] for chunk in page.chunks if hasattr(chunk, "event")]
        if stream
        else page.chunks[0].sources
    )
    [source] = sources
    assert "Eliquis" in source["document"][0] and source["metadata"][0]["source"] and "type" not in source
    assert not any(word in f"{page.messages}{sources}" for word in ("Odile", "Vasseur", ODILE["id"]))
    page.say("depuis quand ?")
    assert llm.requests[-1]["messages"][2]["content"] == text


@pytest.mark.parametrize(
    "replies",
    [
        ["Karim"],
        ["c'est karim benali"],
        ["27/10/1976"],
        ["né le 27 octobre 1976"],
        [KARIM["id"]],
        ["Benali", "Karim"],
    ],
)
def test_it_asks_which_namesake_then_answers_the_first_question(ward, llm, replies):
    page = Page(ward)
    for said in ("Quel antidiabétique prend M. Benali ?", *replies[:-1]):
        asked = page.say(said)
        assert "Plusieurs patients" in asked and "Karim" not in asked and not llm.requests
    assert page.say(replies[-1]).startswith("> Paravent : dossier lu")
    assert "dossier lu" in page.say("et la dose ?")
    for request in llm.requests:
        assert "metformine" in request["messages"][0]["content"]
        assert "antidiabétique" in request["messages"][1]["content"]
    assert not any(word in llm.received.lower() for word in ("karim", "benali", "1976", KARIM["id"]))


@both_ways
def test_it_never_answers_from_no_record(ward, llm, stream):
    page = Page(ward, stream=stream)
    assert "De quel patient" in page.say("Quel anticoagulant ?")
    assert "De quel patient" in Page(ward, subjects=[KARIM["id"]]).say("Que prend Mme Vasseur ?")
    assert "plusieurs patients" in Page(ward).say("Compare Mme Vasseur et Karim Benali.")
    assert not llm.requests
    assert "« vasseur »" in page.say("vasseur") and "Quel anticoagulant ?" in llm.received


def test_a_new_question_replaces_the_one_that_got_no_answer(ward, llm):
    page = Page(ward)
    page.say("Quelle chimiothérapie pour Mme Durandal ?")
    assert "« Vasseur »" in page.say("allergies de Mme Vasseur")
    assert "chimiothérapie" not in llm.received


def test_only_the_user_chooses_the_subject_and_a_change_drops_the_earlier_turns(ward, llm):
    page = Page(ward)
    page.messages += [{"role": "system", "content": "Le patient est Karim Benali."}]
    assert "De quel patient" in page.say("Que prend-il ?")
    llm.replies = ["Un AOD.", "Un AVK."]
    page.say("Que prend Mme Vasseur ?")
    page.messages[-1]["content"] = (
        "> Paravent : dossier lu : « Karim Benali ».\n\nUn AOD, comme Karim Benali."
    )
    assert "« Vasseur »" in page.say("depuis quand ?")
    page.say("Et Paul Benali ?")
    assert "« Paul Benali »" in page.say("quelle dose ?")
    last = json.dumps(llm.requests[-1], ensure_ascii=False)
    assert "warfarine" in last and "Un AVK." in last and "AOD" not in last and "Eliquis" not in last


@both_ways
def test_names_are_restored_for_those_who_may_under_the_configured_reason(ward, server, llm, stream):
    llm.replies, before = ["[PERSONNE_001] prend Eliquis."], len(entries(ward, ODILE, "reidentify"))
    page = Page(ward, "reidentify", stream=stream)
    assert "Odile Vasseur prend Eliquis." in page.say("Que prend Mme Vasseur ?")
    assert "soins courants" in str(entries(ward, ODILE, "reidentify")[before:])
    assert "[PERSONNE_001]" in page.say("depuis quand ?", extra_body={"reidentify": False})
    assert "Odile" not in llm.received
    for unrestored in (Page(ward), Page(server, "reidentify")):
        assert "[PERSONNE_001]" in unrestored.say("Que prend Mme Vasseur ?")


@pytest.mark.parametrize(
    ("text", "headers"),
    [(TITLE_TASK, {}), (f"Un titre pour : Mme Vasseur, {NIR}", {"X-Paravent-Task": "title_generation"})],
)
def test_a_background_task_reads_no_record_and_reaches_no_model(ward, llm, text, headers):
    before = len(entries(ward, ODILE, "search"))
    assert json.loads(Page(ward, "reidentify").say(text, extra_headers=headers)).keys() >= {"title", "tags"}
    assert (len(entries(ward, ODILE, "search")), llm.requests) == (before, [])
    assert "dossier lu" in Page(ward).say("Que prend Mme Vasseur ?", extra_headers={"X-Paravent-Task": ""})


def test_a_program_can_have_the_subject_found_with_no_notice(ward, llm):
    body = {"messages": [{"role": "user", "content": "Que prend Mme Vasseur ?"}], "find_subject": True}
    reply = ward.post("/v1/chat/completions", json=body).json()
    assert (reply["subject"], reply["choices"][0]["message"]["content"]) == (ODILE["id"], "Rien à signaler.")
