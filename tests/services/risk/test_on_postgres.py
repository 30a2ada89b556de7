"""The gate and a subject's rights, from end to end, with the keys and the log on PostgreSQL."""

import json
from contextlib import closing

import pytest
from langchain_core.documents import Document

from paravent import BlockedError, Gateway, Subject
from paravent.services import assess, export_records, make_dossier, sign_off
from tests.services.family import DPO
from tests.services.risk.cohort import patients, write_registry
from tests.store.servers import PostgresServer


@pytest.fixture
def gateway(tmp_path, policy_with, monkeypatch):
    with closing(PostgresServer()) as server:
        server.start()
        monkeypatch.setenv("PARAVENT_DATABASE_URL", server.new_database()["database_url"])
        policy = policy_with("recipients: {labo: {allow_pseudonymised: true}}")
        with Gateway.open(tmp_path / "data", policy, caller=DPO) as opened:
            yield opened


def test_a_restricted_subject_stays_and_a_merged_one_keeps_the_lines_of_both_records(gateway, tmp_path):
    context, out = gateway._context, tmp_path / "labo.jsonl"
    cohort = list(patients(14, seed=3, ages=(60, 69)))[::2]
    restricted, kept, *_ = cohort
    for each in cohort:
        gateway.ingest([Document(each.letter())], Subject(each.id, None, each.name))
    gateway.ingest([Document(kept.letter())], Subject("doublon", None, kept.name))
    registry = write_registry(tmp_path / "registre.csv", cohort)

    def release():
        assert assess(context, "labo", outside=registry, generalise=True).verdict == "pass"
        sign_off(context, "labo", "Camille Roussel")
        export_records(context, "labo", out)
        return {json.loads(line)["subject"] for line in out.read_text("utf-8").splitlines()}

    first = release()
    gateway.subjects.restrict(restricted.id, "art. 18")
    with pytest.raises(BlockedError, match="index"):
        export_records(context, "labo", out)
    gateway.merge("doublon", into=kept.id, reason="doublon")
    second = release()

    assert (len(first), len(second)) == (8, 6)
    assert "labo" in gateway.export_html(kept.id, "art. 15")
    [notice] = gateway.erase("doublon", "art. 17").notices
    assert [sum(line in notice.page for line in lines) for lines in (first, second)] == [2, 1]
    [notice] = gateway.erase(restricted.id, "art. 17").notices
    assert [sum(line in notice.page for line in lines) for lines in (first, second)] == [1, 0]
    signed, _ = make_dossier(context)
    assert (signed["context"]["key_store"], signed["controls"]["audit_log"]["intact"]) == ("server", True)
