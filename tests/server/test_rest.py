import json
import tempfile
import threading

import pytest

from paravent.audit.receipt import Receipt
from paravent.server import jobs
from paravent.server.errors import Refusal
from paravent.server.jobs import JobResult, Jobs
from paravent.services.admin.api_keys import recognise, revoke_key
from paravent.services.erase.retention import place_legal_hold
from tests.server.serving import NIR, ODILE, bearer, new_subject, until


def finished(server, job, key=None):
    def poll():
        seen = server.get(f"/api/v1/jobs/{job['id']}", headers=bearer(key or server.key)).json()
        return seen["state"] in ("done", "failed") and seen

    return until(poll)


def texts(server, subject):
    found = server.api("search", question="toux", subject=subject["id"], k=50).json()
    return sorted(passage["text"].strip() for passage in found["passages"])


def waiting_for(event):
    yield JobResult(position=0, status="indexed", reason=None, code=None)
    event.wait(60)
    yield JobResult(position=1, status="indexed", reason=None, code=None)


def test_anonymize_counts_offsets_in_code_points(server):
    text = "🙂🙂 Mme Odile Vasseur tousse."
    result = server.api("anonymize", text=text, subject=ODILE).json()
    assert result["text"] == "🙂🙂 Mme [PERSONNE_001] tousse."
    assert [text[found["start"] : found["end"]] for found in result["findings"]] == ["Odile Vasseur"]


def test_a_bad_document_is_rejected_and_the_rest_are_indexed(server):
    subject = new_subject()
    job = server.ingest(subject, "Mme Garnier tousse.", " ", "Fièvre.")
    assert [result["status"] for result in job["results"]] == ["indexed", "rejected", "indexed"]
    assert texts(server, subject) == ["Fièvre.", "Mme [PERSONNE_001] tousse."]


def test_a_job_belongs_to_its_creator_and_holds_no_text(server):
    subject, key = new_subject(), server.new_key("ingest")
    documents = [{"id": f"garnier-{n}", "text": f"Mme Garnier tousse, jour {n}."} for n in range(3)]
    accepted = server.api("documents", key, subject=subject, documents=documents, wait=False)
    assert accepted.status_code == 202
    job = finished(server, accepted.json(), key)
    assert (job["state"], job["done"], job["total"], job["counts"]["indexed"]) == ("done", 3, 3, 3)
    assert not any(word in json.dumps(job).lower() for word in ("garnier", "tousse", subject["id"].lower()))
    assert server.get(f"/api/v1/jobs/{job['id']}").status_code == 404


def test_a_job_that_waited_does_not_revive_a_subject_erased_meanwhile(server):
    subject, go = new_subject(), threading.Event()
    server.app.state.jobs.submit("other", 2, waiting_for(go))
    job = server.api("documents", subject=subject, documents=[{"text": "Toux."}], wait=False).json()
    server.api("erasures", subject=subject["id"], reason="art. 17").raise_for_status()
    go.set()
    assert "erased" in finished(server, job)["error"]
    assert server.api("search", question="toux", subject=subject["id"]).status_code == 410


def test_a_job_that_waited_does_not_run_once_its_key_is_revoked(server):
    subject, key, go = new_subject(), server.new_key("ingest"), threading.Event()
    key_id, queue = recognise(server.context, key).id, server.app.state.jobs
    queue.submit("other", 2, waiting_for(go))
    job = server.api("documents", key, subject=subject, documents=[{"text": "Toux."}], wait=False).json()
    revoke_key(server.context, key_id)
    go.set()
    until(lambda: not queue.count_open())
    assert "revoked" in queue.get(f"key:{key_id}", job["id"]).error
    assert texts(server, subject) == []


def test_an_ingest_under_way_stops_when_its_key_is_revoked(server, monkeypatch):
    subject, key, add = new_subject(), server.new_key("ingest"), jobs.JobStatus.add
    key_id = recognise(server.context, key).id
    monkeypatch.setattr(jobs.JobStatus, "add", lambda *args: (add(*args), revoke_key(server.context, key_id)))
    files = [("files", ("a.txt", "Toux.")), ("files", ("b.txt", "Asthme."))]
    reply = server.post("/api/v1/files", data={"subject": subject["id"]}, files=files, headers=bearer(key))
    assert reply.status_code == 401
    assert texts(server, subject) == ["Toux."]


def test_a_list_of_subjects_gets_a_copy_each(server):
    one, other = new_subject(), new_subject()
    assert server.ingest([one, other["id"]], "Toux.")["counts"]["indexed"] == 2
    assert texts(server, one) == texts(server, other) == ["Toux."]


def test_jobs_show_progress_and_their_number_is_bounded(monkeypatch):
    monkeypatch.setattr(jobs, "MAX_FINISHED_JOBS", 3)
    queue, go = Jobs(), threading.Event()
    first, *_, last = [queue.submit("a", 2, waiting_for(go)) for _ in range(jobs.MAX_OPEN_JOBS)]
    until(lambda: queue.get("a", first.id).done == 1)
    with pytest.raises(Refusal, match="waiting already"):
        queue.submit("a", 2, waiting_for(go))
    go.set()
    until(lambda: not queue.count_open())
    queue.submit("a", 2, waiting_for(go))
    assert queue.get("a", last.id).done == 2
    with pytest.raises(Refusal, match="no such job"):
        queue.get("a", first.id)
    queue.close()


def test_an_upload_touches_no_temporary_file_and_its_name_stays_out_of_the_result(server, monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda _: pytest.fail("written to disk"))
    subject = new_subject()
    files = [
        ("files", ("garnier.txt", "Mme Garnier a de la fièvre.".encode("cp1252"))),
        ("files", ("garnier.pdf", b"%PDF-1.7" + b"\0" * 3 * 2**20)),
    ]
    form = {"subject": subject["id"], "family_name": "Garnier", "birth_date": ""}
    reply = server.post("/api/v1/files", data=form, files=files)
    assert [result["status"] for result in reply.json()["results"]] == ["indexed", "rejected"]
    assert "garnier" not in reply.text.lower()
    assert texts(server, subject) == ["Mme [PERSONNE_001] a de la fièvre."]


def test_an_ingest_puts_its_subject_in_units_whose_key_then_reaches_them(server):
    by_file, by_text = new_subject(), new_subject()
    form = {"subject": by_file["id"], "units": ["Cardio", "USIC"]}
    [result] = server.post("/api/v1/files", data=form, files={"files": ("a.txt", "Angor.")}).json()["results"]
    assert (result["reason"], result["parts"]) == (None, {"indexed": 1})
    server.api("documents", subject=by_text, units=["cardio"], documents=[{"text": "Toux."}])
    for unit, statuses in (("cardio", [200, 200]), ("usic", [200, 403])):
        key = server.new_key("search", units=[unit])
        replies = [
            server.api("search", key, subject=each["id"], question="toux") for each in (by_file, by_text)
        ]
        assert [reply.status_code for reply in replies] == statuses


@pytest.mark.parametrize(
    ("form", "names", "message"),
    [
        ({}, ["a.txt", "a.txt"], "same name"),
        ({"birth_date": "02/04/1951"}, ["a.txt"], "YYYY-MM-DD"),
        ({"patient": "1"}, ["a.txt"], "patient: unknown field"),
        ({"subject": ["1", "2"]}, ["a.txt"], "one subject"),
    ],
)
def test_an_unclear_form_is_refused(server, form, names, message):
    files = [("files", (name, "Toux.")) for name in names]
    reply = server.post("/api/v1/files", data={"subject": "1"} | form, files=files)
    assert reply.status_code == 400 and message in reply.text


def test_a_held_document_is_read_then_released(server):
    subject, text = new_subject(), f"Toux. NIR {NIR}"
    held = server.hold(subject, text)
    shown = server.get(f"/api/v1/review/{held}").json()
    span = {key: shown["residues"][0][key] for key in ("start", "end")}
    assert shown["text"] == text
    assert server.api(f"review/{held}/release", clear=[span]).status_code == 422
    assert server.api(f"review/{held}/release", hide=[span | {"entity": "FR_NIR"}]).status_code == 204
    assert texts(server, subject) == ["Toux. NIR [NIR_001]"]


def test_a_subject_is_found_exported_and_erased_with_a_receipt_that_verifies(server):
    unknown = {"birth_date": None, "birth_name": None, "identifiers": [], "units": []}
    subject = new_subject("Anaïs", "Kerbrat")
    server.ingest(subject, "Mme Kerbrat tousse.")
    for query in ("KERBRAT anais", f" {subject['id']} "):
        assert server.api("subjects/find", query=query).json()["subjects"] == [subject | unknown]
    assert "Kerbrat tousse" in server.api("export", subject=subject["id"], reason="art. 15").text
    assert server.api("erasures/preview", subject=subject["id"]).json()["destroyed"]["documents"] == 1
    assert texts(server, subject)

    erased = server.api("erasures", subject=subject["id"], reason="art. 17").json()
    receipt = Receipt.from_json(json.dumps(erased["receipt"]))
    receipt.verify(server.get("/api/v1/public-key").text, subject["id"], erased["salt"])
    assert server.api("subjects/find", query="Kerbrat").json()["subjects"] == []
    assert server.get(f"/api/v1/receipts/{receipt.id}").json()["reason"] == "art. 17"
    assert receipt.id in server.get("/api/v1/receipts?limit=1000").text
    assert server.get("/api/v1/audit/integrity").json()["intact"]


def test_one_document_is_erased_alone(server):
    subject = new_subject()
    server.api("documents", subject=subject, documents=[{"id": "a", "text": "Toux."}, {"text": "Fièvre."}])
    server.api("erasures", subject=subject["id"], document="a", reason="mal classé").raise_for_status()
    assert texts(server, subject) == ["Fièvre."]


def test_a_legal_hold_is_a_conflict(server):
    subject = new_subject()
    server.ingest(subject, "Toux.")
    place_legal_hold(server.context, subject["id"], "contentieux")
    assert server.api("erasures", subject=subject["id"], reason="art. 17").status_code == 409


def test_the_audit_log_is_read_newest_first_in_pages(server):
    page = server.get("/api/v1/audit?limit=2&before=4").json()["entries"]
    assert [entry["sequence"] for entry in page] == [3, 2]
    assert server.get("/api/v1/audit?before=2").json()["entries"][0]["action"] == "key.create"


def test_replies_made_of_inner_types_keep_their_promised_fields(server):
    shapes = server.get("/openapi.json").json()["components"]["schemas"]
    promised = {
        "Finding": "start end entity kind action score source rule",
        "Residue": "start end entity certain",
        "Held": "id subject since verdict reason code file file_name page row",
        "HeldDocument": "id subject since verdict reason code file file_name page row text metadata findings "
        "residues candidates parts",
        "Plan": "destroyed mentions mentioned_in documents recipients token",
        "Subject": "id given_name family_name birth_date birth_name identifiers units",
    }
    assert {name: " ".join(shapes[name]["properties"]) for name in promised} == promised
    assert all(name.isalpha() for name in shapes)  # Two classes of one name would show their modules.


def test_an_upload_says_what_it_removed(server):
    form = {"subject": new_subject()["id"]}
    for content in ("acte,note\nECG,Toux.\nEFR,Asthme.", "acte,note\nECG,Toux."):
        reply = server.post("/api/v1/files", data=form, files={"files": ("actes.csv", content)})
    assert reply.json()["results"][0]["notes"] == ["Parts of its earlier version removed: 1."]


@pytest.mark.parametrize("route", ["review", "receipts"])
def test_an_id_that_leads_nowhere_is_not_found(server, route):
    reply = server.get(f"/api/v1/{route}/{'0' * 32}")
    assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")


def test_a_known_id_under_another_name_is_refused_with_its_cause(server):
    subject = ODILE | {"given_name": "Karim", "family_name": "Benali"}
    error = server.api("documents", documents=[{"text": "Toux."}], subject=subject).json()["error"]
    assert (error["code"], error["cause"]) == ("subject_unclear", "identity_differs")


def test_a_job_counts_the_stale_parts_that_it_removed(server):
    subject, chunks = new_subject(), [{"text": t, "metadata": {"source": "a"}} for t in ("Toux.", "Fièvre.")]
    assert server.api("documents", documents=chunks, subject=subject).json()["removed"] == 0
    assert server.api("documents", documents=chunks[:1], subject=subject).json()["removed"] == 1
