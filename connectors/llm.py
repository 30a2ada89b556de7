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
from paravent.errors import ConfigurationError, InputError, ParaventError, UnavailableError
from paravent.settings import Settings

Json = dict[str, Any]

_COMPLETIONS = "chat/completions"
_PAUSES = (0.5, 2.0)  # Seconds before each retry.
_LONGEST_PAUSE = 10.0
_CONNECT_TIMEOUT = 10.0
_MAX_REPLY_BYTES = 32 * 2**20
NOT_OPENAI = "The LLM's reply is not in OpenAI's format. Check PARAVENT_LLM_URL, which usually ends in /v1."
_REMEDIES = {
    401: "Check PARAVENT_LLM_API_KEY",
    403: "Check PARAVENT_LLM_API_KEY",
    404: "Check PARAVENT_LLM_URL, which usually ends in /v1, and PARAVENT_LLM_MODEL",
}

# As providers spell it. LangChain joins the reasons of a stream's chunks, so one may come twice.
_FINISHED = re.compile(
    r"(?:stop|end_turn|stop_sequence|eos|eos_token|completed?|tool_calls?|tool_use|function_call)+"
)


def is_cut(finish_reason: object) -> bool:
    """Tells whether a model was stopped before it had finished. An unknown reason counts as a cut."""
    return bool(finish_reason) and not _FINISHED.fullmatch(str(finish_reason).lower())


def says_cut(response_metadata: Mapping[str, Any]) -> bool:
    """Does as `is_cut` for a LangChain message, where each provider has its own key."""
    keys = ("finish_reason", "stop_reason", "stopReason", "done_reason")
    has_failed = response_metadata.get("status") in ("incomplete", "failed", "cancelled")
    return has_failed or any(is_cut(response_metadata.get(key)) for key in keys)


def empty_answer() -> UnavailableError:
    return UnavailableError(
        "The LLM wrote no answer. Try again, or raise its limit on tokens (PARAVENT_LLM_MAX_TOKENS).",
        code="empty_answer",
    )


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
        text, is_whole = self.answer(messages)
        if not is_whole:
            raise UnavailableError("The LLM's answer was cut short. Raise PARAVENT_LLM_MAX_TOKENS.")
        return text

    def answer(self, messages: Sequence[Mapping[str, Any]]) -> tuple[str, bool]:
        """Returns the answer, and whether the model finished it."""
        self._model = self._model or _only_model(_parse(b"".join(self._receive("models"))))
        body = {"messages": list(messages), "temperature": 0, "max_tokens": self._settings.llm_max_tokens}
        reply = _parse(b"".join(self._receive(_COMPLETIONS, body | {"model": self._model, "stream": False})))
        try:
            text = reply["choices"][0]["message"].get("content")
        except (LookupError, TypeError, AttributeError):
            raise UnavailableError(NOT_OPENAI) from None
        if not isinstance(text, str) or not text.strip():
            raise empty_answer()
        return text, not is_cut(reply["choices"][0].get("finish_reason"))

    async def acreate(self, body: Mapping[str, Any]) -> Json:
        """`body` is a chat completion request. Its "model" and "stream" are set here."""
        return await self._aread(_COMPLETIONS, await self._completed(body, stream=False))

    async def astream(self, body: Mapping[str, Any]) -> AsyncGenerator[Json, None]:
        """The chunks of the reply. Once one has come, nothing is retried."""
        events = _Events()
        async with aclosing(self._areceive(_COMPLETIONS, await self._completed(body, stream=True))) as reply:
            async for data in reply:
                for event in events.read(data):
                    yield event
        for event in events.end():
            yield event

    async def _completed(self, body: Mapping[str, Any], *, stream: bool) -> Json:
        self._model = self._model or _only_model(await self._aread("models"))
        return {**body, "model": self._model, "stream": stream}

    async def _aread(self, path: str, body: Json | None = None) -> Json:
        return _parse(b"".join([data async for data in self._areceive(path, body)]))

    def _receive(self, path: str, body: Json | None = None) -> Generator[bytes, None, None]:
        attempts = _Attempts()
        with httpx.Client(**self._options) as client:
            while True:
                try:
                    with client.stream(**_request(path, body)) as response:
                        if response.is_success:
                            yield from map(attempts.count, response.iter_bytes())
                            return
                        failure: httpx.Response | httpx.HTTPError = response
                except httpx.HTTPError as error:
                    failure = error
                time.sleep(attempts.pause_after(failure))

    async def _areceive(self, path: str, body: Json | None = None) -> AsyncGenerator[bytes, None]:
        attempts = _Attempts()
        async with httpx.AsyncClient(**self._options) as client:
            while True:
                try:
                    async with client.stream(**_request(path, body)) as response:
                        if response.is_success:
                            async for data in response.aiter_bytes():
                                yield attempts.count(data)
                            return
                        failure: httpx.Response | httpx.HTTPError = response
                except httpx.HTTPError as error:
                    failure = error
                await asyncio.sleep(attempts.pause_after(failure))


class _Attempts:
    def __init__(self) -> None:
        self._made = 0
        self._received = 0

    def count(self, data: bytes) -> bytes:
        self._received += len(data)
        if self._received > _MAX_REPLY_BYTES:
            raise UnavailableError(f"The LLM's reply is over {_MAX_REPLY_BYTES >> 20} MiB. Lower max_tokens.")
        return data

    def pause_after(self, failure: httpx.Response | httpx.HTTPError) -> float:
        """Raises when another attempt is pointless, or one too many."""
        self._made += 1
        if self._received:
            raise UnavailableError("The LLM's reply broke off. Try again.")
        asked = ""
        if isinstance(failure, httpx.Response):
            if failure.status_code not in (408, 429) and not failure.is_server_error:
                raise _refusal(failure)
            cause, asked = f"answered HTTP {failure.status_code}", failure.headers.get("retry-after", "")
        elif isinstance(failure, httpx.ConnectError):
            raise UnavailableError(_unreachable(failure))
        else:
            cause = "timed out" if isinstance(failure, httpx.TimeoutException) else "dropped the connection"
        if self._made > len(_PAUSES):
            remedy = ", or raise PARAVENT_LLM_TIMEOUT" if cause == "timed out" else ""
            raise UnavailableError(f"The LLM {cause}, after {self._made} attempts. Try again later{remedy}.")
        return min(float(asked), _LONGEST_PAUSE) if asked.isdecimal() else _PAUSES[self._made - 1]


class _Events:
    """Server-sent events, cut on bytes: httpx's lines also end at U+2028, which JSON may hold as it is."""

    def __init__(self) -> None:
        self._line = bytearray()
        self._finished = False

    def read(self, data: bytes) -> Iterator[Json]:
        *ends, rest = data.split(b"\n")
        for end in ends:
            line, self._line = bytes(self._line + end), bytearray()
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


def _request(path: str, body: Json | None) -> dict[str, Any]:
    if body is None:
        return {"method": "GET", "url": path}
    # Escaped to ASCII, so that a lone surrogate cannot raise an error that quotes the text.
    headers = {"Content-Type": "application/json"}
    return {"method": "POST", "url": path, "content": json.dumps(body), "headers": headers}


def _parse(data: bytes) -> Json:
    try:
        reply = json.loads(data)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        raise UnavailableError(NOT_OPENAI)
    if reply.get("error"):
        raise UnavailableError("The LLM reported an error in place of an answer. Its own log has the cause.")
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


def _refusal(response: httpx.Response) -> ParaventError:
    status = response.status_code
    if 300 <= status < 400:
        return ConfigurationError(
            f"The LLM redirects (HTTP {status}), which is never followed. Put its final address in "
            "PARAVENT_LLM_URL."
        )
    remedy = _REMEDIES.get(status, "Check PARAVENT_LLM_MODEL, and that the prompt fits the model's window")
    # The request is at fault, not the set-up: the server must not invite its client to try again.
    refusal = InputError if status in (400, 413, 422) else ConfigurationError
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
