import json
import select
import socket
import threading

import openai
import pytest
from langchain_core.messages import HumanMessage
from langchain_core.messages.content import create_text_block
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from paravent.services.ask.ask import ask
from tests.scripted_llm import calling
from tests.server.serving import KARIM, NIR, ODILE, serving

SECRET = "Mme Odile Vasseur, 06 39 98 12 40"
ASKED = [{"role": "user", "content": "Quel anticoagulant prend Mme Vasseur ?"}]
HELLO = [{"role": "user", "content": "Bonjour"}]
TOOL = {"type": "function", "function": {"name": "dose", "parameters": {"type": "object", "properties": {}}}}
FILLER = "Le traitement est poursuivi sans changement notable depuis la dernière visite. " * 5
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


@tool
def dose(drug: str) -> str:
    """Usual dose of a drug."""
    return f"{drug} : 5 mg, selon le Dr Yann Le Goff"


def complete(server, stream, messages=ASKED, **options):
    """The message, as the official client puts it together."""
    completions = server.openai().chat.completions
    if not stream:
        return completions.create(model="any", messages=messages, **options).choices[0].message
    with completions.stream(model="any", messages=messages, **options) as events:
        return events.get_final_completion().choices[0].message


def langchain(server, **options):
    return ChatOpenAI(
        base_url=f"{server.url}/v1", api_key=server.key, model="paravent", max_retries=0, **options
    )


def test_with_a_subject_the_model_gets_that_record_under_aliases_and_sources_come_back(server, llm):
    llm.replies = ["[PERSONNE_001] prend Eliquis [1]."]
    client = server.openai(default_headers={"X-Paravent-Subject": ODILE["id"]})
    reply = client.chat.completions.create(model=client.models.list().data[0].id, messages=ASKED)
    assert reply.choices[0].message.content == "[PERSONNE_001] prend Eliquis [1]."
    assert "Eliquis" in reply.sources[0]["text"]
    system, user = llm.requests[0]["messages"]
    assert "Eliquis" in system["content"] and "[PERSONNE_001]" in user["content"]
    assert not any(word in llm.received for word in ("Vasseur", ODILE["id"], "metformine"))
    assert server.key not in str(llm.headers[-1])


@both_ways
def test_real_values_come_back_to_a_caller_who_asks_with_a_reason(server, llm, stream):
    llm.replies = [f"{FILLER}[PERSONNE_001] prend Eliquis, pas [PERSONNE_099]. {FILLER}"]
    body = {"subject": ODILE["id"], "reidentify": True, "reason": "consultation"}
    assert "Vasseur prend Eliquis, pas [PERSONNE_099]" in complete(server, stream, extra_body=body).content


def test_no_field_carries_an_identifier_upstream(server, llm):
    call = {"id": "06-39-98-12-40", "function": {"name": "dose", "arguments": json.dumps({"qui": SECRET})}}
    schema = {"type": "object", "properties": {"qui": {"description": SECRET, "enum": [SECRET]}}}
    said = {"refusal": SECRET, "reasoning_content": SECRET, "annotations": [{"title": SECRET}]}
    body = {
        "model": SECRET,
        "messages": [
            {"role": "developer", "content": SECRET},
            {"role": "user", "name": "ovasseur", "content": [{"type": "text", "text": SECRET}]},
            {"role": "assistant", "content": [{"type": "refusal", "refusal": SECRET}], "tool_calls": [call]}
            | said,
            {"role": "tool", "name": SECRET, "tool_call_id": call["id"], "content": SECRET},
        ],
        "tools": [
            {"type": "function", "function": {"name": "dose", "description": SECRET, "parameters": schema}}
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "fiche", "schema": schema}},
        "prediction": {"type": "content", "content": SECRET},
        "metadata": {SECRET: SECRET},
    } | dict.fromkeys(["stop", "user", "safety_identifier", "prompt_cache_key", "service_tier"], SECRET)
    server.post("/v1/chat/completions", json=body).raise_for_status()
    assert not any(word in llm.received.lower() for word in ("vasseur", "odile", "98 12", "98-12"))
    [sent] = llm.requests
    assert sent["messages"][2]["tool_calls"][0]["id"] == sent["messages"][3]["tool_call_id"]
    assert sent["tools"][0]["function"]["parameters"]["properties"].keys() == {"qui"}
    assert sent["model"] == "scripted"


@pytest.mark.parametrize(
    ("name", "extra"),
    [
        ("logprobs", {"logprobs": True}),
        ("top_logprobs", {"top_logprobs": 3}),
        ("logit_bias", {"logit_bias": {"12": 5}}),
        ("modalities", {"modalities": ["text", "audio"]}),
        ("base_url", {"base_url": "ailleurs"}),
        ("functions", {"functions": [{"name": "dose"}]}),
        ("messages.0.note", {"messages": [{"role": "user", "content": "a", "note": "b"}]}),
        *(
            (kind, {"messages": [{"role": "user", "content": [{"type": kind, kind: {}}]}]})
            for kind in ("image_url", "input_audio", "file")
        ),
    ],
)
def test_what_the_guard_cannot_read_is_refused_by_name(server, llm, name, extra):
    with pytest.raises(openai.BadRequestError, match=name):
        complete(server, False, extra_body=extra)
    assert not llm.requests


def test_fields_that_are_sent_switched_off_are_accepted(server):
    assert complete(server, False, logprobs=False, logit_bias={}, modalities=["text"], tools=[], n=1).content


def test_what_the_clients_add_is_accepted_and_not_forwarded(server, llm):
    model = langchain(server, reasoning_effort="max", extra_body={"prompt_cache_retention": "24h"})
    assert model.invoke([HumanMessage(content_blocks=[create_text_block("Bonjour", id=SECRET)])]).content
    [sent] = llm.requests
    assert sent["messages"] == HELLO and "prompt_cache_retention" not in sent


def test_two_different_subjects_in_one_request_are_refused(server):
    with pytest.raises(openai.BadRequestError, match="Give one id"):
        complete(
            server, False, extra_headers={"X-Paravent-Subject": KARIM["id"]}, extra_body={"subject": "a"}
        )


@both_ways
@pytest.mark.parametrize(
    "reply",
    [{"content": NIR}, {"reasoning_content": NIR}, calling("dose", qui=NIR), calling("Odile_Vasseur")],
    ids=["content", "reasoning", "arguments", "tool name"],
)
def test_an_identifier_in_the_reply_is_blocked(server, llm, stream, reply):
    llm.replies = [reply]
    body = {"messages": ASKED, "tools": [TOOL], "stream": stream}
    text = server.post("/v1/chat/completions", json=body).text
    assert '"code":"blocked"' in text and "006 084" not in text and "Vasseur" not in text


def test_a_refusal_is_guarded_and_unlisted_reply_fields_are_dropped(server, llm):
    llm.replies = [{"refusal": NIR}, {"content": "Oui.", "annotations": [SECRET], "audio": SECRET}]
    with pytest.raises(openai.UnprocessableEntityError):
        complete(server, False)
    assert complete(server, False).to_dict() == {"role": "assistant", "content": "Oui."}


def test_a_blocked_stream_ends_with_an_error_event_after_the_safe_part(server, llm):
    llm.replies = [f"{FILLER}Son NIR est {NIR}. {FILLER}"]
    shown = ""
    with pytest.raises(openai.APIError, match="1 FR_NIR"):
        for chunk in server.openai().chat.completions.create(model="any", messages=ASKED, stream=True):
            shown += chunk.choices[0].delta.content or ""
    assert shown.startswith("Le traitement") and not any(map(str.isdigit, shown))


def test_a_stream_that_breaks_off_ends_with_an_error(server, llm):
    def break_off(handler):
        handler.answer(200, b"")
        handler.event({"content": FILLER})

    llm.replies = [break_off]
    with pytest.raises(openai.APIError, match="broke off"):
        complete(server, True)


@both_ways
def test_an_upstream_refusal_is_a_status_that_quotes_nothing(server, llm, stream):
    llm.replies = [400]
    reply = server.post("/v1/chat/completions", json={"messages": ASKED, "stream": stream})
    assert reply.status_code == 400 and "HTTP 400" in reply.text and "anticoagulant" not in reply.text


@both_ways
def test_the_official_client_calls_a_tool_and_sends_the_message_back(server, llm, stream):
    llm.replies = [calling("dose", drug="Eliquis"), "5 mg."]
    tools = [{"type": "function", "function": TOOL["function"] | {"strict": True}}]
    message = complete(server, stream, tools=tools)
    [call] = message.tool_calls
    assert (call.function.name, json.loads(call.function.arguments)) == ("dose", {"drug": "Eliquis"})
    result = {"role": "tool", "tool_call_id": call.id, "content": "5 mg"}
    for echo in (message, message.model_dump()):
        assert complete(server, stream, [*ASKED, echo, result], tools=tools).content == "5 mg."


@both_ways
def test_langchain_runs_a_tool_loop_and_structured_output(server, llm, stream):
    class Fiche(BaseModel):
        traitement: str

    llm.replies = [calling("dose", drug="Eliquis"), "5 mg.", '{"traitement": "Eliquis"}']
    model = langchain(server, streaming=stream, stream_usage=True, extra_body={"subject": ODILE["id"]})
    history = [HumanMessage("Quelle dose ?")]
    history.append(model.bind_tools([dose]).invoke(history))
    history.append(dose.invoke(history[-1].tool_calls[0]))
    assert model.bind_tools([dose]).invoke(history).content == "5 mg."
    assert model.with_structured_output(Fiche).invoke("Quel traitement ?") == Fiche(traitement="Eliquis")
    assert "Goff" not in llm.received


@pytest.mark.parametrize(
    ("path", "body", "begun"),
    [
        ("/v1/chat/completions", {"messages": HELLO}, False),
        ("/v1/chat/completions", {"messages": HELLO, "stream": True}, False),
        ("/v1/chat/completions", {"messages": HELLO, "stream": True}, True),
        ("/api/v1/ask", {"question": "Quel traitement ?", "subject": ODILE["id"]}, False),
    ],
)
def test_a_client_that_leaves_ends_the_upstream_call(server, llm, path, body, begun):
    called, ended = threading.Event(), threading.Event()

    def never_finish(handler):
        if begun:
            handler.answer(200, b"")
            handler.event({"content": "Le"})
        called.set()
        if select.select([handler.connection], [], [], 30)[0] and not handler.connection.recv(1):
            ended.set()

    llm.replies, content = [never_finish], json.dumps(body)
    with socket.create_connection(("127.0.0.1", server.base_url.port)) as client:
        head = f"Host: a\r\nAuthorization: Bearer {server.key}\r\nContent-Type: application/json"
        client.sendall(
            f"POST {path} HTTP/1.1\r\n{head}\r\nContent-Length: {len(content)}\r\n\r\n{content}".encode()
        )
        assert called.wait(60)
        assert not begun or client.recv(100).startswith(b"HTTP/1.1 200")
    assert ended.wait(20)


def test_ask_routes_by_name_and_shows_exactly_what_the_model_received(server, llm):
    answer = server.api("ask", question="Quel traitement pour M. Karim Benali ?").json()
    assert answer["prompt"] == llm.requests[0]["messages"]
    assert ask(server.context, "Quel traitement pour M. Karim Benali ?").prompt == answer["prompt"]
    assert answer["generated"] and "metformine" in answer["sources"][0]["text"]


def test_both_clients_work_with_a_real_model(tmp_path, real_llm):
    policy = tmp_path / "masking.yaml"
    policy.write_text("extends: hds\nguard: {output: mask}")  # So small a model may write a name.
    settings = {"llm_url": real_llm.url, "llm_model": real_llm.model, "llm_max_tokens": 6}
    with serving(tmp_path / "data", policy=str(policy), **settings) as server:
        server.ingest(ODILE, "Mme Vasseur prend Eliquis.")
        create = server.openai().chat.completions.create
        whole = create(model="paravent", messages=ASKED, temperature=0, extra_body={"subject": ODILE["id"]})
        assert whole.choices[0].message.content and whole.usage.completion_tokens and whole.sources
        chunks = list(create(model="paravent", messages=HELLO, temperature=0, stream=True, tools=[TOOL]))
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        assert chunks[-1].choices[0].finish_reason
        model = langchain(server, temperature=0).bind_tools([dose])
        assert model.invoke("Hello").content
        assert "".join(chunk.content for chunk in model.stream("Hello"))
