import pytest

from paravent.evidence.dossier.signed import verify_dossier
from tests.server.serving import bearer, serving

TABLE = {"outside": ("registre.csv", "âge;sexe\n71;F\n72;F\n".encode("cp1252"))}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evidence")
    (folder / "site.yaml").write_text("extends: hds\nrecipients: {labo: {allow_pseudonymised: true}}\n")
    with serving(folder / "data", policy=str(folder / "site.yaml")) as served:
        for age in (71, 72):
            served.ingest(f"p-{age}", f"Patiente de {age} ans, bilan normal.")
        yield served


def test_a_dpo_goes_from_a_failure_to_a_signed_dossier(site, tmp_path):
    def assess(**options):
        return site.post(
            "/api/v1/assessments", data={"recipient": "labo", "k": 2} | options, files=TABLE
        ).json()

    failed = assess()
    assert (failed["assessment"]["verdict"], failed["exposed"]["isolation"]) == ("fail", ["p-71", "p-72"])
    assert (
        site.api("sign-offs", recipient="labo", by="Camille Roussel").json()["error"]["cause"] == "gate_fail"
    )

    passed = assess(generalise="true")["assessment"]
    signed = site.api(
        "sign-offs", recipient="labo", by="Camille Roussel", assessment=passed["id"], means="Âges"
    )
    assert signed.json() == {"assessment": passed["id"], "blank": ["purpose"], "overridden": []}
    listed = site.get("/api/v1/assessments").json()
    assert [each["verdict"] for each in listed["assessments"]] == ["pass", "fail"]
    assert listed["recipients"][0]["obstacles"] == []

    declared = {"organisation": ("o.toml", '[controller]\nname = "CH des Trois-Vallons"')}
    reply = site.post("/api/v1/dossier", data={"language": "en"}, files=declared).json()
    for name, text in reply["files"].items():
        (tmp_path / name).write_bytes(text.encode())
    facts = verify_dossier(tmp_path, site.context.public_key)
    assert facts["organisation"]["controller"]["name"] == "CH des Trois-Vallons"
    assert "blank_purpose" in reply["attention"]


@pytest.mark.parametrize(
    ("data", "files", "status"),
    [
        ({"recipient": "inconnu"}, TABLE, 404),
        ({"k": "1"}, TABLE, 400),
        ({"generalise": "true"}, TABLE, 400),
        ({"outside": "/srv/registre.csv"}, {"rare_diseases": ("a.csv", "mucoviscidose")}, 400),
        ({}, {"outside": ("vide.csv", "")}, 400),
        ({}, {"autre": ("a.csv", "âge\n3")}, 400),
    ],
)
def test_a_bad_form_is_refused(site, data, files, status):
    assert site.post("/api/v1/assessments", data=data, files=files).status_code == status


def test_each_route_needs_cohort_as_well(site):
    key = site.new_key("audit")
    replies = [
        site.get("/api/v1/assessments", headers=bearer(key)),
        site.api("sign-offs", key, recipient="labo", by="X"),
        *(
            site.post(f"/api/v1/{path}", files=TABLE, headers=bearer(key))
            for path in ("assessments", "dossier")
        ),
    ]
    assert [reply.status_code for reply in replies] == [403] * 4
