"""A real, tiny chat model on loopback, behind each of two servers. Ask it for a few tokens only."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx
import pytest

from tests.ports import reserve_port

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA_WINDOW = 2048
_STARTUP_SECONDS = 480  # The first run downloads the model.


class RealLLM(NamedTuple):
    url: str
    model: str


@pytest.fixture(scope="session", params=["transformers", pytest.param("llama_cpp", marks=pytest.mark.soak)])
def real_llm(request):
    return request.getfixturevalue(f"{request.param}_llm")


@pytest.fixture(scope="session")
def transformers_llm(tmp_path_factory):
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
    with listening([*command, "--dtype", "float32"], tmp_path_factory.mktemp("llm")) as url:
        yield RealLLM(f"{url}/v1", MODEL)


@pytest.fixture(scope="session")
def llama_cpp_llm(tmp_path_factory):
    from tests.gguf_model import write_gguf

    command, folder = [soak_tool("llama/bin/llama-server")], tmp_path_factory.mktemp("llama")
    write_gguf(MODEL, folder / "model.gguf")
    command += ["--model", "model.gguf", "--alias", MODEL, "--ctx-size", str(LLAMA_WINDOW), "--parallel", "1"]
    with listening([*command, "--threads", "1", "--offline"], folder) as url:
        yield RealLLM(f"{url}/v1", MODEL)


def soak_tool(name):
    path = Path(os.environ.get("PARAVENT_TEST_TOOLS", Path(sys.prefix, "soak")), name)
    return path if path.exists() else pytest.fail(f"{path.name} is not installed. Run .ci/soak-tools.")


@contextmanager
def listening(command, folder, env=None):
    """Runs a server that takes --host and --port, and yields its address once /health answers."""
    port, reservation = reserve_port()
    log, url = folder / "serve.log", f"http://127.0.0.1:{port}"
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with (
        reservation,
        log.open("wb") as output,
        subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, env=env) as server,
    ):
        try:
            _wait_for(f"{url}/health", server, log)
            yield url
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
    pytest.fail(f"{Path(server.args[0]).name} did not start:\n{log.read_text(errors='replace')[-2000:]}")
