from contextlib import closing

import pytest

from paravent.settings import Settings
from tests.store.helpers import opened
from tests.store.servers import PostgresServer, VaultServer, drop_collection, qdrant_settings


@pytest.fixture(scope="session")
def postgres():
    with closing(PostgresServer()) as server:
        yield server


@pytest.fixture(scope="session")
def vault():
    with closing(VaultServer()) as server:
        yield server


@pytest.fixture
def local(tmp_path):
    """SQLite, embedded Qdrant and a key file."""
    return Settings(data=tmp_path / "data")


@pytest.fixture
def served(tmp_path, postgres, vault):
    """PostgreSQL, Vault and, when one is named, a Qdrant server."""
    postgres.start()
    vault.start()
    qdrant = qdrant_settings()
    yield Settings(data=tmp_path / "data", **postgres.new_database(), **vault.settings, **qdrant)
    drop_collection(qdrant)


@pytest.fixture(params=["local", "served"])
def settings(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def store(settings):
    with opened(settings) as store:
        yield store
