"""A reviewer's and a DPO's work, over HTTP."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta

import pytest

from paravent import Receipt
from paravent.services.admin.api_keys import create_key
from tests.server.serving import NIR, bearer, new_subject


@pytest.fixture
def subject(server):
    subject = new_subject()
    server.ingest(subject, "Toux sèche, vue par le Dr Paul Morin.")
    return subject


def cause(reply):
    return reply.json()["error"]["cause"]


def test_a_decision_is_previewed_then_settles_the_file(server, subject):
    text = f"Elle mange avec ange. NIR {NIR}"
    held = server.hold(subject, text)
    queue = server.get("/api/v1/review", params={"limit": 1}).json()
    assert len(queue["held"]) == 1 <= queue["total"]
    shown = server.get(f"/api/v1/review/{held}").json()
    assert (shown["parts"], shown["candidates"][0]["family_name"]) == (1, "Garnier")
    nir = {"start": text.index(NIR), "end": len(text)}
    assert cause(server.api(f"review/{held}/release", clear=[nir])) == "cannot_clear"
    words = [{"text": "ANGE", "entity": "PERSON"}]
    preview = server.api(f"review/{held}/preview", hide_words=words).json()
    assert [text[one["start"] : one["end"]] for one in preview["findings"]] == ["ange", NIR]
    assert server.api(f"review/{held}/file/release", hide_words=words).json() == {
        "released": 1,
        "still_held": [],
    }
    assert server.delete(f"/api/v1/review/{server.hold(subject, f'NIR {NIR}')}/file").json() == {"dropped": 1}


def test_a_hold_a_preview_an_erasure_and_its_receipt_again(server, subject):
    whose = {"subject": subject["id"]}
    hold = server.api("holds", **whose, reason="litige").json()
    assert server.api("holds/search", **whose).json() == {"holds": [hold]}
    assert server.api("erasures/preview", **whose).status_code == 409
    assert server.api("holds/release", **whose, reason="jugé", id=hold["id"]).json() == {"remaining": 0}

    stale = server.api("erasures/preview", **whose).json()["token"]
    server.context.log("copy", server.context.store.record(subject["id"]), recipient="Dr Roy", copy="c0ffee")
    assert cause(server.api("erasures", **whose, reason="art. 17", preview=stale)) == "preview_outdated"
    plan = server.api("erasures/preview", **whose).json()
    erased = server.api(
        "erasures", **whose, reason="art. 17", preview=plan["token"], received_on="2024-02-20"
    ).json()
    assert (erased["receipt"]["destroyed"], erased["receipt"]["received_on"]) == (
        plan["destroyed"],
        "2024-02-20",
    )
    assert [one["recipient"] for one in (*plan["recipients"], *erased["notices"])] == ["Dr Roy"] * 2

    [newest] = server.get("/api/v1/receipts", params={"newest_first": True, "limit": 1}).json()["receipts"]
    [again] = server.api("receipts/search", **whose).json()["receipts"]
    assert (newest["id"], newest["subject_commitment"]) == (again["receipt"]["id"], None)
    Receipt.from_json(json.dumps(again["receipt"])).verify(
        server.context.public_key, subject["id"], again["salt"]
    )


def test_the_access_answer_is_a_page_without_other_people(server, subject):
    reply = server.api("export/page", subject=subject["id"], reason="art. 15", language="en")
    assert reply.headers["content-type"].startswith("text/html")
    assert ["Toux sèche" in reply.text, "[withheld]" in reply.text, "Morin" in reply.text] == [
        True,
        True,
        False,
    ]


def test_the_log_is_filtered_and_paged(server, subject):
    key = create_key(server.context, "dr-pager", ["search", "reidentify"], None)
    for _ in range(3):
        server.api("export", key, subject=subject["id"], reason="suivi")
    today = datetime.now(UTC).date()

    def found(key=None, **filters):
        return server.api("audit/search", key, subject=subject["id"], **filters).raise_for_status().json()

    first = found(action="export", limit=2, since=str(today - timedelta(1)), until=str(today))
    second = found(operator=first["entries"][0]["actor"], limit=2, before=first["next"])
    assert [(one["subject"], one["reason"]) for one in first["entries"] + second["entries"]] == [
        (subject["id"], "suivi")
    ] * 3
    assert second["next"] is None
    moment = first["entries"][0]["time"]
    assert found(since=moment.replace("+00:00", "+02:00"))["entries"]
    for nothing in (
        {"since": moment.replace("+00:00", "-02:00")},
        {"until": "2020-01-01"},
        {"action": "exp"},
        {"action": "%"},
    ):
        assert found(**nothing)["entries"] == []
    assert {(one["subject"], one["reason"]) for one in found(server.new_key("audit"))["entries"]} == {
        (None, None)
    }
    for wrong in ({"since": 5}, {"since": "hier"}, {"since": "2026-02-01", "until": "2026-01-01"}):
        assert server.api("audit/search", **wrong).status_code == 400
    assert server.get("/api/v1/audit/actions").json()["actions"]["export"] >= 3


def test_an_exported_log_stays_text_and_loses_an_erased_subject(server, subject):
    server.api("holds", subject=subject["id"], reason='=HYPERLINK("x"), é')
    server.api("holds/release", subject=subject["id"], reason="jugé")

    def exported(**filters):
        reply = server.post("/api/v1/audit/export", json=filters, headers=bearer(server.key))
        assert reply.headers["content-type"].startswith("text/csv")
        return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))

    rows = exported(subject=subject["id"], action="hold")
    assert [row["reason"] for row in rows] == ["jugé", '\'=HYPERLINK("x"), é']
    server.api("erasures", subject=subject["id"], reason="art. 17")
    left = [row for row in exported(action="hold") if row["tag"] == rows[0]["tag"]]
    assert [(row["subject"], row["reason"]) for row in left] == [("", "")] * 2
    assert server.api("audit/search", subject=subject["id"]).status_code == 410
    assert len(exported(action="audit.export")) >= 2
