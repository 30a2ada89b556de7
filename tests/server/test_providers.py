"""The chat route before servers that differ from OpenAI's, and what it says of a turn that failed."""

import json
import re

import openai
import pytest

from tests.scripted_llm import calling
from tests.server.serving import NIR, ODILE

HELLO = [{"role": "user", "content": "Bonjour"}]
TOOLS = [{"type": "function", "function": {"name": name}} for name in ("dose", "poids")]
MISTRAL_FIELDS = {"model", "messages", "stream", "max_tokens", "temperature", "tools"}
both_ways = pytest.mark.parametrize("stream", [False, True], ids=["whole", "streamed"])


def post(server, **body):
    return server.post("/v1/chat/completions", json={"messages": HELLO} | body)


def events(reply):
    if "event-stream" not in reply.headers["content-type"]:
        return [reply.json()]
    return [json.loads(line[6:]) for line in reply.text.splitlines() if line.startswith("data: {")]


def said(reply, field):
    choices = [choice for event in events(reply) for choice in event["choices"]]
    return [part for choice in choices if (part := choice.get("delta", choice.get("message")).get(field))]


def streaming(*deltas):
    def reply(handler):
        handler.answer(200, b"")
        for delta in deltas:
            handler.event(delta)
        handler.event({}, "stop")

    return reply


def counting(prompt_tokens):
    def reply(handler):
        usage = {"prompt_tokens": prompt_tokens, "completion_tokens": None}
        choice = {"message": {"content": "Oui."}, "delta": {"content": "Oui."}, "finish_reason": "stop"}
        body = json.dumps({"choices": [choice], "usage": usage})
        handler.answer(200, (f"data: {body}\n\n" if handler.server.requests[-1]["stream"] else body).encode())

    return reply


def test_a_tool_loop_passes_mistrals_rules(server, llm):
    def mistral(handler):
        request = handler.server.requests[-1]
        ids = [each["tool_call_id"] for each in request["messages"] if each["role"] == "tool"]
        fields = {key for each in request["messages"] for key in each}
        if request.keys() - MISTRAL_FIELDS or fields - {"role", "content", "tool_calls", "tool_call_id"}:
            return handler.answer(422, b"Extra inputs are not permitted")
        if not all(re.fullmatch("[A-Za-z0-9]{9}", each) for each in ids):
            return handler.answer(400, b"Tool call id must be a-z, A-Z, 0-9, with a length of 9")
        return handler._whole({"content": "5 mg."} if ids else calling("dose"))

    llm.replies, options = [mistral], {"tools": TOOLS, "seed": 1, "top_k": 40, "max_completion_tokens": 50}
    asked = [HELLO[0] | {"name": "moi"}]
    [[call]] = said(post(server, messages=asked, **options), "tool_calls")
    for call_id in (call["id"], "call_of_another_provider"):
        turn = {"role": "assistant", "reasoning_content": "Voyons.", "tool_calls": [call | {"id": call_id}]}
        result = {"role": "tool", "tool_call_id": call_id, "content": "5 mg"}
        assert said(post(server, messages=[*asked, turn, result], **options), "content") == ["5 mg."]
    assert llm.requests[-1]["max_tokens"] == 50


@pytest.mark.parametrize(
    "deltas",
    [
        lambda thought: [{"reasoning": thought}, {"content": "Oui."}],
        lambda thought: [{"content": "<thi"}, {"content": f"nk>{thought}</th"}, {"content": "ink>\nOui."}],
        lambda thought: [
            {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": thought}]}]},
            {"content": [{"type": "text", "text": "Oui."}]},
        ],
    ],
    ids=["reasoning", "inline", "parts"],
)
def test_thinking_comes_apart_and_guarded(server, llm, deltas):
    llm.replies = [streaming(*deltas("Voyons.")), streaming(*deltas(NIR))]
    reply = post(server, stream=True)
    assert (said(reply, "reasoning_content"), said(reply, "content")) == (["Voyons."], ["Oui."])
    assert events(post(server, stream=True))[-1]["error"]["cause"] == "answer_blocked"


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([("a", "dose", "{}"), ("b", "dose", '{"n": 1}')], [("dose", "{}"), ("dose", '{"n": 1}')]),
        ([(None, "dose", "{}"), (None, "poids", "{}")], [("dose", "{}"), ("poids", "{}")]),
        ([("a", "dose", '{"n"'), ("a", "dose", ": 1}"), ("a", "dose", "")], [("dose", '{"n": 1}')]),
        ([("a", "do", ""), (None, "se", "{}")], [("dose", "{}")]),
    ],
)
def test_calls_that_share_an_index_are_told_apart(server, llm, pieces, calls):
    deltas = [
        {"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": text}}]}
        for id, name, text in pieces
    ]
    llm.replies = [streaming(*deltas)]
    made = said(post(server, stream=True, tools=TOOLS), "tool_calls")
    assert [tuple(call["function"].values()) for [call] in made] == calls


def test_harmless_fields_are_accepted_and_carry_nothing_upstream(server, llm):
    secret = {"note": "Vasseur"}
    messages = [
        {"role": "system", "content": [{"type": "text", "text": "Sois bref.", "cache_control": secret}]},
        {"role": "developer", "content": "En français."},
        {
            "role": "assistant",
            "content": "Oui.",
            "reasoning": "Mme Vasseur",
            "provider_specific_fields": secret,
        },
        *HELLO,
    ]
    options = {"top_k": 40, "min_p": 0.05, "num_ctx": 8192, "prompt_cache_options": secret}
    post(
        server, messages=messages, chat_template_kwargs=secret | {"enable_thinking": False}, **options
    ).raise_for_status()
    [sent] = llm.requests
    assert (sent["top_k"], sent["chat_template_kwargs"]) == (40, {"enable_thinking": False})
    assert [each["content"] for each in sent["messages"]] == ["Sois bref.\n\nEn français.", "Oui.", "Bonjour"]
    assert "Vasseur" not in llm.received and "num_ctx" not in sent


@both_ways
@pytest.mark.parametrize(
    ("tokens", "codes"), [(300, ["prompt_truncated"]), (4096, ["prompt_truncated"]), (1500, []), (None, [])]
)
def test_a_prompt_that_was_shortened_in_silence_is_warned_of(server, llm, stream, tokens, codes):
    llm.replies, messages = [counting(tokens)], [{"role": "user", "content": "la dose est stable. " * 100}]
    *_, warnings = (
        each["warnings"]
        for each in events(post(server, messages=messages, stream=stream))
        if "warnings" in each
    )
    assert [warning["code"] for warning in warnings] == codes


def test_a_busy_model_is_a_429(server, llm):
    llm.replies = [429]
    with pytest.raises(openai.RateLimitError, match="HTTP 429") as raised:
        server.openai().chat.completions.create(model="paravent", messages=HELLO)
    assert raised.value.body["cause"] == "llm_busy" and raised.value.response.headers["retry-after"]


@both_ways
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (NIR, "answer_blocked"),
        (" ", "empty_answer"),
        (lambda handler: handler.answer(400, b"exceeds the available context size"), "prompt_too_long"),
    ],
)
def test_a_failed_turn_says_why_and_what_the_model_received(server, llm, stream, reply, cause):
    llm.replies = [reply]
    received = events(post(server, subject=ODILE["id"], include_prompt=True, stream=stream))
    assert received[-1]["error"]["cause"] == cause
    assert received[0]["prompt"] == llm.requests[-1]["messages"] and received[0]["citations"][0]["spans"]
    assert "prompt" not in events(post(server, subject=ODILE["id"], stream=stream))[0]


def test_a_blocked_question_has_its_own_cause(server, llm):
    error = post(server, tools=[{"type": "function", "function": {"name": "tel_0639981240"}}]).json()["error"]
    assert (error["code"], error["cause"], llm.requests) == ("blocked", "prompt_blocked", [])
