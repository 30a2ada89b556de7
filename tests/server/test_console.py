"""Each task of the console, in Chromium. PARAVENT_TEST_SCREENSHOTS names a folder for pictures of them."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from paravent import services
from paravent.audit.receipt import Receipt
from paravent.errors import IntegrityError
from tests.server.serving import NIR, ODILE, new_subject, until

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>gras</b>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if (path := shutil.which("chromium")) is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("chromium is not on PATH (apt install chromium).")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=QUIET) as each,
    ):
        yield each


@pytest.fixture
def page(browser, server):
    """It fails the test on a script error, a breach of the content policy, or a request to another host."""
    faults = []
    with browser.new_context(locale="fr-FR", viewport={"width": 1360, "height": 940}) as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: re.search("Security Policy|Trusted", line.text) and faults.append(line)
        )
        page.on("request", lambda request: server.url not in request.url and faults.append(request.url))
        page.goto(server.url)
        yield page
        assert not faults
        assert page.title().startswith("Paravent")


def enter(page, key, screen=None):
    page.get_by_label("Clé d’API").fill(key)
    page.keyboard.press("Enter")
    if screen:
        page.get_by_role("link", name=screen).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def picture(page, name):
    if folder := os.environ.get("PARAVENT_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=name not in ("audit", "reference"))


def test_a_wrong_key_is_told_and_a_right_one_opens_only_its_screens(page, server):
    enter(page, "fausse")
    expect(page.get_by_role("alert")).to_contain_text("n’est pas reconnue")
    picture(page, "sign-in")
    enter(page, key := server.new_key("audit", "review"))
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        [re.compile("Relire"), re.compile("audit")]
    )
    assert key not in page.evaluate(
        "JSON.stringify([localStorage, sessionStorage, document.cookie, location])"
    )
    press(page, "Se déconnecter")
    expect(page.get_by_label("Clé d’API")).to_be_empty()


def test_a_text_is_tried_by_keyboard_alone_and_its_markup_stays_text(page, server):
    enter(page, server.key)
    expect(page.get_by_role("heading", level=1, name="Essayer")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.insert_text(text := f"🙂🩺 Mme Odile Vasseur tousse. {MARKUP}")
    page.keyboard.press("Tab")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(page.locator(".original")).to_have_text(text)
    assert page.locator(".original mark").first.text_content() == "Odile Vasseur"
    expect(page.locator(".result")).to_contain_text("🙂🩺 Mme [PERSONNE_001] tousse. <img")
    expect(page.locator(".text :is(img, script, b)")).to_have_count(0)


def test_changing_language_keeps_the_work_on_every_screen(page, server):
    enter(page, server.key)
    press(page, "Essayer un exemple")
    expect(page.locator(".result")).to_contain_text("maladie de Parkinson")
    picture(page, "try")
    page.get_by_role("link", name="Interroger").click()
    press(page, "English")
    page.get_by_role("link", name="Try a text").click()
    expect(page.get_by_role("heading", name="Identifiers found")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    page.set_viewport_size({"width": 420, "height": 800})
    picture(page, "narrow")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_chat_shows_exactly_what_the_model_received(page, server, llm):
    llm.replies = [
        "[PERSONNE_001] prend Eliquis 5 mg, pour une fibrillation atriale [1].",
        f"[PERSONNE_001] {MARKUP}",
    ]
    enter(page, server.key, "Interroger")
    page.get_by_label("Identifiant du dossier").fill(ODILE["id"])
    page.get_by_label("Question").fill("Quel anticoagulant prend Mme Vasseur ?")
    press(page, "Demander")
    expect(page.locator(".answer")).to_contain_text("[PERSONNE_001] prend Eliquis")
    sent = [message["content"] for message in llm.requests[0]["messages"]]
    assert page.locator(".received .text").all_text_contents() == sent
    picture(page, "chat")

    page.get_by_label("Rétablir").check()
    page.get_by_label("Motif").fill("consultation")
    page.get_by_label("Question").fill("Qui est-ce ?")
    press(page, "Demander")
    expect(page.locator(".answer").last).to_contain_text("Vasseur <img")
    expect(page.locator(".received")).not_to_contain_text("Vasseur")


def test_a_reviewer_releases_one_document_and_destroys_another(page, server):
    kept, dropped = new_subject(), new_subject()
    server.hold(kept, f"🩺 Toux, vue avec zazou.\nLot 8123456789, NIR {NIR}.\n{MARKUP}")
    server.hold(dropped, f"NIR {NIR}")
    enter(page, server.key, "Relire")
    page.get_by_role("button", name=kept["id"]).click()
    expect(page.locator(".document")).to_contain_text(MARKUP)
    assert page.locator(".document mark").all_text_contents() == ["8123456789", NIR]
    page.get_by_label("8123456789").select_option("clear")
    page.get_by_label("Autre passage").fill("zazou")
    press(page, "Ajouter")
    picture(page, "review")
    press(page, "Valider et indexer")
    expect(page.get_by_role("status")).to_contain_text("indexé")
    found = server.api("search", question="toux", subject=kept["id"]).text
    assert re.search(r"avec \[PERSONNE_\d+\]\.\\nLot 8123456789, NIR \[NIR_001\]", found)

    page.get_by_role("button", name=dropped["id"]).click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Détruire")
    expect(page.get_by_role("button", name=dropped["id"])).to_have_count(0)


def test_an_erasure_is_previewed_confirmed_and_printed(page, server):
    subject = new_subject("Solène", "Ozanne") | {"birth_date": "1964-09-17"}
    server.ingest(subject, "Mme Ozanne tousse.", "Fièvre.")
    enter(page, server.key, "Effacer")
    page.get_by_label("Nom ou identifiant").fill("ozanne")
    press(page, "Chercher")
    press(page, "Préparer l’effacement")
    expect(page.locator(".figures div", has_text="Documents indexés").locator("dd")).to_have_text("2")
    page.get_by_label("Motif").fill("art. 17 <b>RGPD</b>")
    page.get_by_label("Ressaisissez").fill("un autre")
    press(page, "Effacer définitivement")
    expect(page.get_by_role("alert")).to_be_visible()
    assert server.api("search", question="toux", subject=subject["id"]).status_code == 200
    picture(page, "erase")

    page.get_by_label("Ressaisissez").fill(subject["id"])
    press(page, "Effacer définitivement")
    sheet = page.frame_locator("iframe").locator("body")
    expect(sheet).to_contain_text("art. 17 <b>RGPD</b>")
    assert server.api("search", question="toux", subject=subject["id"]).status_code == 410
    picture(page, "receipt")
    page.evaluate("() => { frames[0].addEventListener('beforeprint', () => { window.printed = true }) }")
    press(page, "Imprimer")
    until(lambda: page.evaluate("window.printed"))
    with page.expect_download() as download:
        press(page, "Télécharger le fichier signé")
    Receipt.from_json(download.value.path().read_text()).verify(server.context.store.public_key)


def test_the_audit_log_shows_its_integrity_and_opens_receipts(page, server, monkeypatch):
    server.ingest(subject := new_subject(), "Toux.")
    receipt = server.api("erasures", subject=subject["id"], reason="art. 17").json()["receipt"]
    enter(page, server.key, "Journal")
    expect(page.get_by_role("status")).to_contain_text("La chaîne est intacte")
    expect(page.locator("tbody tr").first).to_contain_text("Personne effacée")
    picture(page, "audit")
    press(page, "Voir l’attestation")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(receipt["id"])

    def broken(_):
        raise IntegrityError("The audit log is broken at entry 2.")

    monkeypatch.setattr(services, "verify_audit", broken)
    page.reload()
    enter(page, server.key)
    expect(page.get_by_role("status")).to_contain_text("La chaîne est rompue")


def test_the_api_reference_lists_every_operation(page, server):
    page.goto(f"{server.url}/docs")
    paths = server.get("/openapi.json").json()["paths"]
    expect(page.locator("details")).to_have_count(sum(map(len, paths.values())))
    page.get_by_text("/api/v1/search").click()
    picture(page, "reference")
