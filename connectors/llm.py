"""A client for any OpenAI-compatible chat endpoint. It sends what it is given: guard the text first."""

import asyncio
import json
import re
import time
from collections.abc import AsyncGenerator, Generator, Iterator, Mapping, Sequence
from contextlib import aclosing
from typing import Any

import httpx

from paravent.connectors.endpoint import trusting
from paravent.connectors.llm_reply import (
    NOT_OPENAI,
    ModelReply,
    empty_answer,
    is_cut,
    split_thinking,
    thought_and_answer,
    truncation_warnings,
)
from paravent.deadline import checkpoint
from paravent.errors import ConfigurationError, InputError, ParaventError, UnavailableError
from paravent.settings import Settings

Json = dict[str, Any]
_Failure = tuple[httpx.Response, bytes] | httpx.HTTPError  # A response comes with the start of its body.

_COMPLETIONS = "chat/completions"
_PAUSES = (0.5, 2.0)  # Seconds before each retry.
_LONGEST_PAUSE = 10.0
_CONNECT_TIMEOUT = 10.0
_MAX_REPLY_BYTES = 32 * 2**20
_REPORTED = "The LLM reported an error in place of an answer. Its own log has the cause."
_REMEDIES = {
    401: "Check PARAVENT_LLM_API_KEY",
    403: "Check PARAVENT_LLM_API_KEY",
    404: "Check PARAVENT_LLM_URL, which usually ends in /v1, and PARAVENT_LLM_MODEL",
}
_BAD_REQUEST = (400, 413, 422)
# Not every server knows these, and an answer can do without them.
_OPTIONAL = frozenset(
    [
        *("seed", "top_k", "min_p", "repeat_penalty", "repetition_penalty", "chat_template_kwargs"),
        *("stream_options", "verbosity"),
    ]
)
_OPTIONAL_IN_MESSAGE = frozenset(["name", "reasoning_content", "reasoning", "refusal"])
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)|maximum model length")


class ChatClient:
    """It follows no redirect and no proxy variable, so text goes to the configured address alone.

    Each call has a connection of its own, which cancelling the call or closing its stream ends.
    No error quotes a reply: a server may echo the prompt.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._model = settings.llm_model
        key = settings.llm_api_key.get_secret_value().strip() if settings.llm_api_key else ""
        if not (key.isascii() and key.isprintable()):
            raise ConfigurationError("PARAVENT_LLM_API_KEY has a character that no key has. Copy it again.")
        self._options: dict[str, Any] = {
            "base_url": _base_url(settings.llm_url),
            "headers": {"Authorization": f"Bearer {key}"} if key else {},
            "timeout": httpx.Timeout(
                settings.llm_timeout, connect=min(settings.llm_timeout, _CONNECT_TIMEOUT)
            ),
            "verify": trusting(settings.ca_file),
            "follow_redirects": False,
            "trust_env": False,
        }

    def complete(self, messages: Sequence[Mapping[str, Any]]) -> str:
        """Returns a whole answer, and raises for one that was cut short."""
        reply = self.answer(messages)
        if not reply.complete:
            raise UnavailableError("The LLM's answer was cut short. Raise PARAVENT_LLM_MAX_TOKENS.")
        if reply.warnings:
            raise UnavailableError(reply.warnings[0], code=reply.warnings[0].code)
        return reply.text

    def answer(self, messages: Sequence[Mapping[str, Any]]) -> ModelReply:
        """Returns the answer without the model's thinking."""
        self._model = self._model or _only_model(self._read("models"))
        body = {"messages": list(messages), "temperature": 0, "max_tokens": self._settings.llm_max_tokens}
        reply = self._read(_COMPLETIONS, body | {"model": self._model, "stream": False})
        try:
            choice, tokens = reply["choices"][0], (reply.get("usage") or {}).get("prompt_tokens")
            _, text = split_thinking(thought_and_answer(choice["message"])[1])
        except (LookupError, TypeError, AttributeError):
            raise UnavailableError(NOT_OPENAI) from None
        if not text.strip():
            raise empty_answer()
        is_whole = not is_cut(choice.get("finish_reason"))
        return ModelReply(text, is_whole, truncation_warnings(messages, tokens))

    async def acreate(self, body: Mapping[str, Any]) -> Json:
        """`body` is a chat completion request. Its "model" and "stream" are set here."""
        return await self._aread(_COMPLETIONS, await self._completed(body, stream=False))

    async def astream(self, body: Mapping[str, Any]) -> AsyncGenerator[Json, None]:
        """Yields the chunks of the reply. Once one has come, nothing is retried."""
        events, call = _Events(), self._call(_COMPLETIONS, await self._completed(body, stream=True))
        async with aclosing(self._areceive(call)) as reply:
            async for data in reply:
                for event in events.read(data):
                    checkpoint()
                    yield event
                    if _advances(event):
                        call.renew()
        for event in events.end():
            yield event

    async def _completed(self, body: Mapping[str, Any], *, stream: bool) -> Json:
        self._model = self._model or _only_model(await self._aread("models"))
        return {**body, "model": self._model, "stream": stream}

    def _call(self, path: str, body: Json | None) -> "_Call":
        return _Call(path, body, self._settings.llm_timeout)

    def _read(self, path: str, body: Json | None = None) -> Json:
        data = b"".join(self._receive(self._call(path, body)))
        checkpoint()
        return _parse(data)

    async def _aread(self, path: str, body: Json | None = None) -> Json:
        data = b"".join([each async for each in self._areceive(self._call(path, body))])
        checkpoint()
        return _parse(data)

    def _receive(self, call: "_Call") -> Generator[bytes, None, None]:
        with httpx.Client(**self._options) as client:
            while True:
                try:
                    with client.stream(**call.attempt()) as response:
                        if response.is_success:
                            yield from map(call.count, response.iter_bytes())
                            return
                        failure: _Failure = response, next(response.iter_bytes(), b"")
                except httpx.HTTPError as error:
                    failure = error
                time.sleep(call.pause_after(failure))

    async def _areceive(self, call: "_Call") -> AsyncGenerator[bytes, None]:
        async with httpx.AsyncClient(**self._options) as client:
            while True:
                try:
                    async with client.stream(**call.attempt()) as response:
                        if response.is_success:
                            async for data in response.aiter_bytes():
                                yield call.count(data)
                            return
                        failure: _Failure = response, await anext(response.aiter_bytes(), b"")
                except httpx.HTTPError as error:
                    failure = error
                await asyncio.sleep(call.pause_after(failure))


class _Call:
    """Follows one call through its attempts, and decides whether to go on."""

    def __init__(self, path: str, body: Json | None, timeout: float) -> None:
        self._path, self._body, self._timeout = path, body, timeout
        self._failures = 0
        self._received = 0
        self.renew()

    def renew(self) -> None:
        """Gives the model its time again. Keep-alives do not earn that: only more of the reply does."""
        self._end = time.monotonic() + self._timeout

    def attempt(self) -> dict[str, Any]:
        self.renew()
        if self._body is None:
            return {"method": "GET", "url": self._path}
        # Escaped to ASCII, so that a lone surrogate cannot raise an error that quotes the text.
        headers = {"Content-Type": "application/json"}
        return {"method": "POST", "url": self._path, "content": json.dumps(self._body), "headers": headers}

    def count(self, data: bytes) -> bytes:
        self._received += len(data)
        if self._received > _MAX_REPLY_BYTES:
            raise UnavailableError(f"The LLM's reply is over {_MAX_REPLY_BYTES >> 20} MiB. Lower max_tokens.")
        if time.monotonic() > self._end:
            raise self._timed_out()
        return data

    def pause_after(self, failure: _Failure) -> float:
        """Raises when another attempt is pointless, or one too many."""
        if isinstance(failure, httpx.ReadTimeout):  # A slow model would be as slow again, and busier.
            raise self._timed_out()
        if self._received:
            raise UnavailableError("The LLM's reply broke off. Try again.")
        if isinstance(failure, httpx.ConnectError):
            raise UnavailableError(_unreachable(failure))
        asked, code = "", None
        if isinstance(failure, httpx.HTTPError):
            cause = "timed out" if isinstance(failure, httpx.TimeoutException) else "dropped the connection"
        else:
            response, complaint = failure[0], failure[1].decode(errors="replace")
            status = response.status_code
            if status in _BAD_REQUEST and self._body and (plainer := _plainer(self._body, status, complaint)):
                self._body = plainer
                return 0
            if status not in (408, 429) and not response.is_server_error:
                raise _refusal(status, complaint)
            cause, asked = f"answered HTTP {status}", response.headers.get("retry-after", "")
            code = "llm_busy" if status == 429 else None
        self._failures += 1
        if self._failures > len(_PAUSES):
            message = f"The LLM {cause}, after {self._failures} attempts. Try again later."
            raise UnavailableError(message, code=code)
        return min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else _PAUSES[self._failures - 1]

    def _timed_out(self) -> UnavailableError:
        return UnavailableError(
            f"The LLM timed out: it wrote nothing for {self._timeout:g} s. Try again later, or raise "
            "PARAVENT_LLM_TIMEOUT.",
            code="llm_timeout",
        )


class _Events:
    """Server-sent events, cut on bytes: httpx's lines also end at U+2028, which JSON may hold as it is."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._finished = False

    def read(self, data: bytes) -> Iterator[Json]:
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
            if line.startswith(b"error:"):
                raise UnavailableError(_REPORTED)
            payload = line[5:].strip() if line.startswith(b"data:") else b""
            if payload == b"[DONE]":
                self._finished = True
            elif payload:
                event = _parse(payload)
                self._finished |= any(choice.get("finish_reason") for choice in _objects(event, "choices"))
                yield event
        self._line += rest

    def end(self) -> Iterator[Json]:
        yield from self.read(b"\n")
        if not self._finished:
            raise UnavailableError("The LLM's reply broke off. Try again.")


def _advances(event: Json) -> bool:
    deltas = (choice.get("delta") for choice in _objects(event, "choices"))
    said = (
        value for delta in deltas if isinstance(delta, dict) for key, value in delta.items() if key != "role"
    )
    return any(said)


def _plainer(body: Json, status: int, complaint: str) -> Json | None:
    """Returns the request as a strict server takes it, or None if no field of it was the trouble.

    Mistral answers 422 to any field that it does not know. OpenAI answers 400, and names the field.
    """
    if "max_tokens" in body and status == 400 and "max_completion_tokens" in complaint:
        return {key.replace("max_tokens", "max_completion_tokens"): value for key, value in body.items()}
    optional = (_OPTIONAL & body.keys()).union(
        *(_OPTIONAL_IN_MESSAGE & each.keys() for each in body["messages"])
    )
    if not any(status == 422 or name in complaint for name in optional):
        return None
    messages = [{key: each[key] for key in each if key not in optional} for each in body["messages"]]
    return {key: value for key, value in body.items() if key not in optional} | {"messages": messages}


def _parse(data: bytes) -> Json:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise UnavailableError(NOT_OPENAI)
    if reply.get("error"):
        raise UnavailableError(_REPORTED)
    return reply


def _objects(reply: Json, key: str) -> list[Json]:
    items = reply.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _only_model(listing: Json) -> str:
    names: list[str] = [
        model["id"] for model in _objects(listing, "data") if isinstance(model.get("id"), str)
    ]
    if len(names) != 1:
        raise ConfigurationError(f"The LLM endpoint serves {len(names)} models. Set PARAVENT_LLM_MODEL.")
    return names[0]


def _refusal(status: int, complaint: str) -> ParaventError:
    if 300 <= status < 400:
        return ConfigurationError(
            f"The LLM redirects (HTTP {status}), which is never followed. Put its final address in "
            "PARAVENT_LLM_URL."
        )
    if status == 413 or (status in _BAD_REQUEST and _TOO_LONG.search(complaint)):
        return InputError(
            f"The LLM refused the request (HTTP {status}): it does not fit the model's window. "
            "Start a new conversation, or lower the budget.",
            code="prompt_too_long",
        )
    remedy = _REMEDIES.get(status, "Check PARAVENT_LLM_MODEL, and that the prompt fits the model's window")
    # The request is at fault, not the set-up: the server must not invite its client to try again.
    refusal = InputError if status in _BAD_REQUEST else ConfigurationError
    return refusal(f"The LLM refused the request (HTTP {status}). {remedy}.")


def _unreachable(error: httpx.ConnectError) -> str:
    place = f"The LLM at {error.request.url.netloc.decode()}"
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return f"{place} has a certificate that is not trusted. Name its authority in PARAVENT_CA_FILE."
    return f"{place} cannot be reached. Start it, or correct PARAVENT_LLM_URL."


def _base_url(written: str | None) -> httpx.URL:
    try:
        url = httpx.URL((written or "").strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ConfigurationError("PARAVENT_LLM_URL must be an address such as http://127.0.0.1:8000/v1.")
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/chat/completions") or "/v1")
