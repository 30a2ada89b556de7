"""What may stand between Paravent and its services: a proxy that the environment names, and a pooler."""

import getpass
import socket
import subprocess
from contextlib import closing

import pytest
from sqlalchemy import make_url

from paravent import Subject
from paravent.connectors.qdrant_server import ServerIndex, connect
from paravent.errors import UnavailableError
from paravent.settings import Settings
from tests.ports import reserve_port
from tests.server.serving import until
from tests.store.helpers import opened
from tests.store.servers import program


@pytest.fixture
def proxy(served, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
            value = "" if name == "NO_PROXY" else f"http://127.0.0.1:{listener.getsockname()[1]}"
            monkeypatch.setenv(name, value)
            monkeypatch.setenv(name.lower(), value)
        listener.setblocking(False)
        yield listener


def test_no_token_or_key_goes_to_a_proxy_that_the_environment_names(served, proxy, closed_port):
    with opened(served) as store:
        store.enrol(Subject("1"))
    index = ServerIndex(connect(f"http://127.0.0.1:{closed_port}", "secret", None), "paravent")
    with closing(index), pytest.raises(UnavailableError):
        index.count(["hers"])
    with pytest.raises(BlockingIOError):
        proxy.accept()


def test_a_store_works_behind_pgbouncer_in_transaction_mode(tmp_path, postgres):
    postgres.start()
    direct = make_url(postgres.new_database()["database_url"])
    schema = direct.query["options"].rpartition("=")[2]
    port, reservation = reserve_port()
    (tmp_path / "users").write_text(f'"{direct.username}" ""\n')
    (tmp_path / "pool.ini").write_text(
        f"[databases]\n* = host={direct.host} port={direct.port} connect_query='SET search_path = {schema}'\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {tmp_path / 'users'}\npool_mode = transaction\n"
    )
    as_user = ["--user", "nobody"] if getpass.getuser() == "root" else []
    command = [program("pgbouncer", "/usr/sbin"), "--quiet", *as_user, tmp_path / "pool.ini"]
    with reservation, subprocess.Popen(command) as pooler:
        try:
            until(lambda: is_listening(port))
            settings = Settings(data=tmp_path / "data", database_url=str(direct.set(port=port, query={})))
            for _ in range(2):  # The second opening gets the server connections of the first.
                with opened(settings) as store:
                    assert len({store.enrol(Subject(str(number))).tag for number in range(12)}) == 12
        finally:
            pooler.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
