import json
from datetime import date

import pytest
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from paravent import BlockedError, ParaventError
from paravent.errors import ConfigurationError
from paravent.langchain import GuardedChatModel
from paravent.services.ask.recipients import model_recipient
from tests.guard.records import DOCTOR, LOADED, NIR, PHONE, filled_gateway, leaks
from tests.guard.test_stream import CLEAN
from tests.langchain.doubles import Recorder, Streamer, Tracer, openai_at
from tests.scripted_llm import calling

RESTORED = {"reidentify": True, "reason": "consultation"}


class Summary(BaseModel):
    """Résumé du traitement."""

    patient: str
    traitement: str


@tool
def send_sms(number: str, message: str = "") -> str:
    """Envoie un SMS au numéro donné."""
    return "envoyé"


def every_channel(text, name="Odile_Vasseur", call_id="call_vasseur_7730512648"):
    raw_call = {
        "id": call_id,
        "type": "function",
        "function": {"name": "lire", "arguments": json.dumps([text])},
    }
    return [
        SystemMessage(text, id=call_id),
        HumanMessage([text, {"type": "text", "text": text}], name=name, extra=text),
        ChatMessage(text, role=name),
        AIMessage(
            [
                {"type": "reasoning", "reasoning": text, "summary": [{"type": "summary_text", "text": text}]},
                {"type": "thinking", "thinking": text, "signature": text},
                {"type": "tool_use", "id": call_id, "name": "lire", "input": {"q": text}},
            ],
            additional_kwargs={"reasoning_content": text, "refusal": text, "tool_calls": [raw_call]},
            response_metadata={"note": text},
            tool_calls=[
                {"name": "lire", "args": {"q": text, text: [json.dumps({"x": text})]}, "id": call_id}
            ],
            invalid_tool_calls=[
                {"name": "lire", "args": json.dumps({"q": text})[:-1], "id": "b", "error": text}
            ],
        ),
        ToolMessage(json.dumps({"resultat": text}), tool_call_id=call_id, name=name, artifact=text),
    ]


def tool_about(text):
    parameters = {
        "type": "object",
        "properties": {"q": {"type": "string", "description": text, "enum": [text]}},
    }
    return {"type": "function", "function": {"name": "lire", "description": text, "parameters": parameters}}


@pytest.mark.parametrize("way", ["invoke", "batch", "stream", "ainvoke", "astream", "events", "events_v3"])
async def test_no_identifier_reaches_the_model_or_a_callback_on_any_channel(filled, patient, way):
    recorder, tracer = Recorder(), Tracer()
    guarded = GuardedChatModel(recorder.bind(user=LOADED), filled, subject=patient.id)
    model = guarded.bind_tools([tool_about(LOADED)]).bind(stop=[LOADED], extra_body={"note": LOADED})
    messages, config = every_channel(LOADED), {"callbacks": [tracer]}
    match way:
        case "invoke":
            model.invoke(messages, config)
        case "batch":
            model.batch([messages, messages], config)
        case "stream":
            list(model.stream(messages, config))
        case "ainvoke":
            await model.ainvoke(messages, config)
        case "astream":
            [chunk async for chunk in model.astream(messages, config)]
        case "events":
            [event async for event in model.astream_events(messages, config)]
        case "events_v3":
            list(model.stream_events(messages, config, version="v3").text)
    sent = recorder.calls[0][0]
    assert "[PERSONNE_001]" in sent[0]["content"]
    assert "[PERSONNE_001]" in tracer.seen[0]
    assert sent[3]["tool_calls"][0]["id"] == sent[4]["tool_call_id"]
    assert leaks([recorder.calls, tracer.seen]) == []
    assert messages[0].content == LOADED


def test_a_login_reaches_the_model_as_a_hash_that_tells_speakers_apart(gateway, scripted_llm):
    messages = [
        SystemMessage("Sois bref.", name="jdupont"),
        HumanMessage("Bonjour.", name="jdupont"),
        HumanMessage("Bonjour.", additional_kwargs={"name": "jdupont"}),
        HumanMessage("Bonjour.", name="mlefevre2"),
        ChatMessage("Bonjour.", role="jdupont"),
        ChatMessage("Bonjour.", role="user"),
        AIMessage("Bonjour.", name="jdupont"),
    ]
    model = GuardedChatModel(openai_at(scripted_llm), gateway)
    model.invoke(messages, user="jdupont", safety_identifier="jdupont", prompt_cache_key="jdupont")
    [request] = scripted_llm.requests
    speakers = [message.get("name", message["role"]) for message in request["messages"]]
    one, other = request["user"], speakers[3]
    assert speakers == [one, one, one, other, one, "user", one] and one != other
    assert "dupont" not in scripted_llm.received and "lefevre" not in scripted_llm.received


def test_a_result_keeps_its_name_only_if_a_tool_of_that_name_was_called(gateway):
    recorder, call = Recorder(), AIMessage("", tool_calls=[{"name": "lire", "args": {}, "id": "a"}])
    results = [ToolMessage("Rien.", tool_call_id="a", name=name) for name in ("lire", "jdupont")]
    GuardedChatModel(recorder, gateway).invoke([call, *results])
    _, tools_own, login = (message["name"] for message in recorder.calls[0][0])
    assert tools_own == "lire" and login.startswith("participant_")


def test_it_works_with_no_subject(gateway):
    recorder = Recorder()
    assert GuardedChatModel(recorder, gateway).invoke(LOADED).content == "Rien à signaler."
    assert leaks(recorder.calls) == []


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"type": "file", "base64": "AAAA", "mime_type": "application/pdf"},
        {"type": "text-plain", "base64": "AAAA", "mime_type": "text/plain"},
        {"type": "tool_result", "content": [{"type": "image", "base64": "AAAA"}]},
        {"text": "sans type"},
    ],
)
def test_a_part_that_cannot_be_read_is_refused(gateway, part):
    recorder = Recorder()
    with pytest.raises(BlockedError, match="cannot read"):
        GuardedChatModel(recorder, gateway).invoke([HumanMessage([part])])
    assert recorder.calls == []


def test_an_ordinary_tool_is_sent_as_it_is_and_one_named_after_the_patient_is_not(
    filled, patient, scripted_llm
):
    openai_at(scripted_llm).bind_tools([send_sms, Summary], tool_choice="any").invoke("Bonjour.")
    model = GuardedChatModel(openai_at(scripted_llm), filled, patient.id)
    model.bind_tools([send_sms, Summary], tool_choice="any").invoke("Bonjour.")
    assert scripted_llm.requests[0] == scripted_llm.requests[1]
    with pytest.raises(BlockedError, match="tool's name"):
        model.bind_tools([{"name": "dossier_odile_vasseur", "parameters": {}}]).invoke("Bonjour.")


def test_a_strict_tool_stays_strict(gateway, scripted_llm):
    for model in (openai_at(scripted_llm), GuardedChatModel(openai_at(scripted_llm), gateway)):
        model.bind_tools([Summary], strict=True).invoke("Bonjour.")
    assert scripted_llm.requests[1]["tools"][0]["function"]["strict"] is True
    assert scripted_llm.requests[0] == scripted_llm.requests[1]
    scripted_llm.replies = [json.dumps({"patient": "", "traitement": "apixaban"})]
    assert "apixaban" in model.bind_tools([send_sms], response_format=Summary).invoke("Bonjour.").text


@pytest.mark.parametrize(
    "reply",
    [
        AIMessage(f"NIR {NIR}"),
        AIMessage([{"type": "text", "text": "Appelez le 06 39 9"}, {"type": "text", "text": "8 41 07."}]),
        AIMessage([{"type": "reasoning", "reasoning": f"NIR {NIR}"}]),
        AIMessage("", additional_kwargs={"reasoning_content": f"NIR {NIR}"}),
        AIMessage("", tool_calls=[{"name": "web", "args": {"q": f"NIR {NIR}"}, "id": "a"}]),
    ],
)
def test_a_leak_on_any_channel_blocks_the_answer_before_callbacks_see_it(gateway, reply):
    model, tracer = GuardedChatModel(Recorder(replies=[reply]), gateway), Tracer()
    with pytest.raises(BlockedError):
        model.invoke("Bonjour.", {"callbacks": [tracer]})
    with pytest.raises(BlockedError):
        list(model.stream("Bonjour.", {"callbacks": [tracer]}))
    assert leaks(tracer.seen) == []


def test_logprobs_are_dropped_and_usage_is_kept(gateway):
    usage = {"input_tokens": 3, "output_tokens": 2, "total_tokens": 5}
    reply = AIMessage(
        "Oui.", usage_metadata=usage, response_metadata={"logprobs": [NIR], "finish_reason": "stop"}
    )
    answer = GuardedChatModel(Recorder(replies=[reply]), gateway).invoke("Bonjour.")
    assert (answer.usage_metadata, answer.response_metadata) == (usage, {"finish_reason": "stop"})


async def test_the_caller_gets_real_values_and_callbacks_do_not(filled, patient, scripted_llm):
    scripted_llm.replies = [f"{CLEAN}[personne_001] va bien. {CLEAN}"]
    tracer = Tracer()
    model = GuardedChatModel(openai_at(scripted_llm), filled.as_caller(DOCTOR), patient.id, **RESTORED)
    question, config = "Comment va Mme Vasseur ?", {"callbacks": [tracer]}
    expected = f"{CLEAN}Odile Vasseur va bien. {CLEAN}"
    assert model.invoke(question, config).content == expected
    assert "".join(chunk.text for chunk in model.stream(question, config)) == expected
    assert "".join([chunk.text async for chunk in model.astream(question, config)]) == expected
    assert leaks([tracer.seen, scripted_llm.received]) == []


def test_a_stream_flows_before_the_model_has_finished(gateway):
    streamer = Streamer(replies=[AIMessageChunk(f"{word} ") for word in (CLEAN * 10).split()])
    assert next(GuardedChatModel(streamer, gateway).stream("Bonjour.")).text
    assert len(streamer.calls) <= 30


def test_streamed_blocks_keep_their_order_and_signature(gateway):
    blocks = [
        {"type": "thinking", "thinking": "Voyons ", "index": 0},
        {"type": "thinking", "thinking": "cela.", "index": 0},
        {"type": "thinking", "signature": "EqQBCg==", "index": 0},
        {"type": "text", "text": CLEAN * 2, "index": 1},
    ]
    model = GuardedChatModel(Streamer(replies=[AIMessageChunk([block]) for block in blocks]), gateway)
    first, *rest = model.stream("Bonjour.")
    assert sum(rest, first).content == [blocks[2] | {"thinking": "Voyons cela."}, blocks[3]]


def test_a_listed_tool_gets_real_values_streamed_or_not(tmp_path, patient, policy_with, scripted_llm):
    with filled_gateway(tmp_path, patient, policy_with("guard: {real_value_tools: [send_sms]}")) as gateway:
        guarded = GuardedChatModel(openai_at(scripted_llm), gateway.as_caller(DOCTOR), patient.id, **RESTORED)
        model = guarded.bind_tools([send_sms])
        for name, number in (("send_sms", PHONE), ("web_search", "[TELEPHONE_001]")):
            scripted_llm.replies = [calling(name, number="[TELEPHONE_001]")]
            first, *rest = model.stream(f"Écris au {PHONE}.")
            for answer in (model.invoke(f"Écris au {PHONE}."), sum(rest, first)):
                assert [call["args"] for call in answer.tool_calls] == [{"number": number}]
                assert answer.tool_calls[0]["id"] == f"call_{name}"


@pytest.mark.parametrize("method", ["function_calling", "json_schema", "json_mode"])
def test_structured_output_is_guarded_and_restored(filled, patient, scripted_llm, method):
    fields, tracer = {"patient": "[PERSONNE_001]", "traitement": "apixaban"}, Tracer()
    scripted_llm.replies = [
        calling("Summary", **fields) if method == "function_calling" else json.dumps(fields)
    ]
    model = GuardedChatModel(openai_at(scripted_llm), filled.as_caller(DOCTOR), patient.id, **RESTORED)
    summary = model.with_structured_output(Summary, method=method).invoke(LOADED, {"callbacks": [tracer]})
    assert summary == Summary(patient="Odile Vasseur", traitement="apixaban")
    assert leaks([tracer.seen, scripted_llm.received]) == []


def test_an_answer_that_does_not_fit_the_schema_is_not_quoted(filled, patient, scripted_llm):
    class Visit(BaseModel):
        day: date

    scripted_llm.replies = [calling("Visit", day="[PERSONNE_001]")]
    model = GuardedChatModel(openai_at(scripted_llm), filled.as_caller(DOCTOR), patient.id, **RESTORED)
    with pytest.raises(ParaventError, match="does not fit") as raised:
        model.with_structured_output(Visit).invoke(LOADED)
    assert leaks([raised.value, raised.value.__context__]) == []


def test_the_recipient_follows_from_the_model(policy_with, monkeypatch):
    """No model is called here."""
    policy = policy_with(
        "recipients: {site: {url: 'https://llm.example.org', perimeter: inside}, ours: {perimeter: inside}}"
    )
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        monkeypatch.delenv(name, raising=False)

    class Mine(ChatOpenAI):
        pass

    cloud, local = Mine(api_key="x"), ChatOpenAI(api_key="x", base_url="http://127.0.0.1:8000/v1")
    provider = type("ChatElsewhere", (Recorder,), {"__module__": "langchain_elsewhere.chat"})()
    inside = [
        Recorder(),
        local.bind(seed=1).with_retry(),
        ChatOpenAI(api_key="x", base_url="https://llm.example.org/v1"),
    ]
    outside = [cloud, cloud.bind_tools([send_sms]), local.with_fallbacks([cloud]), provider, Recorder() | str]
    assert all(model_recipient(policy, model).may_receive for model in inside)
    assert not any(model_recipient(policy, model).may_receive for model in outside)
    assert model_recipient(policy, provider, "ours").may_receive
    for name in ("site", "unlisted"):
        with pytest.raises(ConfigurationError):
            model_recipient(policy, cloud, name)


def test_a_provider_outside_the_perimeter_gets_nothing(gateway):
    provider = type("ChatElsewhere", (Recorder,), {"__module__": "langchain_elsewhere.chat"})()
    with pytest.raises(BlockedError, match="outside the perimeter"):
        GuardedChatModel(provider, gateway).invoke("Bonjour.")
    assert provider.calls == []


def test_a_misspelt_argument_or_a_chain_is_refused(gateway):
    with pytest.raises(ConfigurationError, match="subjet"):
        GuardedChatModel(Recorder(), gateway, subjet="1")
    with pytest.raises(ConfigurationError, match="Wrap the model first"):
        GuardedChatModel(Recorder() | str, gateway)


def test_counting_tokens_needs_no_tokenizer_and_no_provider(gateway):
    assert GuardedChatModel(Recorder(), gateway).get_num_tokens("Toux sèche.") == 4
