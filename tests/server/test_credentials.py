import json
import time
from contextlib import closing

import pytest
from typer.testing import CliRunner

from paravent.cli import key as key_command
from paravent.connectors import oidc
from paravent.errors import ConfigurationError, InputError, UnavailableError
from paravent.services.admin import api_keys, maintenance
from paravent.services.context import open_context
from paravent.services.erase.erase import readmit
from paravent.settings import Settings
from paravent.store import Credentials
from tests.server.issuer import new_key
from tests.server.serving import KARIM, ODILE, bearer, new_subject


def session(server, token):
    return server.get("/api/v1/session", headers=bearer(token))


def test_a_key_is_made_listed_and_revoked_while_the_server_runs(server):
    def run(*arguments):
        result = CliRunner().invoke(
            key_command.app, [*arguments, "--data", str(server.context.settings.data)]
        )
        assert result.exit_code == 0, result.output
        return result.stdout.strip()

    key = run(
        "create", "cardio", "--permission", "search, Re-identify", "--subject", ODILE["id"], "--days", "9"
    )
    assert session(server, key).json()["permissions"] == ["reidentify", "search"]
    [listed] = [each for each in json.loads(run("list", "--json")) if each["name"] == "cardio"]
    assert listed["subjects"] == [ODILE["id"]]
    assert key not in run("list") and "cardio" in run("list")
    run("revoke", listed["id"])
    assert session(server, key).status_code == 401
    with pytest.raises(InputError, match="No key in force"):
        api_keys.revoke_key(server.context, listed["id"])


def test_an_altered_or_expired_key_is_refused(server):
    altered = server.key[:-1] + ("0" if server.key[-1] != "0" else "1")
    assert session(server, altered).status_code == 401
    assert session(server, api_keys.create_key(server.context, "old", ["search"], days=0)).status_code == 401


def test_the_store_holds_neither_a_key_nor_its_subjects_ids(server):
    key = server.new_key("search", subjects=[ODILE["id"]])
    content = json.dumps(Credentials(server.context.store).unrevoked())
    assert key[-64:] not in content and ODILE["id"] not in content


def test_erasing_its_only_subject_leaves_a_key_with_none_even_after_readmission(server):
    subject = new_subject()
    key = server.new_key("search", subjects=[subject["id"]])
    assert server.api("search", key, question="toux", subject=subject["id"]).json()["passages"] == []
    server.api("erasures", subject=subject["id"], reason="art. 17").raise_for_status()
    readmit(server.context, subject["id"], "nouveau séjour")
    for subject_id in (subject["id"], ODILE["id"]):
        assert server.api("search", key, question="toux", subject=subject_id).status_code == 403


def test_keys_survive_a_restore_and_a_rotation_but_a_revoked_one_stays_revoked(tmp_path):
    settings = Settings(data=tmp_path / "data")
    with closing((context := open_context(settings)).store):
        revoked, kept = api_keys.create_first_key(context), api_keys.create_key(context, "a", [], ["p1"])
        maintenance.back_up(context, tmp_path / "before.backup")
        api_keys.revoke_key(context, api_keys.recognise(context, revoked).id)
    maintenance.restore(settings, context.caller, tmp_path / "before.backup")
    with closing((context := open_context(settings)).store):
        maintenance.rotate(context, tmp_path / "after.backup")
        assert api_keys.recognise(context, revoked) is None
        assert api_keys.recognise(context, kept).subjects == ["p1"]
        api_keys.revoke_key(context, api_keys.recognise(context, kept).id)
        assert api_keys.create_first_key(context) is None


def test_a_token_brings_its_name_permissions_and_subjects(server, issuer):
    token = issuer.token(scope="search paravent:search erase", paravent_subjects=[ODILE["id"]])
    assert session(server, token).json()["permissions"] == ["search"]
    assert server.api("search", token, question="toux", subject=KARIM["id"]).status_code == 403
    assert server.api("search", token, question="toux", subject=ODILE["id"]).status_code == 200
    assert server.get("/api/v1/audit?limit=1").json()["entries"][0]["actor"] == "oidc:u-17"


@pytest.mark.parametrize(
    "defect",
    [
        {"iss": "https://other.example"},
        {"aud": "other"},
        {"aud": None},
        {"exp": 1},
        {"exp": None},
        {"nbf": time.time() + 10**6},
        {"sub": None},
        {"algorithm": "none"},
        {"algorithm": "HS256", "key": "s" * 64},
        {"algorithm": "PS256"},
        {"key": new_key()},
        {"key": new_key(), "kid": "unknown"},
        {"paravent_subjects": ODILE["id"]},
        {"scope": {"paravent:search": True}},
    ],
    ids=lambda defect: "-".join(defect),
)
def test_a_defective_token_is_refused(server, issuer, defect):
    assert session(server, issuer.token(**defect)).status_code == 401


def test_a_new_signing_key_is_fetched_but_unknown_ones_do_not_flood_the_issuer(issuer, monkeypatch):
    checker = oidc.Issuer(Settings(oidc_issuer=issuer.url, oidc_audience="paravent"))
    assert checker.claims(issuer.token())
    monkeypatch.setitem(issuer.keys, "second", new_key())
    monkeypatch.setattr(oidc, "PAUSE_SECONDS", 3600)
    readings = issuer.readings
    assert not any(checker.claims(issuer.token(kid="second")) for _ in range(3))
    assert issuer.readings == readings
    monkeypatch.setattr(oidc, "PAUSE_SECONDS", 0)
    assert checker.claims(issuer.token(kid="second"))


def test_no_token_passes_while_the_issuer_is_down(issuer, closed_port):
    url = f"http://127.0.0.1:{closed_port}"
    with pytest.raises(UnavailableError, match="keys cannot be read"):
        oidc.Issuer(Settings(oidc_issuer=url, oidc_audience="paravent")).claims(issuer.token(iss=url))


def test_an_issuer_on_another_machine_must_use_https():
    with pytest.raises(ConfigurationError, match="https"):
        oidc.Issuer(Settings(oidc_issuer="http://login.example", oidc_audience="paravent"))


def test_the_discovery_document_may_have_another_name(issuer):
    other = f"{issuer.url}/.well-known/wallet-openid-configuration"
    settings = Settings(oidc_issuer=issuer.url, oidc_audience="paravent", oidc_discovery_url=other)
    assert oidc.Issuer(settings).claims(issuer.token())
    assert issuer.paths[-2].endswith("/wallet-openid-configuration")


def test_only_the_proxy_set_for_the_issuer_is_used_and_only_as_a_tunnel(issuer, closed_port, monkeypatch):
    proxy, url = f"http://127.0.0.1:{issuer.server_port}", f"https://127.0.0.1:{closed_port}"
    monkeypatch.setenv("HTTPS_PROXY", proxy)
    monkeypatch.setenv("NO_PROXY", "")
    for setting, tunnels in ((None, []), (proxy, [f"127.0.0.1:{closed_port}"])):
        issuer.paths.clear()
        with pytest.raises(UnavailableError):
            oidc.Issuer(Settings(oidc_issuer=url, oidc_audience="a", oidc_proxy=setting)).claims(
                issuer.token()
            )
        assert issuer.paths == tunnels
    with pytest.raises(ConfigurationError, match="proxy would read"):
        oidc.Issuer(Settings(oidc_issuer=issuer.url, oidc_audience="a", oidc_proxy=proxy))
