"""A real PostgreSQL and a real Vault on loopback. `.ci/services` installs them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import pytest

from tests.ports import reserve_port


def program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *map(str, folders)])
    if found := shutil.which(name, path=path):
        return Path(found).resolve()
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop(f"{name} is not installed. Run .ci/services.")


class Server:
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="paravent-"))
        self.port, self._reservation = reserve_port()
        self._process = None

    def stop(self):
        if self._process:
            self._process.send_signal(self.stop_signal)
            self._process.wait()
            self._process = None

    def close(self):
        self.stop()
        self._reservation.close()
        shutil.rmtree(self.folder)

    def _launch(self, command, ready, not_yet, **options):
        log = self.folder / "log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                command, stdout=output, stderr=output, cwd=self.folder, **options
            )
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return ready()
            except not_yet:
                time.sleep(0.05)
        pytest.fail(f"The server did not start:\n{log.read_text()}")


class PostgresServer(Server):
    stop_signal = signal.SIGQUIT  # No checkpoint: it recovers as from a crash.

    def __init__(self):
        self._programs = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")).parent
        super().__init__()
        self._as = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if self._as:
            shutil.chown(self.folder, "nobody")
        initdb = [
            self._programs / "initdb",
            "-D",
            "data",
            "-U",
            "paravent",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "-N",
        ]
        subprocess.run(initdb, cwd=self.folder, check=True, capture_output=True, **self._as)

    def start(self):
        import psycopg

        if not self._process:
            options = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-c", "fsync=off"]
            command = [self._programs / "postgres", *options]
            self._launch(command, lambda: self._run("SELECT 1"), psycopg.OperationalError, **self._as)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self._run(f"CREATE SCHEMA {name}")  # As empty as a new database, and far quicker to make.
        return {"database_url": f"{self._url()}?options=-csearch_path%3D{name}"}

    def _url(self):
        return f"postgresql://paravent@127.0.0.1:{self.port}/postgres"

    def _run(self, statement):
        import psycopg

        with psycopg.connect(self._url(), autocommit=True) as connection:
            connection.execute(statement)


class VaultServer(Server):
    """On files, since a server in dev mode forgets its keys when it is stopped."""

    # The one that docs/storage.md gives.
    POLICY = """
        path "transit/keys/paravent-*"    { capabilities = ["create", "read", "update"] }
        path "transit/encrypt/paravent-*" { capabilities = ["update"] }
        path "transit/decrypt/paravent-*" { capabilities = ["update"] }
    """

    def __init__(self):
        import hvac

        self._program = program("vault", Path(sys.prefix, "services", "bin"))
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        self.root = hvac.Client(self.url, token="")
        self._unseal_key = None
        config = {
            "storage": {"file": {"path": str(self.folder / "data")}},
            "listener": {"tcp": {"address": f"127.0.0.1:{self.port}", "tls_disable": True}},
            "disable_mlock": True,
            "disable_clustering": True,
        }
        (self.folder / "config.json").write_text(json.dumps(config))

    def start(self):
        if self._process:
            return
        self._launch([self._program, "server", "-config=config.json"], self.root.sys.is_initialized, OSError)
        if self._unseal_key:
            self.root.sys.submit_unseal_key(self._unseal_key)
            return
        secrets = self.root.sys.initialize(secret_shares=1, secret_threshold=1)
        self._unseal_key, self.root.token = secrets["keys"][0], secrets["root_token"]
        self.root.sys.submit_unseal_key(self._unseal_key)
        self.root.sys.enable_secrets_engine("transit")
        self.root.sys.create_or_update_policy("paravent", self.POLICY)
        token = self.root.auth.token.create(policies=["paravent"])["auth"]["client_token"]
        self.settings = {"vault_url": self.url, "vault_token": token}


def qdrant_settings():
    """A collection of its own on the server that PARAVENT_TEST_QDRANT_URL names, if any."""
    if not (url := os.environ.get("PARAVENT_TEST_QDRANT_URL")):
        return {}
    return {
        "qdrant_url": url,
        "qdrant_api_key": os.environ.get("PARAVENT_TEST_QDRANT_API_KEY"),
        "ca_file": os.environ.get("PARAVENT_TEST_CA_FILE"),
        "qdrant_collection": f"paravent-test-{uuid.uuid4().hex}",
    }


def drop_collection(settings):
    if settings:
        from paravent.connectors.qdrant_server import connect

        client = connect(settings["qdrant_url"], settings["qdrant_api_key"], settings["ca_file"])
        client.delete_collection(settings["qdrant_collection"])
