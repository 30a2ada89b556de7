import os
import socket
from datetime import date

import pytest
from hypothesis import HealthCheck, settings

from paravent import Policy, Subject

pytest_plugins = ["tests.command", "tests.real_llm", "tests.scripted_llm"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_the_shell():
    """A developer's own PARAVENT_* variables must not point the tests at a real store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ:
            if name.startswith("PARAVENT_") and not name.startswith("PARAVENT_TEST_"):
                patch.delenv(name)
        yield


@pytest.fixture
def patient():
    return Subject(id="7730512648", given_name="Odile", family_name="Vasseur", birth_date=date(1951, 4, 2))


@pytest.fixture
def gateway(tmp_path):
    from paravent import Gateway

    with Gateway.open(tmp_path / "data") as opened:
        yield opened


@pytest.fixture
def policy_with(tmp_path):
    """A policy that extends hds with the given lines of YAML."""

    def load(lines):
        path = tmp_path / "site.yaml"
        path.write_text(f"extends: hds\n{lines}\n", encoding="utf-8")
        return Policy.load(path)

    return load


@pytest.fixture
def closed_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        yield listener.getsockname()[1]  # Bound but not listening: connections are refused.
