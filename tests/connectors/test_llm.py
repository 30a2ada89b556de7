import asyncio
import threading
import time

import pytest

from paravent.connectors import llm
from paravent.connectors.llm import ChatClient
from paravent.connectors.llm_reply import InlineThinking
from paravent.errors import ConfigurationError, ParaventError, UnavailableError
from paravent.settings import Settings

QUESTION = [{"role": "user", "content": "Dose de warfarine ?"}]


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(llm, "_PAUSES", (0, 0))


def client(server, **settings):
    return ChatClient(Settings(llm_url=server.url, **settings))


async def streamed(server, **settings):
    chunks = [chunk async for chunk in client(server, **settings).astream({"messages": QUESTION})]
    return "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)


def test_it_uses_the_only_model_served_and_sends_the_key(scripted_llm):
    assert client(scripted_llm, llm_api_key="k1").complete(QUESTION) == "Rien à signaler."
    assert scripted_llm.requests[0]["model"] == "scripted"
    assert scripted_llm.headers[0]["Authorization"] == "Bearer k1"


def test_it_does_not_choose_among_several_models(scripted_llm):
    scripted_llm.models = ["a", "b"]
    with pytest.raises(ConfigurationError, match="PARAVENT_LLM_MODEL"):
        client(scripted_llm).complete(QUESTION)


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_passing_failure_is_retried(scripted_llm, status):
    scripted_llm.replies = [status, status, "Oui.", status, "Non."]
    assert client(scripted_llm).complete(QUESTION) == "Oui."
    assert await streamed(scripted_llm) == "Non."


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (502, 3), (400, 1), (401, 1), (307, 1)])
def test_retries_are_bounded_and_the_error_quotes_no_body(scripted_llm, status, attempts):
    scripted_llm.replies = [status]
    with pytest.raises(ParaventError, match=f"HTTP {status}") as raised:
        client(scripted_llm).complete(QUESTION)
    assert len(scripted_llm.requests) == attempts
    assert "warfarine" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_slow_model_is_asked_once(scripted_llm):
    scripted_llm.replies = [lambda handler: handler.rfile.read(1)]
    with pytest.raises(UnavailableError, match="timed out") as raised:
        client(scripted_llm, llm_model="m", llm_timeout=0.5).complete(QUESTION)
    assert (raised.value.code, len(scripted_llm.requests)) == ("llm_timeout", 1)


@pytest.mark.parametrize(
    "beat",
    [b" ", b": ping\n\n", b'data: {"choices": []}\n\n', b'data: {"choices": [{"delta": {"role": "a"}}]}\n\n'],
)
async def test_keep_alives_do_not_hold_a_call(scripted_llm, beat):
    def beat_for_ever(handler):
        handler.answer(200, b"")
        while True:
            handler.wfile.write(beat)
            time.sleep(0.02)

    scripted_llm.replies, slow = [beat_for_ever], client(scripted_llm, llm_model="m", llm_timeout=0.3)
    with pytest.raises(UnavailableError, match="timed out"):
        slow.complete(QUESTION)
    with pytest.raises(UnavailableError, match="timed out"):
        await streamed(scripted_llm, llm_model="m", llm_timeout=0.3)


async def test_an_answer_that_advances_may_outlast_the_timeout(scripted_llm):
    def slowly(handler):
        handler.answer(200, b"")
        for _ in range(25):
            handler.event({"content": "a"})
            time.sleep(0.1)
        handler.event({}, "stop")

    scripted_llm.replies = [slowly]
    assert await streamed(scripted_llm, llm_timeout=2) == "a" * 25


@pytest.mark.parametrize(
    "message",
    [
        {"content": '<think>Le format est {"a": 1}.</think>\n\n5 mg.'},
        {"content": "Voyons.</think>5 mg."},
        {"content": "5 mg.", "reasoning": "Voyons."},
        {
            "content": [
                {"type": "thinking", "thinking": [{"type": "text", "text": "Voyons."}]},
                {"type": "text", "text": "5 mg."},
            ]
        },
    ],
)
def test_thinking_is_no_part_of_the_answer(scripted_llm, message):
    scripted_llm.replies = [message, "<think>Voyons, la dose"]
    assert client(scripted_llm).complete(QUESTION) == "5 mg."
    with pytest.raises(UnavailableError, match="no answer"):
        client(scripted_llm).complete(QUESTION)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 50])
@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("\n<think>a < b</think>\n\nOui <think>", ("a < b", "Oui <think>")),
        ("<thin air", ("", "<thin air")),
        ("<think>sans fin</thi", ("sans fin</thi", "")),
        ("<th", ("", "<th")),
    ],
)
def test_inline_thinking_is_parted_however_it_is_cut(text, parts, size):
    thinking = InlineThinking()
    pieces = [thinking.feed(text[start : start + size]) for start in range(0, len(text), size)]
    assert tuple(map("".join, zip(*pieces, thinking.feed("", is_last=True), strict=True))) == parts


async def test_an_error_line_in_a_stream_is_an_error(scripted_llm):
    scripted_llm.replies = [
        b'data: {"choices": [{"delta": {"content": "2"}}]}\n\nerror: {}\n\ndata: [DONE]\n\n'
    ]
    with pytest.raises(UnavailableError, match="reported an error"):
        await streamed(scripted_llm)


def test_a_server_that_wants_the_newer_name_for_the_limit_gets_it(scripted_llm):
    complaint = b"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    scripted_llm.replies = [lambda handler: handler.answer(400, complaint), "Oui."]
    assert client(scripted_llm).complete(QUESTION) == "Oui."
    assert scripted_llm.requests[1].keys() ^ scripted_llm.requests[0].keys() == {
        "max_tokens",
        "max_completion_tokens",
    }


async def test_a_closed_port_gives_one_line_without_the_password(closed_port):
    closed = ChatClient(Settings(llm_url=f"http://me:secret@127.0.0.1:{closed_port}/v1"))
    line = rf"^The LLM at 127.0.0.1:{closed_port} cannot be reached\. [^\n]*$"
    with pytest.raises(UnavailableError, match=line):
        closed.complete(QUESTION)
    with pytest.raises(UnavailableError, match=line):
        await closed.acreate({"messages": QUESTION})


def test_proxy_variables_are_ignored(scripted_llm, closed_port, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{closed_port}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "")
    assert client(scripted_llm).complete(QUESTION)


@pytest.mark.parametrize("body", [b"<html>", b"[]", b"{}", b'{"choices": [1]}', b'{"error": "warfarine"}'])
def test_a_strange_reply_is_a_clear_error(scripted_llm, body):
    scripted_llm.replies = [body]
    with pytest.raises(UnavailableError, match=r"^The LLM"):
        client(scripted_llm).complete(QUESTION)


@pytest.mark.parametrize("url", ["localhost:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:x"])
def test_a_wrong_address_is_named(url):
    with pytest.raises(ConfigurationError, match="PARAVENT_LLM_URL"):
        ChatClient(Settings(llm_url=url))


async def test_a_stream_keeps_unicode_line_separators(scripted_llm):
    scripted_llm.replies = ["Un\u2028deux é trois"]
    assert await streamed(scripted_llm) == "Un\u2028deux é trois"


async def test_a_stream_that_breaks_off_is_an_error_and_is_not_retried(scripted_llm):
    scripted_llm.replies = [b'data: {"choices": [{"delta": {"content": "Deux"}}]}\n\n']
    with pytest.raises(UnavailableError, match="broke off"):
        await streamed(scripted_llm)
    assert len(scripted_llm.requests) == 1


async def test_cancelling_closes_the_connection(scripted_llm):
    asked, hung_up = threading.Event(), threading.Event()

    def wait_for_the_client(handler):
        asked.set()
        handler.rfile.read(1)
        hung_up.set()

    scripted_llm.replies = [wait_for_the_client]
    call = asyncio.create_task(client(scripted_llm).acreate({"messages": QUESTION}))
    assert await asyncio.to_thread(asked.wait, 30)
    call.cancel()
    assert await asyncio.to_thread(hung_up.wait, 30)
