"""What a token's claims, or a front end's signed user, may do."""

import json
import time
from dataclasses import replace

import jwt
import pytest

from paravent.errors import ConfigurationError
from paravent.server.claims import OidcRules
from paravent.server.credentials import SIGNED_USER, Authenticator
from paravent.server.errors import Unauthenticated
from paravent.services.admin.api_keys import recognise
from paravent.settings import Settings
from tests.server.serving import ODILE, bearer, new_subject

SECRET = "s" * 40
GROUPS = {"Cardio A": {"units": ["cardio"]}, "dpo": {"permissions": ["audit"], "units": ["*"]}}
USERS = {
    "role:user": {"permissions": ["search"]},
    "role:admin": {"permissions": ["erase"], "units": ["*"]},
    "A.Roy@chu.example": {"permissions": ["reidentify", "audit"], "units": ["cardio"]},
}


def caller(claims, **settings):
    return OidcRules(Settings(**settings)).caller({"sub": "u"} | claims)


@pytest.mark.parametrize(
    ("path", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["paravent:search", "paravent:audit"]}}),
        ("scp, roles", {"scp": "openid paravent:search", "roles": ["paravent:audit"]}),
        (
            "https://chu.example/a.roles",
            {"https://chu.example/a": {"roles": "paravent:audit paravent:search"}},
        ),
    ],
    ids=["keycloak", "entra", "dots in a name"],
)
def test_permissions_are_read_from_nested_and_several_claims(path, claims):
    assert caller(claims, oidc_permissions_claim=path).permissions == {"search", "audit"}


def test_a_professional_s_number_and_sites_are_read_from_lists_of_objects():
    activities = [{"numeroFinessSite": "750100125"}, {"numeroFinessSite": ""}, {"numeroFinessSite": None}]
    claims = {"SubjectNameID": "899700000001", "SubjectRefPro": {"exercices": [{"activities": activities}]}}
    path = "SubjectRefPro.exercices.activities.numeroFinessSite"
    found = caller(claims, oidc_user_claim="SubjectNameID", oidc_units_claim=path)
    assert (found.name, found.units) == ("oidc:899700000001", {"750100125"})


@pytest.mark.parametrize(
    ("claims", "settings", "units"),
    [
        ({"groups": ["Cardio A"]}, {}, None),
        ({"groups": ["dpo"]}, {"oidc_groups": {"dpo": {"permissions": ["audit"]}}}, None),
        ({"groups": "Cardio A"}, {"oidc_groups": GROUPS}, {"CARDIO"}),
        ({"groups": ["Cardio A", "dpo"]}, {"oidc_groups": GROUPS}, None),
        ({"groups": ["cardio"]}, {"oidc_groups": GROUPS}, set()),
        ({}, {"oidc_groups": GROUPS}, set()),
        ({}, {"oidc_units_claim": "uf"}, set()),
        ({"uf": ["*", 1204]}, {"oidc_units_claim": "uf"}, {"*", "1204"}),
    ],
)
def test_units_limit_a_token_only_where_the_site_names_some(claims, settings, units):
    assert caller(claims, **settings).units == units


@pytest.mark.parametrize("claims", [{"groups": [{"name": "dpo"}]}, {"sub": ["a", "b"]}, {"sub": " "}])
def test_a_claim_of_another_shape_is_refused(claims):
    with pytest.raises(Unauthenticated):
        caller(claims, oidc_groups=GROUPS)


def test_a_table_is_read_from_a_variable_and_a_misspelt_permission_stops_the_start(monkeypatch):
    monkeypatch.setenv("PARAVENT_OIDC_GROUPS", json.dumps({"dpo": {"permissions": ["audits"]}}))
    with pytest.raises(ConfigurationError, match="unknown permission: audits"):
        OidcRules(Settings.load())


@pytest.fixture
def front_end(server, monkeypatch):
    """Configures the server for a front end, and returns the headers that it would send for a user."""
    key = server.new_key("search", "reidentify", "erase")
    settings = Settings(
        front_end_secret=SECRET, front_end_key=recognise(server.context, key).id, front_end_users=USERS
    )
    configured = Authenticator(replace(server.context, settings=settings))
    monkeypatch.setattr(server.app.state.authenticator, "credential", configured.credential)

    def headers(secret=SECRET, algorithm="HS256", key=key, **changes):
        claims = {"iss": "open-webui", "sub": "u1", "email": "a.roy@chu.example", "role": "user"}
        claims |= {"exp": time.time() + 300} | changes
        claims = {name: value for name, value in claims.items() if value is not None}
        return bearer(key) | {SIGNED_USER: jwt.encode(claims, secret, algorithm)}

    return headers


def session(server, headers):
    return server.get("/api/v1/session", headers=headers).json()


def test_a_signed_user_reaches_permissions_units_and_the_log(server, front_end):
    subject = new_subject() | {"units": ["cardio"]}
    server.ingest(subject, "Toux.")
    assert session(server, front_end())["permissions"] == ["reidentify", "search"]  # The key has no "audit".
    for each, status in ((ODILE, 403), (subject, 200)):
        body = {"subject": each["id"], "question": "toux"}
        assert server.post("/api/v1/search", json=body, headers=front_end()).status_code == status
    actor = server.get("/api/v1/audit?limit=1").json()["entries"][0]["actor"]
    assert actor.startswith("open-webui:u1 a.roy@chu.example via test (key ")


def test_an_address_cannot_pass_for_a_role(server, front_end):
    found = session(server, front_end(email="role:admin"))
    assert (found["permissions"], found["units"]) == (["search"], [])


@pytest.mark.parametrize(
    ("limit", "role", "units"),
    [
        ({"units": ["neuro", "cardio"]}, "user", ["CARDIO"]),
        ({"units": ["neuro"]}, "admin", ["NEURO"]),
        ({"subjects": [ODILE["id"]]}, "user", []),
    ],
)
def test_a_signed_user_reaches_no_more_than_the_key(server, front_end, limit, role, units):
    assert session(server, front_end(key=server.new_key("search", **limit), role=role))["units"] == units


@pytest.mark.parametrize(
    "defect",
    [
        {"secret": "x" * 40},
        {"secret": None, "algorithm": "none"},
        {"exp": 1},
        {"exp": None},
        {"iss": "x"},
        {"sub": ""},
    ],
    ids=str,
)
def test_a_defective_signed_user_is_refused(server, front_end, defect):
    assert session(server, front_end(**defect))["error"]["cause"] == "unsigned_user"


def test_the_front_end_s_key_is_refused_alone_and_any_key_with_a_plain_user(server, front_end):
    alone, plain = (
        {"Authorization": front_end()["Authorization"]},
        {"X-OpenWebUI-User-Email": "a@chu.example"},
    )
    for headers in (alone, alone | plain, plain):
        assert session(server, headers)["error"]["cause"] == "unsigned_user"
    assert session(server, {})["display_name"] == "administrator"


def test_with_no_secret_no_header_names_the_user(server):
    headers = {"X-OpenWebUI-User-Email": "a@chu.example", SIGNED_USER: jwt.encode({"sub": "u1"}, SECRET)}
    assert session(server, headers)["name"].startswith("administrator (key")
