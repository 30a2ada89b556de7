import threading
from contextlib import closing, nullcontext, suppress

import psutil
import pytest

from paravent import Gateway, Subject
from paravent.connectors.sources.listing import FileEntry
from paravent.connectors.sources.source import Source
from paravent.errors import ConfigurationError, UnavailableError
from paravent.services.files import cluster as module
from paravent.services.files.cluster import backfill, by_subject
from tests.store.servers import PostgresServer

PATIENTS = [Subject("7730512648", "Odile", "Vasseur"), Subject("5518209934", "Yann", "Le Goffic")]


@pytest.fixture
def entries(tmp_path):
    listed = []
    for patient in PATIENTS:
        for number in range(4):
            path = tmp_path / f"{patient.family_name}-{number}.txt"
            path.write_text(f"{patient.given_name} {patient.family_name} : apixaban, cure {number}.", "utf-8")
            listed.append(FileEntry(Source.of(path), (patient,)))
    return listed


class InProcess:
    """Stands where Ray does, and keeps what it would be given."""

    machines = 1

    def __init__(self):
        self.seen = b""

    def run(self, work, tasks, here):
        for task in tasks:
            result = work(task)
            self.seen += repr(work).encode() + task + result
            yield result


@pytest.fixture
def cluster(monkeypatch):
    stand_in = InProcess()
    monkeypatch.setattr(module, "connected", lambda address: nullcontext(stand_in))
    return stand_in


def test_work_is_split_by_subject_or_subfolder(entries):
    loose = [
        FileEntry(Source.of("x"), folders=("root", *name)) for name in (["a"], ["b"], ["a", "c"], [], [])
    ]
    assert [len(task) for task in by_subject([*entries[::2], *entries[1::2], *loose])] == [4, 4, 2, 1, 1, 1]


def test_the_cluster_sees_no_name_id_file_name_or_text(gateway, entries, cluster):
    missing = FileEntry(Source.of("Vasseur-gone.txt"), (PATIENTS[0],))
    results = list(backfill(gateway._context, [entries[0], missing], "any"))
    assert [result.status for result in results] == ["indexed", "rejected"]
    assert cluster.seen
    assert not any(secret in cluster.seen for secret in (b"Vasseur", b"7730512648", b"apixaban"))


def test_a_workers_fault_comes_back_as_one_line_that_quotes_nothing(gateway, entries, cluster, monkeypatch):
    monkeypatch.setattr(module, "ingest_files", lambda *_, **__: {}["Vasseur"])
    with pytest.raises(UnavailableError, match="worker stopped: KeyError"):
        list(backfill(gateway._context, entries, "any"))
    assert b"Vasseur" not in cluster.seen


def test_the_command_hands_its_files_and_options_to_the_cluster(paravent, entries, cluster):
    ran = paravent("ingest", entries[0].source.content, "--subject", PATIENTS[0].id, "--ray", "local")
    assert (ran.status, bool(cluster.seen)) == (0, True)
    assert "1 indexed" in ran.err


def test_several_machines_are_refused_the_embedded_index(gateway, entries, cluster):
    cluster.machines = 2
    with pytest.raises(ConfigurationError, match="qdrant_url"):
        list(backfill(gateway._context, entries, "any"))


def test_a_killed_worker_loses_and_duplicates_nothing(tmp_path, entries, monkeypatch):
    pytest.importorskip("ray")

    killed, over = [], threading.Event()

    def kill_after_the_first_document(store):
        while not killed and not over.wait(0.03):
            if any(record.documents() for record in store.records()):
                for child in psutil.Process().children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        if "ray::_call" in " ".join(child.cmdline()):
                            child.kill()
                            killed.append(child.pid)

    with closing(PostgresServer()) as postgres:
        postgres.start()
        monkeypatch.setenv("PARAVENT_DATABASE_URL", postgres.new_database()["database_url"])
        with Gateway.open(tmp_path / "data") as gateway:
            store = gateway._context.store
            killer = threading.Thread(target=kill_after_the_first_document, args=(store,))
            killer.start()
            try:
                results = list(backfill(gateway._context, entries, "local"))
            finally:
                over.set()
                killer.join()

            assert killed
            assert sorted(result.name for result in results) == sorted(entry.source.name for entry in entries)
            assert {result.status for result in results} == {"indexed", "unchanged"}
            for patient in PATIENTS:
                texts = sorted("".join(each.chunks) for each in store.record(patient.id).documents())
                assert texts == [f"[PERSONNE_001] : apixaban, cure {number}." for number in range(4)]
