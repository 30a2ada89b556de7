"""A real, tiny chat model behind `transformers serve`, on loopback. Ask it for a few tokens only."""

import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

from tests.ports import reserve_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_STARTUP_SECONDS = 480  # The first run downloads the model.


class RealLLM(NamedTuple):
    url: str
    model: str


@pytest.fixture(scope="session")
def real_llm(tmp_path_factory):
    port, reservation = reserve_port()
    log = tmp_path_factory.mktemp("llm") / "serve.log"
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with (
        reservation,
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            _wait_for(f"http://127.0.0.1:{port}/health", server, log)
            yield RealLLM(f"http://127.0.0.1:{port}/v1", MODEL)
        finally:
            server.kill()


def _wait_for(url, server, log):
    deadline = time.monotonic() + _STARTUP_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(url, trust_env=False).raise_for_status()
            return
        except httpx.HTTPError:
            time.sleep(0.5)
    pytest.fail(f"transformers serve did not start:\n{log.read_text(errors='replace')[-2000:]}")
