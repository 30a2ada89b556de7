"""The code flow, against a provider that we did not write."""

import base64
import hashlib
import time
from types import SimpleNamespace

import flask
import httpx
import pytest

from paravent.connectors import oidc, oidc_login
from paravent.server.sessions import COOKIE
from paravent.settings import Settings
from tests.server import provider as mock
from tests.server.provider import authorize
from tests.server.serving import KARIM, ODILE

pytestmark = pytest.mark.filterwarnings("ignore:get_jwt_config")  # The mock's own use of Authlib.

SESSION = "/api/v1/session"
GROUPS = {"medecins": {"permissions": ["search"]}, "/CHU/Cardio": {"units": ["cardio"]}}
ROY = {"name": "Dr Anne Roy", "realm_access": {"roles": ["medecins"]}, "groups": ["/CHU/Cardio"]}


@pytest.fixture(scope="module")
def provider():
    with mock.provider(require_nonce=True) as client:
        yield client


@pytest.fixture(scope="module")
def site(provider, tmp_path_factory):
    settings = {"oidc_groups_claim": "groups, realm_access.roles", "oidc_groups": GROUPS}
    with mock.serving_with(provider, tmp_path_factory.mktemp("site") / "data", **settings) as served:
        served.ingest(ODILE | {"units": ["Cardio"]}, "Toux.")
        served.ingest(KARIM | {"units": ["Neuro"]}, "Toux.")
        yield served


@pytest.fixture
def browser(site, provider):
    provider.put("/users/roy", json=ROY).raise_for_status()
    with site.browser() as client:
        yield client


@pytest.fixture
def wait(monkeypatch):
    """Moves the clocks by which the provider is asked again."""
    skipped = []
    clocks = {
        "time": lambda: time.time() + sum(skipped),
        "monotonic": lambda: time.monotonic() + sum(skipped),
    }
    monkeypatch.setattr(oidc_login, "time", SimpleNamespace(**clocks))
    return skipped.append


def sign_in(browser):
    assert browser.get(authorize(browser, sub="roy")).headers["location"] == "../"
    session = browser.get(SESSION).json()
    browser.headers["X-CSRF-Token"] = session["csrf"]
    return session


def failure(browser, url):
    location = browser.get(url).headers["location"]
    assert COOKIE not in browser.cookies
    return location.removeprefix("../#sign-in-failed=")


def test_a_clinician_signs_in_and_reaches_their_unit_alone(site, browser, log):
    assert browser.get("/auth/methods").json() == {"oidc": True}
    session = sign_in(browser)
    assert (session["display_name"], session["permissions"], session["units"]) == (
        "Dr Anne Roy",
        ["search"],
        ["CARDIO"],
    )
    other, own = (
        browser.post("/api/v1/search", json={"subject": each["id"], "question": "toux"})
        for each in (KARIM, ODILE)
    )
    assert (own.status_code, other.json()["error"]["cause"]) == (200, "outside_care_team")
    assert site.get("/api/v1/audit?limit=1").json()["entries"][0]["actor"] == "oidc:roy"
    assert log and "roy" not in "".join(log).lower()


def test_the_verifier_sent_with_the_code_is_that_of_the_challenge(browser):
    """The mock does not check PKCE, so this does what a provider would."""
    sent, form_url = {}, httpx.URL(browser.get("/auth/login").headers["location"])
    back = httpx.post(form_url, data={"sub": "roy"}, trust_env=False).headers["location"]
    with flask.request_started.connected_to(lambda *_, **__: sent.update(flask.request.form)):
        browser.get(back)
    challenge = base64.urlsafe_b64encode(hashlib.sha256(sent["code_verifier"].encode()).digest()).rstrip(b"=")
    assert form_url.params["code_challenge"] == challenge.decode()
    assert form_url.params["code_challenge_method"] == "S256" and sent["code_verifier"] not in str(form_url)


def test_an_answer_serves_once_and_only_in_the_browser_that_asked(site, browser):
    back = httpx.URL(authorize(browser, sub="roy"))
    attempt = {"Cookie": f"paravent_attempt={browser.cookies['paravent_attempt']}"}
    with site.browser() as other:
        assert failure(other, back) == "expired"
        own_state = httpx.URL(other.get("/auth/login").headers["location"]).params["state"]
        assert failure(other, back.copy_set_param("state", own_state)) == "refused"  # By its nonce.
        assert other.get(back, headers=attempt).headers["location"].endswith("=refused")


@pytest.mark.parametrize(
    ("name", "value", "kind"),
    [("state", "é", "expired"), ("code", "x", "refused"), ("iss", "https://other.example", "refused")],
)
def test_an_altered_answer_signs_nobody_in(browser, name, value, kind):
    assert failure(browser, httpx.URL(authorize(browser, sub="roy")).copy_set_param(name, value)) == kind


def test_a_person_who_declines_is_told_so(browser):
    assert failure(browser, authorize(browser, action="deny")) == "denied"


def test_a_browser_that_was_used_before_makes_the_provider_ask_again(browser):
    assert "prompt" not in browser.get("/auth/login").headers["location"]
    sign_in(browser)
    assert browser.delete(SESSION).status_code == 204
    assert "prompt=login" in browser.get("/auth/login").headers["location"]
    assert sign_in(browser)["name"] == "oidc:roy"


def test_a_revocation_at_the_provider_ends_the_sign_in(provider, browser, wait):
    sign_in(browser)
    provider.post("/users/roy/revoke-tokens").raise_for_status()
    wait(oidc_login.CONFIRMED_SECONDS)
    assert browser.get(SESSION).json()["error"]["cause"] == "session_revoked"


def test_a_group_that_is_taken_away_stops_counting(provider, browser, wait):
    sign_in(browser)
    provider.put("/users/roy", json={"realm_access": ROY["realm_access"]})
    wait(oidc_login.CONFIRMED_SECONDS)
    assert browser.get(SESSION).json()["units"] == []


def test_a_token_near_its_end_is_refreshed(browser, wait):
    sign_in(browser)
    grants = []
    wait(3590)
    with flask.request_started.connected_to(
        lambda *_, **__: grants.append(flask.request.form.get("grant_type"))
    ):
        assert browser.get(SESSION).json()["units"] == ["CARDIO"]
    assert "refresh_token" in grants


def signed_in(provider, **settings):
    settings = Settings(oidc_issuer=str(provider.base_url), **mock.CLIENT | settings)
    client, attempt = oidc_login.Provider(oidc.Issuer(settings), settings), oidc_login.Attempt.new()
    back = "http://127.0.0.1/auth/callback"  # Never called: the code is read from the redirection.
    url = client.login_url(attempt, back, ask_again=False)
    location = httpx.post(url, data={"sub": "roy"}, trust_env=False).headers["location"]
    return client.finish(attempt, httpx.URL(location).params["code"], back)


def test_with_no_refresh_token_the_sign_in_ends_with_its_token(wait):
    with mock.provider(issue_refresh_token=False) as provider:
        person = signed_in(provider)
        wait(3601)
        with pytest.raises(oidc_login.SignInError) as ended:
            person.claims()
    assert ended.value.code == "session_expired"


def test_while_the_provider_is_down_a_sign_in_lasts_as_long_as_its_token(wait):
    with mock.provider() as provider:
        person = signed_in(provider)
    wait(60)
    assert person.claims()["sub"] == "roy"
    wait(3600)
    with pytest.raises(oidc_login.UnavailableError):
        person.claims()


def test_a_level_of_authentication_that_was_asked_for_is_required(provider):
    with pytest.raises(oidc_login.SignInError, match="acr"):
        signed_in(provider, oidc_acr_values="eidas1")


def test_with_no_client_there_is_no_sign_in_page(server):
    assert server.get("/auth/methods").json() == {"oidc": False}
    assert server.get("/auth/login").status_code == server.get("/auth/callback").status_code == 404
