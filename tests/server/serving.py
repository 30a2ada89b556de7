"""The real server on a loopback port, in this process or as the command."""

import re
import secrets
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from unittest.mock import patch

import httpx
import openai

from paravent.detect.detector import Detector
from paravent.server.app import create_app
from paravent.server.limits import FailureLimit
from paravent.server.listening import listen, uvicorn_server
from paravent.services.admin.api_keys import create_first_key, create_key
from paravent.services.context import open_context
from paravent.settings import Settings

ODILE = {"id": "7730512648", "given_name": "Odile", "family_name": "Vasseur", "birth_date": "1951-04-02"}
KARIM = {"id": "7730588120", "given_name": "Karim", "family_name": "Benali", "birth_date": "1976-10-27"}
LETTERS = {
    ODILE["id"]: "Mme Odile Vasseur, revue le 14/03/2024, prend Eliquis 5 mg pour une fibrillation atriale.",
    KARIM["id"]: "M. Karim Benali est traité par metformine pour un diabète de type 2.",
}
NIR = "1 85 05 78 006 084 91"


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def new_subject(given_name="Lucie", family_name="Garnier"):
    return {"id": f"P{secrets.token_hex(5)}", "given_name": given_name, "family_name": family_name}


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Served(httpx.Client):
    """A client with the administrator's key."""

    def __init__(self, url, key, context=None, app=None, **options):
        super().__init__(base_url=url, headers=bearer(key), timeout=120, trust_env=False, **options)
        self.url, self.key, self.context, self.app = url, key, context, app

    def new_key(self, *permissions, subjects=None, units=None):
        return create_key(self.context, "test", permissions, subjects, units=units)

    def browser(self):
        """A client with no key, which keeps cookies."""
        return httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def api(self, path, key=None, **body):
        return self.post(f"/api/v1/{path}", json=body, headers=bearer(key or self.key))

    def ingest(self, subject, *texts):
        documents = [{"text": text} for text in texts]
        return self.api("documents", subject=subject, documents=documents).raise_for_status().json()

    def hold(self, subject, text):
        """As if the detector had missed everything. Returns the id in the review queue."""
        with patch.object(Detector, "find", lambda *_, **__: []):
            assert self.ingest(subject, text)["counts"]["quarantined"] == 1
        return next(
            h["id"] for h in self.get("/api/v1/review").json()["held"] if h["subject"] == subject["id"]
        )

    def openai(self, key=None, **options):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=key or self.key, max_retries=0, **options)


@contextmanager
def serving(data, **settings):
    context = open_context(Settings(data=data, **{"requests_per_minute": 10**6} | settings))
    with closing(context.store), listen("127.0.0.1", 0) as listener:
        _ = context.models.pseudonymiser, context.models.embedder
        app, url = create_app(context), f"http://127.0.0.1:{listener.getsockname()[1]}"
        app.state.failure_limit = FailureLimit(10**6)
        server = uvicorn_server(app)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with Served(url, create_first_key(context), context, app) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command(folder, *flags):
    """Yields the process, its address, and the key if it showed one. Its log is serve.log."""
    line = [sys.executable, "-m", "paravent", "serve", "--data", folder / "data", "--port", "0", *flags]
    with (
        (folder / "serve.log").open("a") as log,
        subprocess.Popen(line, stdout=subprocess.PIPE, stderr=log, text=True, cwd=folder) as process,
    ):
        try:
            said = ""
            while not (address := re.search(r"https?://\S+", said)):
                said += (last := process.stdout.readline())
                assert last, (folder / "serve.log").read_text()
            key = re.search(r"pvk_\w+", said)
            yield process, address[0], key and key[0]
        finally:
            process.kill()
