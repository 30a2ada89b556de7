import logging
import threading

import pytest

from paravent.server.observation import LOG, JsonLines
from tests.scripted_llm import ScriptedLLM
from tests.server.issuer import Issuer
from tests.server.serving import KARIM, LETTERS, ODILE, serving


def _running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="package")
def _upstream():
    yield from _running(ScriptedLLM())


@pytest.fixture(scope="package")
def issuer():
    yield from _running(Issuer())


@pytest.fixture(scope="package")
def server(tmp_path_factory, _upstream, issuer):
    """One for all the tests. Odile and Karim stay as they are: a test that erases brings its own subject."""
    settings = {"llm_url": _upstream.url, "oidc_issuer": issuer.url, "oidc_audience": "paravent"}
    with serving(tmp_path_factory.mktemp("served") / "data", **settings) as served:
        for subject in (ODILE, KARIM):
            assert served.ingest(subject, LETTERS[subject["id"]])["counts"]["indexed"] == 1
        yield served


@pytest.fixture(autouse=True)
def llm(_upstream):
    _upstream.replies, _upstream.requests = ["Rien à signaler."], []
    return _upstream


@pytest.fixture
def log():
    """The lines that the server writes."""
    lines = []
    handler = logging.Handler()
    handler.emit = lambda record: lines.append(JsonLines().format(record))
    LOG.addHandler(handler)
    LOG.setLevel(logging.INFO)
    yield lines
    LOG.removeHandler(handler)
    LOG.setLevel(logging.NOTSET)
