"""The real Open WebUI, set up as the manual says, offline and on loopback, and driven in Chromium."""

import os
import re
import secrets
import shutil
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.real_llm import listening, soak_tool
from tests.server.console.test_browser import QUIET
from tests.server.serving import KARIM, LETTERS, ODILE, serving, until

pytestmark = [pytest.mark.soak, pytest.mark.timeout(1200)]

MANUAL = Path(__file__).parents[2] / "docs" / "chat.md"
USER = {"email": "a.roy@chu.example", "password": secrets.token_hex(12)}


@pytest.fixture
def paravent(tmp_path, llm):
    users = {USER["email"]: {"permissions": ["search", "reidentify"]}}
    settings = {"chat_reason": "soins", "front_end_secret": secrets.token_hex(20), "front_end_users": users}
    with serving(tmp_path / "data", llm_url=llm.url, **settings) as server:
        for subject in (ODILE, KARIM):
            server.ingest(subject, LETTERS[subject["id"]])
        yield server


@pytest.fixture
def open_webui(tmp_path, paravent):
    [recipe] = re.findall(r"^```ini\n(.*?)^```", MANUAL.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    variables = dict(line.split("=", 1) for line in recipe.splitlines())
    variables |= {
        "OPENAI_API_BASE_URL": f"{paravent.url}/v1",
        "OPENAI_API_KEY": paravent.new_key("search", "reidentify"),
        "FORWARD_USER_INFO_HEADER_JWT_SECRET": paravent.context.settings.front_end_secret.get_secret_value(),
        # It has nothing else to reach, and loads no model.
        "OFFLINE_MODE": "true",
        "ANONYMIZED_TELEMETRY": "false",
        "RAG_EMBEDDING_ENGINE": "openai",
        "RAG_OPENAI_API_BASE_URL": f"{paravent.url}/v1",
        "DATA_DIR": str(tmp_path),
        "HOME": str(tmp_path),
        "PATH": os.environ["PATH"],
        "WEBUI_ADMIN_EMAIL": USER["email"],
        "WEBUI_ADMIN_PASSWORD": USER["password"],
    }
    with listening([soak_tool("webui/bin/open-webui"), "serve"], tmp_path, variables) as url:
        yield url


@pytest.fixture
def page(open_webui):
    with httpx.Client(base_url=f"{open_webui}/api/v1", trust_env=False, timeout=120) as api:
        token = api.post("/auths/signin", json=USER).raise_for_status().json()["token"]
        api.headers["Authorization"] = f"Bearer {token}"
        api.post("/users/user/settings/update", json={"ui": {"showChangelog": False}}).raise_for_status()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET) as browser,
    ):
        page = browser.new_page(locale="fr-FR", viewport={"width": 1200, "height": 900})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(open_webui), lambda route: route.abort())
        page.add_init_script(f"localStorage.token = '{token}'")
        page.goto(open_webui)
        yield page


def test_a_clinician_is_asked_which_patient_then_sees_the_answer_and_its_citation(
    page, paravent, llm, tmp_path
):
    def say(text, awaited):
        page.locator("#chat-input").fill(text)
        page.locator("#send-message-button").click()
        try:
            expect(page.get_by_text(awaited).first).to_be_visible(timeout=120_000)
        finally:
            page.screenshot(path=tmp_path / "answer.png")

    llm.replies = ["[PERSONNE_001] prend Eliquis 5 mg [1]."]
    say("Quel anticoagulant ?", "De quel patient s'agit-il ?")
    say("Mme Vasseur", "Odile Vasseur prend Eliquis 5 mg")
    expect(page.get_by_text("dossier lu : « Vasseur »")).to_be_visible()
    page.locator("p", has_text="prend Eliquis 5 mg").get_by_role("button").first.click()
    expect(page.get_by_text("pour une fibrillation atriale")).to_be_visible(timeout=60_000)
    page.screenshot(path=tmp_path / "citation.png")
    until(lambda: "Consultation de dossier" in page.title() or page.wait_for_timeout(200))

    [request] = llm.requests  # Titles, tags and follow-ups reached no model.
    assert "Vasseur" not in llm.received and "metformine" not in llm.received and "tools" not in request
    store = paravent.context.store
    [search] = store.history(store.record(ODILE["id"]), "search")
    assert USER["email"] in search["actor"]
