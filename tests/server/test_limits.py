import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from paravent.detect.detector import Detector
from paravent.server import limits
from paravent.server.errors import Refusal, Unauthenticated
from paravent.server.limits import FailureLimit, RateLimit
from paravent.services.admin import api_keys
from tests.server.serving import ODILE, bearer, until

JSON = {"Content-Type": "application/json"}


def status_without_the_body(server, key, length):
    with socket.create_connection(("127.0.0.1", server.base_url.port), timeout=30) as client:
        head = f"Host: a\r\nAuthorization: Bearer {key}\r\nContent-Type: application/json"
        client.sendall(
            f"POST /api/v1/anonymize HTTP/1.1\r\n{head}\r\nContent-Length: {length}\r\n\r\n".encode()
        )
        return int(client.recv(100).split()[1])


def test_a_refusal_does_not_wait_for_the_body(server, monkeypatch):
    assert status_without_the_body(server, "unknown", 10) == 401
    assert status_without_the_body(server, server.key, limits.MAX_JSON_BYTES + 1) == 413
    monkeypatch.setattr(limits, "MAX_BODY_SECONDS", 0.1)
    assert status_without_the_body(server, server.key, 10) == 408


def test_a_body_of_unstated_length_is_held_to_the_same_limit(server):
    pieces = (b" " * 2**20 for _ in range(11))
    assert server.post("/api/v1/anonymize", content=pieces, headers=JSON).status_code == 413


@pytest.mark.parametrize(
    ("content", "status", "message"),
    [
        ("[" * 33 + "]" * 33, 413, "nested over 32"),
        ("[" * 10**6, 413, "nested over 32"),
        ("[" + "0," * 200_000 + "0]", 413, "200,000 values"),
        ('{"text": NaN}', 400, "not valid JSON"),
        ('{"text": "\\ud800"}', 400, "not valid JSON"),
        ('{"text": "é"}'.encode("cp1252"), 400, "UTF-8"),
        ("", 400, "not valid JSON"),
    ],
    ids=["deep", "endless", "wide", "nan", "surrogate", "cp1252", "empty"],
)
def test_a_body_that_is_not_plain_json_is_refused(server, content, status, message):
    reply = server.post("/api/v1/anonymize", content=content, headers=JSON)
    assert reply.status_code == status and message in reply.text


def test_a_wrong_content_type_is_named(server):
    assert "Content-Type: application/json" in server.post("/api/v1/anonymize", data={"text": "a"}).text


def test_one_credential_over_its_rate_does_not_stop_another(server, monkeypatch):
    monkeypatch.setattr(server.app.state.rate_limit, "admit", RateLimit(2).admit)
    replies = [server.get("/v1/models") for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[-1].headers["Retry-After"]) <= 30
    assert server.get("/v1/models", headers=bearer(server.new_key("search"))).status_code == 200


def test_failed_authentications_are_limited_and_lock_out_no_working_key(server, monkeypatch):
    monkeypatch.setattr(server.app.state.failure_limit, "attempt", FailureLimit(2).attempt)
    wrong, elsewhere = bearer(f"pvk_{0:012}_{0:064}"), {"X-Forwarded-For": "127.0.0.2"}
    assert server.get("/v1/models").status_code == 200
    assert [server.get("/v1/models", headers=each).status_code for each in (wrong, bearer("x"))] == [401, 401]
    with monkeypatch.context() as patch:
        patch.setattr(api_keys, "recognise", lambda *_: pytest.fail("the key store was asked"))
        refused = server.get("/v1/models", headers=wrong)
    assert refused.status_code == 429 and 1 <= int(refused.headers["Retry-After"]) <= 30
    assert server.get("/v1/models").status_code == server.get("/health", headers=wrong).status_code == 200
    assert server.get("/v1/models", headers=wrong | elsewhere).status_code == 401


def test_a_key_that_stops_working_is_limited_too_and_the_limit_passes(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    limit = FailureLimit(1)

    def failure():
        with pytest.raises(Refusal) as raised, limit.attempt("127.0.0.1", "Bearer a"):
            raise Unauthenticated("Revoked.")
        return raised.value.status

    with limit.attempt("127.0.0.1", "Bearer a"):
        pass
    assert [failure(), failure()] == [401, 429]
    clock[0] += 60
    assert [failure(), failure()] == [401, 429]


def test_health_and_refusals_do_not_wait_for_model_work(server, monkeypatch):
    go, busy = threading.Event(), []
    monkeypatch.setattr(Detector, "find", lambda *_, **__: busy.append(1) or (go.wait(60) and []))
    monkeypatch.setattr(limits, "MAX_IN_FLIGHT", limits.THREADS["search"])
    with ThreadPoolExecutor(limits.THREADS["search"]) as pool:
        try:
            for _ in range(limits.THREADS["search"]):
                pool.submit(server.api, "search", question="toux", subject=ODILE["id"])
            until(lambda: len(busy) == limits.THREADS["search"])
            assert server.get("/health", timeout=20).status_code == 200
            assert server.get("/ready", timeout=20).status_code == 200
            assert server.get("/v1/models", timeout=20).status_code == 429
        finally:
            go.set()
