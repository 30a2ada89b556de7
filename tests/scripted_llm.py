"""An OpenAI-compatible endpoint on loopback that records what it gets and says what it is told to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class ScriptedLLM(ThreadingHTTPServer):
    """Each of `replies` is a text, a message, an HTTP status, raw bytes, or a function of the handler.
    The last one is repeated."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = ["scripted"]
        self.replies = ["Rien à signaler."]
        self.requests = []
        self.headers = []

    @property
    def received(self):
        return json.dumps(self.requests, ensure_ascii=False)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, json.dumps({"data": [{"id": name} for name in self.server.models]}).encode())

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        replies = self.server.replies
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        with suppress(ConnectionError):
            if callable(reply):
                reply(self)
            elif isinstance(reply, int):
                echo = json.dumps({"error": {"message": json.dumps(request)}}).encode()
                self.answer(reply, echo, {"Retry-After": "0", "Location": self.server.url + "/elsewhere"})
            elif isinstance(reply, bytes):
                self.answer(200, reply)
            else:
                message = {"role": "assistant"} | ({"content": reply} if isinstance(reply, str) else reply)
                (self._stream if request.get("stream") else self._whole)(message)

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def event(self, delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        chunk = _envelope("chat.completion.chunk", choice)
        self.wfile.write(f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode())

    def _whole(self, message):
        choice = {"index": 0, "message": {"content": None} | message, "finish_reason": _finish(message)}
        self.answer(200, json.dumps(_envelope("chat.completion", choice)).encode())

    def _stream(self, message):
        self.answer(200, b"", {"Content-Type": "text/event-stream"})
        self.event({"role": "assistant"})
        for field in ("reasoning_content", "content"):
            for piece in _pieces(message.get(field) or ""):
                self.event({field: piece})
        for index, call in enumerate(message.get("tool_calls", ())):
            opening = call | {"index": index, "function": {"name": call["function"]["name"], "arguments": ""}}
            self.event({"tool_calls": [opening]})
            for piece in _pieces(call["function"]["arguments"]):
                self.event({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
        self.event({}, _finish(message))
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        pass


def calling(tool, **arguments):
    function = {"name": tool, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"id": f"call_{tool}", "type": "function", "function": function}]}


def _envelope(kind, choice):
    return {"id": "chatcmpl-a1", "object": kind, "created": 0, "model": "scripted", "choices": [choice]}


def _finish(message):
    return message.get("finish_reason") or ("tool_calls" if message.get("tool_calls") else "stop")


def _pieces(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


@pytest.fixture
def scripted_llm():
    with ScriptedLLM() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
