"""The server stays of use while the store is frozen, clients give up, or a long job runs."""

import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from paravent.deadline import checkpoint
from paravent.detect.detector import Detector
from paravent.server import limits, readiness
from paravent.services.context import Context
from paravent.services.files import ingest as file_ingest
from tests.server.serving import ODILE, bearer, new_subject, serving, until

LARGE = "Toux sèche. " * 6000
ROWS = 20
TABLE = "jour;note\n" + "".join(f"{n};Toux sèche, prise {n}.\n" for n in range(ROWS))


@contextmanager
def endless_detection(monkeypatch, of=LARGE):
    """Detection of that text goes on until it is stopped. Yields the list of those under way."""
    running, over, find = [], threading.Event(), Detector._find

    def endless(self, text, *others):
        if of in text:
            running.append(text)
            try:
                while not over.wait(0.01):
                    checkpoint()
            finally:
                running.pop()
            text = ""
        return find(self, text, *others)

    monkeypatch.setattr(Detector, "_find", endless)
    try:
        yield running
    finally:
        over.set()


@contextmanager
def frozen_writer(path):
    """Another process holds the write lock, as an ingest does after Ctrl-Z."""
    code = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.execute('BEGIN IMMEDIATE'); input('.')"
    line = [sys.executable, "-Suc", code, path]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.read(1)
            yield
        finally:
            process.kill()


@pytest.mark.parametrize("database", ["keys.db", "audit.db"])
def test_a_frozen_writer_gets_each_request_a_503_by_its_deadline(server, monkeypatch, database):
    monkeypatch.setattr(server.app.state.workers, "timeout", 1)
    monkeypatch.setattr(readiness, "PROBE_SECONDS", 0.5)
    body = {"subject": new_subject(), "documents": [{"text": "Toux."}]}
    path = server.context.settings.data / database
    with frozen_writer(path), ThreadPoolExecutor(40) as pool:
        # The client's limit is far below the 120 s that each of these used to wait, one after another.
        replies = list(pool.map(lambda _: server.post("/api/v1/documents", json=body, timeout=30), range(40)))
        assert {(each.status_code, each.json()["error"]["cause"]) for each in replies} == {
            (503, "store_busy")
        }
        assert server.get("/ready", timeout=30).status_code == 503
    until(lambda: server.get("/ready").status_code == 200)
    assert server.post("/api/v1/documents", json=body).json()["counts"]["indexed"] == 1


def test_ready_answers_while_its_probe_hangs_and_starts_no_second_one(server, monkeypatch):
    go, probes = threading.Event(), []
    monkeypatch.setattr(readiness, "PROBE_SECONDS", 0.05)
    with monkeypatch.context() as patch:
        patch.setattr(Context, "probe", lambda _: probes.append(1) or go.wait(60))
        statuses = [server.get("/ready").status_code for _ in range(3)]
        go.set()
    assert (statuses, probes) == ([503] * 3, [1])


@pytest.mark.parametrize("route", ["documents", "anonymize"])
def test_large_documents_leave_room_for_searches_and_erasures_and_stop_when_abandoned(
    server, monkeypatch, route
):
    subject, erased = new_subject(), new_subject()
    server.ingest(erased, "Toux.")
    body = {"subject": subject, "documents": [{"text": LARGE}]} if route == "documents" else {"text": LARGE}
    with endless_detection(monkeypatch) as running, ThreadPoolExecutor(12) as pool:
        sent = [pool.submit(server.post, f"/api/v1/{route}", json=body, timeout=4) for _ in range(12)]
        until(lambda: running)
        assert server.api("search", subject=ODILE["id"], question="toux").status_code == 200
        assert server.api("erasures", subject=erased["id"], reason="art. 17").status_code == 200
        assert all(isinstance(each.exception(), httpx.TimeoutException) for each in sent)
        until(lambda: not running and "paravent_requests_in_flight 1.0" in server.get("/metrics").text)
    assert "ingest.blocked" not in server.get("/api/v1/audit?limit=20").text


def test_a_move_that_has_begun_is_finished_though_its_client_leaves(server, monkeypatch):
    wrong, right = new_subject(), new_subject()
    server.ingest(right, "Toux.")
    server.api("documents", subject=wrong, documents=[{"id": "a", "text": "Otite mal classée."}])
    body = {"subject": wrong["id"], "document": "a", "to": right["id"], "reason": "erreur"}
    find, left = Detector._find, threading.Event()
    monkeypatch.setattr(Detector, "_find", lambda *given: left.wait(60) and find(*given))
    with pytest.raises(httpx.TimeoutException):
        server.post("/api/v1/subjects/move", json=body, timeout=1)
    server.get("/health")  # By now, the server has seen the client leave.
    left.set()
    until(lambda: not server.api("subjects/show", subject=wrong["id"]).json()["documents"])
    assert len(server.api("subjects/show", subject=right["id"]).json()["documents"]) == 2


def test_ready_says_when_no_search_has_found_room_for_a_whole_deadline(server, monkeypatch):
    count = limits.THREADS["search"]
    with ThreadPoolExecutor(count) as pool, endless_detection(monkeypatch, "sans fin") as running:
        for _ in range(count):
            pool.submit(server.api, "search", subject=ODILE["id"], question="toux sans fin")
        until(lambda: len(running) == count)
        assert server.get("/ready").status_code == 200
        monkeypatch.setattr(server.app.state.workers, "timeout", 0)
        assert server.get("/ready").status_code == 503
        monkeypatch.undo()


def test_waiting_behind_work_that_advances_is_not_held_against_a_request(server, monkeypatch):
    monkeypatch.setattr(server.app.state.workers, "timeout", 0.2)
    with ThreadPoolExecutor(3) as pool:
        with endless_detection(monkeypatch) as running:
            sent = [pool.submit(server.api, "anonymize", text=LARGE) for _ in range(3)]
            until(lambda: len(running) == limits.OTHER_THREADS)
            time.sleep(0.5)
            monkeypatch.setattr(Detector, "_find", lambda *_: [])
        assert [each.result().status_code for each in sent] == [200] * 3


def start_table(server, subject):
    form = {"subject": subject["id"], "family_name": subject["family_name"], "wait": "false"}
    job = server.post("/api/v1/files", data=form, files={"files": ("t.csv", TABLE)}).json()
    return f"/api/v1/jobs/{job['id']}"


def test_a_job_shows_its_rows_and_is_cancelled_inside_its_table(server, monkeypatch):
    monkeypatch.setattr(file_ingest, "_ROWS_AT_ONCE", 4)
    with endless_detection(monkeypatch, "prise 5.") as running:
        job, queued = start_table(server, new_subject()), start_table(server, new_subject())
        until(lambda: running)
        assert server.get(job).json()["current"] == {"position": 0, "read": ROWS, "done": 4, "total": ROWS}
        assert server.delete(job, headers=bearer(server.new_key("ingest"))).status_code == 404
        assert server.delete(queued).json()["state"] == "cancelled"
        server.delete(job)
        until(lambda: server.get(job).json()["state"] == "cancelled")
    assert server.get(job).json()["current"]["done"] == 4
    assert server.get(queued).json()["current"] is None


def test_stopping_the_server_stops_a_job_inside_its_table(tmp_path, monkeypatch):
    with endless_detection(monkeypatch, "prise 3.") as running:
        with serving(tmp_path / "data") as server:
            job, owner = start_table(server, new_subject()), f"key:{server.key.split('_')[1]}"
            until(lambda: running)
        assert not running
    assert server.app.state.jobs.get(owner, job.rpartition("/")[2]).error_code == "server_stopping"
