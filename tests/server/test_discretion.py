"""What a client sends never comes back in an error, a log line or a metric."""

import json
import subprocess
import sys

import pytest

from paravent.errors import UnavailableError
from paravent.server.routes import search
from tests.server.serving import ODILE, until

SECRET = "Odile Vasseur"


def spoilt(schema, definitions, depth=0):
    """Values that put the secret, as a value of each type and as a key, in each place of a schema."""
    yield from (SECRET, [SECRET], {SECRET: SECRET})
    schema = definitions.get(schema.get("$ref", "").rpartition("/")[2], schema)
    for choice in schema.get("anyOf", ()):
        yield from spoilt(choice, definitions, depth)
    if "items" in schema:
        yield from ([value] for value in spoilt(schema["items"], definitions, depth + 1))
    for name, field in schema.get("properties", {}).items():
        yield from ({name: value} for value in spoilt(field, definitions, depth + 1))


def test_no_validation_error_repeats_what_was_sent(server):
    document = server.get("/openapi.json").json()
    refused = 0
    for path, methods in document["paths"].items():
        content = methods.get("post", {}).get("requestBody", {}).get("content", {}).get("application/json")
        values = spoilt(content["schema"], document["components"]["schemas"]) if content else ()
        for body in dict.fromkeys(map(json.dumps, values)):
            reply = server.post(path, json=json.loads(body))
            if reply.is_error:
                refused += 1
                assert reply.status_code < 500 and "Vasseur" not in reply.text, (path, body)
    assert refused > 300


def test_logs_and_metrics_name_routes_and_nothing_else(server, log):
    server.api("ask", question=f"Quel traitement pour {SECRET} ?", subject=ODILE["id"]).raise_for_status()
    replies = [
        server.get(f"/{SECRET}?q={SECRET}"),
        server.get(f"/api/v1/review/{SECRET}"),
        server.get(f"/api/v1/audit?limit={SECRET}"),
        server.request("VASSEUR", "/api/v1/search"),
    ]
    until(lambda: len(log) >= 5)
    metrics = server.get("/metrics").text
    written = "".join([*log, metrics, *(reply.text for reply in replies)]).lower()
    assert not any(word in written for word in ("vasseur", ODILE["id"], "traitement", server.key[-64:]))
    assert 'paravent_requests_total{method="POST",route="/api/v1/ask",status="200"}' in metrics
    assert "/api/v1/review/{held_id}" in [json.loads(line)["route"] for line in log]


def test_an_unexpected_error_gives_its_type_and_place_but_not_its_message(server, log, monkeypatch):
    def fail(_, question, **__):
        raise KeyError(question)

    monkeypatch.setattr(search, "search_records", fail)
    reply = server.api("search", question=SECRET)
    assert reply.status_code == 500 and "KeyError" in reply.text
    assert "test_discretion.py" in "".join(log)
    assert "Vasseur" not in reply.text + "".join(log)


def test_another_librarys_message_or_warning_gives_its_place_only():
    program = (
        "import logging, sys, warnings; from paravent.server.listening import log_as_json; log_as_json(); "
        "logging.getLogger('reader').warning(sys.argv[1]); warnings.warn(sys.argv[1])"
    )
    written = subprocess.run(
        [sys.executable, "-c", program, SECRET], capture_output=True, text=True, check=True
    )
    assert "Vasseur" not in written.stderr
    assert [json.loads(line)["event"] for line in written.stderr.splitlines()[-2:]] == [
        "reader",
        "py.warnings",
    ]


def test_readiness_fails_with_the_index_and_tells_only_the_log_why(server, log, monkeypatch):
    def fail(_):
        raise UnavailableError("qdrant.internal is down.")

    monkeypatch.setattr(server.context.store.keystore.parts.index, "count", fail)
    reply = server.get("/ready")
    assert reply.status_code == 503 and "qdrant.internal" not in reply.text
    assert "qdrant.internal" in "".join(log)


@pytest.mark.parametrize("path", ["/", "/docs", "/api/v1/session", "/absent"])
def test_nothing_may_be_cached_framed_or_scripted_from_elsewhere(server, path):
    headers = server.get(path).headers
    assert headers["Cache-Control"] == "no-store"
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
