"""What comes with an answer: whether it is whole, whose record was read, and from where."""

import openai
import pytest

from tests.server.serving import KARIM, ODILE

HALF = "Bisoprolol 2"


def chat(server, *turns, model="paravent", **options):
    roles = ("user", "assistant")
    messages = [{"role": roles[place % 2], "content": text} for place, text in enumerate(turns)]
    return server.openai().chat.completions.create(model=model, messages=messages, **options)


@pytest.mark.parametrize("reason", ["stop", "length", "abort", "error", "model_length"])
def test_a_cut_answer_says_so(server, llm, reason):
    llm.replies, is_whole = [{"content": HALF, "finish_reason": reason}], reason == "stop"
    assert server.api("ask", question="Dose ?", subject=ODILE["id"]).json()["complete"] is is_whole
    *_, last = chat(server, "Dose ?", stream=True)
    for reply in (chat(server, "Dose ?"), last):
        assert (reply.choices[0].finish_reason, reply.complete) == (
            "stop" if is_whole else "length",
            is_whole,
        )


@pytest.mark.parametrize("reply", [" \n", {"reasoning_content": "Voyons.", "finish_reason": "length"}])
def test_an_empty_answer_is_an_error(server, llm, reply):
    llm.replies = [reply]
    assert server.api("ask", question="Dose ?", subject=ODILE["id"]).status_code == 503
    with pytest.raises(openai.APIError, match="no answer"):
        chat(server, "Dose ?")
    with pytest.raises(openai.APIError, match="no answer"):
        list(chat(server, "Dose ?", stream=True))


def test_ask_follows_a_conversation_and_says_whose_record_it_read(server, llm):
    history = [
        {"role": "user", "content": "Que prend M. Benali ?"},
        {"role": "assistant", "content": "Un ADO."},
    ]
    answer = server.api("ask", question="depuis quand ?", history=history, budget=2000).json()
    assert answer["subject"] == KARIM["id"]
    assert [warning["code"] for warning in answer["warnings"]] == ["undated_documents"]
    assert [citation["number"] for citation in answer["citations"]] == [1]
    assert "Un ADO." in llm.received and "Benali" not in llm.received
    assert server.api("search", question="et avant ?", history=history).json()["subject"] == KARIM["id"]
    assert server.api("ask", question=" ", history=history).status_code == 400


def test_a_question_about_someone_else_is_warned_of(server, llm):
    answer = server.api("ask", question="même traitement que benali ?", subject=ODILE["id"]).json()
    assert [warning["code"] for warning in answer["warnings"]] == ["other_subject_named"]
    assert "benali" not in llm.received


def test_a_filter_reaches_the_search(server):
    asked = {"question": "traitement", "subject": ODILE["id"], "filter": {"date": {"$gte": "2090-01-01"}}}
    assert server.api("search", **asked).json()["passages"] == []
    assert server.api("ask", **asked).json()["sources"] == []
