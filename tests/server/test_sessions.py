"""Signing a browser in with a key."""

import time
from types import SimpleNamespace

import pytest

from paravent.server import sessions
from paravent.services.admin import api_keys
from tests.server.serving import bearer
from tests.server.test_access import closed_routes, filled

SESSION = "/api/v1/session"


@pytest.fixture
def key(server):
    return server.new_key("search")


@pytest.fixture
def browser(server, key):
    with server.browser() as client:
        client.headers["X-CSRF-Token"] = client.post(SESSION, headers=bearer(key)).json()["csrf"]
        yield client


@pytest.fixture
def wait(monkeypatch):
    skipped = []
    monkeypatch.setattr(sessions, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped)))
    return lambda minutes: skipped.append(minutes * 60)


def cause(reply):
    assert reply.status_code == 401
    return reply.json()["error"]["cause"]


def test_the_cookie_hides_from_scripts_and_other_sites_and_holds_no_key(server, key):
    with server.browser() as client:
        cookie = client.post(SESSION, headers=bearer(key)).headers["set-cookie"]
        assert "HttpOnly" in cookie and "SameSite=strict" in cookie and key[-20:] not in cookie
        assert client.get(SESSION).json()["permissions"] == ["search"]
        public = client.post(SESSION, headers=bearer(key) | {"Host": "paravent.example"})
    assert public.headers["set-cookie"].startswith("__Host-") and "Secure" in public.headers["set-cookie"]
    assert server.get("/api/v1/audit?limit=1").json()["entries"][0]["action"] == "sign_in"


def test_a_wrong_key_gets_no_cookie(server):
    with server.browser() as client:
        assert cause(client.post(SESSION, headers=bearer("pvk_wrong"))) == "invalid_api_key"
        assert not client.cookies


def test_no_route_changes_anything_on_the_cookie_alone(server, browser):
    assert browser.post("/api/v1/anonymize", json={"text": "toux"}).status_code == 200
    with server.browser() as other:
        foreign = other.post(SESSION, headers=bearer(server.key)).json()["csrf"]
    for method, route in closed_routes(server):
        forgeries = [{"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}]
        forgeries += [] if method == "GET" else [{"X-CSRF-Token": token} for token in ("", foreign, b"\xe9")]
        for headers in forgeries:
            reply = browser.request(method, filled(route.path), headers=headers)
            assert (reply.status_code, reply.json()["error"]["code"]) == (403, "csrf"), route.path


def test_the_cookie_has_the_key_s_permissions_and_no_more(browser):
    assert browser.get("/api/v1/review").json()["error"]["code"] == "permission_denied"


def test_work_puts_off_the_idle_limit_and_asking_does_not(browser, wait):
    wait(14)
    assert browser.post(SESSION).json()["expires_in"] == 900
    wait(14)
    assert browser.get(SESSION).json()["expires_in"] <= 60
    wait(2)
    assert cause(browser.get(SESSION)) == cause(browser.post(SESSION)) == "session_idle"


def test_a_sign_in_ends_after_its_hours_however_busy(browser, wait):
    for _ in range(12 * 60 // 14):
        wait(14)
        assert browser.post(SESSION).status_code == 200
    wait(14)
    assert cause(browser.post(SESSION)) == "session_expired"


def test_revoking_the_key_ends_the_sign_in_at_the_next_request(server, key, browser):
    api_keys.revoke_key(server.context, api_keys.recognise(server.context, key).id)
    assert cause(browser.get(SESSION)) == "session_revoked"


@pytest.mark.parametrize("method", ["DELETE", "POST"])
def test_a_copy_of_the_cookie_is_dead_after_signing_out_or_in_again(server, key, browser, method):
    copy = {"Cookie": f"{sessions.COOKIE}={browser.cookies[sessions.COOKIE]}"}
    browser.request(method, SESSION, headers=bearer(key) if method == "POST" else {}).raise_for_status()
    assert bool(browser.cookies) == (method == "POST")
    with server.browser() as other:
        assert cause(other.get(SESSION, headers=copy)) == "session_expired"


def test_one_key_s_sign_ins_are_bounded_and_end_nobody_else_s(server, browser, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_SESSIONS", 1)
    key = server.new_key("search")
    with server.browser() as first, server.browser() as second:
        for client in (first, second):
            client.post(SESSION, headers=bearer(key))
        assert [each.get(SESSION).status_code for each in (first, second, browser)] == [401, 200, 200]
