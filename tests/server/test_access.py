"""Every route of the application is walked, so a new one is tested, or fails here, without being listed."""

import re
from contextlib import closing

import pytest

from paravent.caller import PERMISSIONS
from paravent.server.app import create_app
from paravent.server.bodies import FORM
from paravent.server.gate import ANY_CREDENTIAL, GatedRoute, gated_router
from paravent.services.context import open_context
from paravent.settings import Settings
from tests.server.serving import KARIM, NIR, ODILE, bearer, new_subject

OPEN = {"/", "/docs", "/openapi.json", "/console/{name:path}", "/health", "/ready"}
OPEN |= {"/auth/methods", "/auth/login", "/auth/callback"}
ABOUT_NOBODY = {"/api/v1/session", "/api/v1/markdown", "/api/v1/public-key", "/metrics", "/v1/models"}
ABOUT_NOBODY |= {"/api/v1/anonymize/file"}
QUESTION = [{"role": "user", "content": "Quel traitement ?"}]
# For each other route: its permission, and a body that is valid once it has a subject.
ROUTES = {
    "/v1/chat/completions": ("search", {"messages": QUESTION}),
    "/v1/embeddings": ("search", {"input": "toux"}),
    "/api/v1/anonymize": ("search", {"text": "toux"}),
    "/api/v1/search": ("search", {"question": "toux"}),
    "/api/v1/ask": ("search", {"question": "toux"}),
    "/api/v1/documents": ("ingest", {"documents": [{"text": "toux"}]}),
    "/api/v1/files": ("ingest", {}),
    "/api/v1/refresh": ("ingest", {}),
    "/api/v1/jobs/{job_id}": ("ingest", None),
    "/api/v1/review": ("review", None),
    "/api/v1/review/{held_id}": ("review", None),
    "/api/v1/review/{held_id}/release": ("review", {}),
    "/api/v1/review/{held_id}/preview": ("review", {}),
    "/api/v1/review/{held_id}/file": ("review", None),
    "/api/v1/review/{held_id}/file/release": ("review", {}),
    "/api/v1/subjects/find": ("find", {}),
    "/api/v1/subjects/show": ("find", {}),
    "/api/v1/subjects/document": ("search", {"document": "a"}),
    "/api/v1/subjects/units": ("erase", {"add": ["CARDIO"], "reason": "mutation"}),
    "/api/v1/subjects/emergency": ("emergency", {"reason": "urgence"}),
    "/api/v1/subjects/merge": ("erase", {"into": KARIM["id"], "reason": "doublon"}),
    "/api/v1/subjects/correct": ("erase", {"given_name": "Zoé", "reason": "erreur"}),
    "/api/v1/subjects/restrict": ("erase", {"reason": "art. 18"}),
    "/api/v1/subjects/move": ("erase", {"document": "a", "to": KARIM["id"], "reason": "erreur"}),
    "/api/v1/export": ("reidentify", {"reason": "art. 15"}),
    "/api/v1/erasures/preview": ("erase", {}),
    "/api/v1/erasures": ("erase", {"reason": "art. 17"}),
    "/api/v1/export/page": ("reidentify", {"reason": "art. 15"}),
    "/api/v1/receipts/search": ("erase", {}),
    "/api/v1/holds": ("erase", {"reason": "litige"}),
    "/api/v1/holds/search": ("erase", {}),
    "/api/v1/holds/release": ("erase", {"reason": "jugé"}),
    "/api/v1/audit/search": ("audit", {}),
    "/api/v1/audit/export": ("audit", {}),
    "/api/v1/audit/actions": ("audit", None),
    "/api/v1/audit": ("audit", None),
    "/api/v1/audit/integrity": ("audit", None),
    "/api/v1/assessments": ("audit", None),
    "/api/v1/sign-offs": ("audit", {"recipient": "labo", "by": "Camille Roussel"}),
    "/api/v1/dossier": ("audit", None),
    "/api/v1/receipts": ("audit", None),
    "/api/v1/receipts/{receipt_id}": ("audit", None),
    "/api/v1/receipts/{receipt_id}/page": ("audit", None),
}
EMPTY_LISTS = {
    "/api/v1/review": {"held": [], "total": 0},
    "/api/v1/subjects/find": {"subjects": [], "total": 0, "next": None},
}


def closed_routes(server):
    return [(method, r) for r in server.app.routes if r.path not in OPEN for method in r.methods]


def filled(path):
    return re.sub(r"{\w+}", "0" * 32, path)


def test_every_route_is_behind_the_gate_and_known_here(server):
    assert all(isinstance(route, GatedRoute) for route in server.app.routes)
    assert {route.path for route in server.app.routes} == OPEN | ABOUT_NOBODY | ROUTES.keys()


def test_a_route_that_states_no_permission_cannot_be_built():
    with pytest.raises(KeyError):
        gated_router("", "New").get("/new")(lambda: None)


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer x", "Basic eDp5", f"Bearer pvk_{0:012}_{0:064}"])
def test_no_route_answers_without_a_credential_or_looks_at_the_body(server, header):
    for method, route in closed_routes(server):
        reply = server.request(method, filled(route.path), content="{", headers={"Authorization": header})
        assert (reply.status_code, reply.json()["error"]["code"]) == (401, "invalid_api_key"), route.path


def test_no_route_answers_to_every_permission_but_its_own(server):
    keys = {name: server.new_key(*PERMISSIONS - {name}) for name in PERMISSIONS}
    keys["find"] = server.new_key(*PERMISSIONS - {"find", "erase"})  # Whoever may erase may find.
    for method, route in closed_routes(server):
        if route.permission == ANY_CREDENTIAL:
            assert route.path in ABOUT_NOBODY
            continue
        permission = ROUTES.get(route.path, ["search"])[0]
        reply = server.request(method, filled(route.path), content="{", headers=bearer(keys[permission]))
        assert reply.status_code == 403, route.path
        assert f'"{permission}"' in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    "limit", [{"subjects": [KARIM["id"]]}, {"units": ["neuro"]}], ids=["subjects", "units"]
)
def test_no_route_serves_another_subject_or_tells_whether_they_exist(server, llm, limit):
    present, erased = new_subject(), new_subject()
    server.ingest(erased, "Toux sèche.")
    job = server.api("documents", subject=present, documents=[{"text": "Toux."}], wait=False).json()
    real = {
        "held_id": server.hold(present, f"NIR {NIR}"),
        "job_id": job["id"],
        "receipt_id": server.api("erasures", subject=erased["id"], reason="art. 17").json()["receipt"]["id"],
    }
    headers = bearer(server.new_key(*PERMISSIONS - {"emergency"}, **limit))

    def call(method, route, subject, ids):
        path = route.path
        body, url = ROUTES[path][1], path.format(**ids)
        if route.media_type == FORM:
            return server.post(
                url, data={"subject": subject}, files={"files": ("a.txt", "toux")}, headers=headers
            )
        key = {"find": "query", "sign-offs": "by"}.get(path.rpartition("/")[2], "subject")
        body = body if body is None or path == "/api/v1/refresh" else body | {key: subject}
        return server.request(method, url, json=body, headers=headers)

    for method, route in closed_routes(server):
        if route.path in ABOUT_NOBODY:
            continue
        cases = [(present["id"], real), (erased["id"], real), ("nobody", dict.fromkeys(real, "0" * 32))]
        replies = [call(method, route, *case) for case in cases]
        assert len({(reply.status_code, reply.text) for reply in replies}) == 1, route.path
        if route.path in EMPTY_LISTS:
            assert replies[0].json() == EMPTY_LISTS[route.path]
        elif "{held_id}" in route.path or "{job_id}" in route.path:
            assert re.search("No held document|no such job", replies[0].text), route.path
        else:
            assert replies[0].status_code == 403, route.path
    assert not llm.requests
    assert server.delete(f"/api/v1/review/{real['held_id']}").status_code == 204


def test_a_limited_key_reaches_no_one_else_by_name_header_or_cohort(server):
    key = server.new_key("search", "cohort", subjects=[KARIM["id"]])
    named, unknown = (
        server.api("search", key, question=f"Traitement de Mme {n} ?") for n in ("Vasseur", "Ozanne")
    )
    assert (named.status_code, named.text) == (404, unknown.text)
    headers = bearer(key) | {"X-Paravent-Subject": ODILE["id"]}
    assert (
        server.post("/v1/chat/completions", json={"messages": QUESTION}, headers=headers).status_code == 403
    )
    assert server.api("search", key, question="toux", cohort=[ODILE["id"]]).status_code == 403
    [passage] = server.api("search", key, question="traitement", cohort=True).json()["passages"]
    assert "metformine" in passage["text"]


@pytest.mark.parametrize(
    "extra", [{"cohort": True}, {"subject": ODILE["id"], "reidentify": True, "reason": "x"}]
)
def test_cohorts_and_real_values_need_their_own_permission(server, extra):
    key = server.new_key("search")
    assert server.api("ask", key, question="Quel traitement ?", **extra).status_code == 403
    chat = server.post("/v1/chat/completions", json={"messages": QUESTION} | extra, headers=bearer(key))
    assert chat.status_code == 403


def test_half_an_oidc_configuration_stops_the_start(tmp_path):
    context = open_context(Settings(data=tmp_path / "data", oidc_issuer="https://login.example"))
    with closing(context.store), pytest.raises(Exception, match="PARAVENT_OIDC_AUDIENCE"):
        create_app(context)
