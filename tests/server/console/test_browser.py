"""Each job of the console, in Chromium. One file, so that its tests share a server and a browser."""

import csv
import hashlib
import io
import json
import os
import re
import shutil
import threading
from datetime import date, datetime, timedelta
from email.message import EmailMessage

import pytest
from playwright.sync_api import expect, sync_playwright
from reportlab.pdfgen.canvas import Canvas

from paravent import services
from paravent.audit.receipt import Receipt
from paravent.connectors import oidc_login
from paravent.errors import IntegrityError
from paravent.policies.schema import Recipient
from paravent.services.admin.api_keys import revoke_key
from tests.server import provider as mock
from tests.server.console.user import DESKTOP, PHONE, User
from tests.server.serving import KARIM, NIR, ODILE, new_subject, serving, until

MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>gras</b>'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LETTERS = {
    "consultation.txt": "Consultation du 14/03/2024\n\nMme Rouxel est suivie pour une fibrillation atriale."
    + "".join(f"\n\nSéance {n} de kinésithérapie du genou, bien tolérée." for n in range(10, 40))
    + "\n\nJe prescris un anticoagulant : Eliquis 5 mg matin et soir.",
    "biologie.txt": "Laboratoire de biologie médicale\nPrélèvement du 11/04/2024\n\nCréatinine 84 µmol/L.",
}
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
def user(browser, server):
    """It fails the test on a script error, a breach of the content policy, or a request to another host."""
    faults = []
    with browser.new_context(locale="fr-FR", viewport=DESKTOP, reduced_motion="reduce") as context:
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda line: re.search("Security Policy|Trusted", line.text) and faults.append(line)
        )
        page.on("request", lambda request: server.url not in request.url and faults.append(request.url))
        page.goto(server.url)
        yield User(page)
        assert not faults
        assert page.title().startswith("Paravent")


def upload(server, subject, files):
    details = {name: value for name, value in subject.items() if name != "id"}
    fields = details | {"subject": subject["id"]} if subject else {}
    sent = [("files", each) for each in files.items()]
    return server.post("/api/v1/files", data=fields, files=sent).raise_for_status().json()


def indexed(server, subject):
    found = server.api("search", question="texte", subject=subject["id"], k=20).json()["passages"]
    return "\n".join(each["text"] for each in found)


@pytest.fixture(scope="module")
def colette(server):
    subject = new_subject("Colette", "Rouxel") | {"birth_date": "1949-06-21"}
    assert upload(server, subject, LETTERS)["counts"]["indexed"] == 2
    return subject


# Signing in


def test_a_sign_in_survives_a_reload_and_no_script_can_read_it(user, server):
    user.sign_in("clé fausse")
    expect(user.alert).to_contain_text("n’est pas reconnue")
    user.look("sign-in")
    user.sign_in(server.key, "Essai")
    user.page.reload()
    expect(user.page.get_by_role("heading", level=1)).to_have_text("Essai")
    assert user.page.evaluate("localStorage.length + sessionStorage.length + document.cookie") == "0"
    user.press("Se déconnecter")
    expect(user.field("Clé d’accès")).to_be_empty()


@pytest.mark.filterwarnings("ignore:get_jwt_config")  # The mock's own use of Authlib.
def test_a_clinician_signs_in_through_the_provider_until_a_group_is_taken_away(
    browser, tmp_path, monkeypatch
):
    groups = {"medecins": {"permissions": ["search"]}}
    with (
        mock.provider() as provider,
        mock.serving_with(provider, tmp_path / "data", oidc_groups=groups) as site,
        browser.new_context(locale="fr-FR", viewport=DESKTOP) as context,
    ):
        provider.put("/users/roy", json={"name": "Dr Anne Roy", "groups": ["medecins"]}).raise_for_status()
        context.route("https://**", lambda route: route.abort())  # The mock's page links to a style sheet.
        user = User(context.new_page())
        user.page.goto(site.url)
        enter = user.page.get_by_role("link", name="compte de l’établissement")
        enter.click()
        user.press("Deny")
        expect(user.alert).to_contain_text("annulée ou refusée")
        user.look("sign-in-provider")
        enter.click()
        user.page.get_by_placeholder("sub").fill("roy")
        user.press("Authorize")
        user.sees("Dr Anne Roy")
        user.page.reload()
        expect(user.page.get_by_role("heading", level=1)).to_have_text("Questions")
        monkeypatch.setattr(oidc_login, "CONFIRMED_SECONDS", 0)
        provider.put("/users/roy", json={"name": "Dr Anne Roy", "groups": []}).raise_for_status()
        expect(user.alert).to_contain_text("Vos droits ont changé")


def test_an_idle_screen_clears_and_work_puts_that_off(user, server):
    user.page.clock.install()
    user.sign_in(server.key, "Questions")
    user.open(ODILE)
    session = [*server.app.state.sessions._sessions.values()][-1]
    session.used_at -= session.idle_seconds / 2
    with user.page.expect_response(lambda reply: reply.request.method == "POST" and "session" in reply.url):
        user.page.clock.fast_forward(60_000)
        user.type("Votre question", "Une dictée, sans touche")
    assert session.seconds_left > session.idle_seconds * 0.8
    session.used_at -= session.idle_seconds
    expect(user.alert).to_contain_text("faute d’activité")
    assert "VASSEUR" not in user.page.content()


def test_the_idle_limit_holds_when_the_server_stops_answering(user, server):
    user.page.clock.install()
    user.sign_in(server.key)
    user.open(ODILE)
    user.page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    for _ in range(3):
        user.page.clock.fast_forward("10:00")
    expect(user.banner).to_have_count(0)


def test_a_revoked_key_clears_the_screen_without_a_click_and_despite_a_draft(user, server):
    user.sign_in(key := server.new_key("search", "find"), "Questions")
    user.open(ODILE)
    user.type("Votre question", "Un brouillon")
    revoke_key(server.context, key.split("_")[1])
    expect(user.alert).to_contain_text("révoqué")
    assert "VASSEUR" not in user.page.content()


def test_what_a_user_lacks_is_disabled_with_its_reason(user, server):
    user.sign_in(server.new_key("search", "find"))
    review = user.page.get_by_role("link", name="Relecture")
    expect(review).to_be_disabled()
    expect(review).to_contain_text("le droit de relire")
    user.open(ODILE)
    for name, reason in (("Voir les valeurs réelles", "ré-identifier"), ("Fusionner un doublon", "effacer")):
        expect(user.button(name)).to_be_disabled()
        expect(user.button(name)).to_have_accessible_description(re.compile(reason))
    user.look("lacking")


def test_a_patient_outside_the_care_team_is_opened_in_an_emergency_which_the_log_flags(user, server):
    user.sign_in(server.new_key("search", "find", "emergency", units=["cardio"]))
    user.type("Nom, date de naissance", "Benali")
    user.press("Chercher")
    user.sees("Aucun patient ne correspond")
    user.press("Accès d’urgence")
    user.type("Identifiant du patient", KARIM["id"])
    user.give_reason("Ouvrir en urgence", "coma aux urgences")
    expect(user.banner).to_contain_text(re.compile("BENALI Karim.*Accès d’urgence jusqu’au"))
    user.press("Se déconnecter")
    user.sign_in(server.key, "Journal")
    expect(user.page.locator("tr.emergency", has_text="ouvert").first).to_contain_text("coma aux urgences")


@pytest.mark.parametrize("more", [["find"], []], ids=["may find", "may not"])
def test_a_record_closes_when_its_emergency_access_ends(user, server, monkeypatch, more):
    monkeypatch.setitem(server.context.settings.__dict__, "emergency_minutes", 0.15)
    user.page.clock.set_system_time(datetime.now() - timedelta(2))  # The computer's own clock is wrong.
    user.sign_in(server.new_key("search", "emergency", *more, units=["cardio"]), "Questions")
    user.press("Accès d’urgence")
    user.type("Identifiant du patient", KARIM["id"])
    user.give_reason("Ouvrir en urgence", "coma aux urgences")
    expect(user.banner).to_contain_text("Accès d’urgence jusqu’au")
    user.type("Votre question", "Un brouillon")
    expect(user.dialog).to_contain_text("L’accès d’urgence a pris fin")
    assert not re.search(f"BENALI|{KARIM['id']}", user.page.content())


# A record


def test_a_patient_is_found_among_namesakes_by_keyboard_and_stays_in_view(user, server, colette):
    server.ingest(new_subject("Colette", "Rouxel") | {"birth_date": "1982-11-03"}, "Toux.")
    user.sign_in(server.key)
    keyboard = user.page.keyboard
    expect(user.page.get_by_role("heading", level=1)).to_be_focused()
    keyboard.press("Tab")
    keyboard.insert_text("rouxel")
    keyboard.press("Enter")
    user.sees("Homonymes")
    user.look("namesakes")
    while "21/06/1949" not in user.page.locator(":focus").inner_text():
        keyboard.press("Tab")
    assert user.page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    keyboard.press("Enter")
    expect(user.banner).to_contain_text(f"ROUXEL Colette Naissance 21/06/1949 N° {colette['id']}")
    expect(user.page.locator(".when")).to_have_count(2)
    expect(user.page.locator(".timeline")).not_to_contain_text("2024")
    user.press("Voir les valeurs réelles")
    user.give_reason("Afficher", "consultation")
    expect(user.page.locator(".when")).to_have_text(["11/04/2024", "14/03/2024"])
    user.look("record")
    user.press("Lire")
    expect(user.dialog).to_contain_text("Prélèvement du 11/04/2024")
    keyboard.press("Escape")
    expect(user.button("Lire")).to_be_focused()

    user.page.set_viewport_size(PHONE)
    user.button("Limiter le traitement").scroll_into_view_if_needed()
    expect(user.banner).to_be_in_viewport(ratio=1)
    assert colette["id"] not in user.page.evaluate("JSON.stringify([location, localStorage, sessionStorage])")
    user.press("Menu")
    user.look("menu")


def test_dropped_files_each_get_a_result_and_a_bad_one_stops_no_other(user, server):
    subject = new_subject("Maëlle", "Tanguy")
    user.sign_in(server.key)
    user.press("Nouveau patient")
    user.type("Identifiant du patient", ODILE["id"])
    user.type("Nom", "Tanguy")
    user.type("Prénom", "Maëlle")
    user.press("Continuer")
    expect(user.alert).to_contain_text("porte déjà cet identifiant")
    user.type("Identifiant du patient", subject["id"])
    user.press("Continuer")
    expect(user.banner).to_contain_text("Nouveau dossier")
    stranger = "Patient : M. Karim BENALI, né le 27/10/1976\n\nDiabète de type 2."
    user.drop({"scan.pdf": "%PDF-1.7 coupé", "lettre.txt": "Mme Tanguy tousse.", "autre.txt": stranger})
    user.sees("3 fichiers traités sur 3")
    results = ["Refusé.*endommagé", "Indexé", "À relire.*un autre patient"]
    expect(user.page.locator(".uploads li")).to_have_text([re.compile(each) for each in results])
    expect(user.page.locator(".timeline")).to_contain_text("lettre.txt")
    user.look("upload")
    assert "Mme [PERSONNE_001] tousse." in indexed(server, subject)
    user.drop({"lettre.txt": "Mme Tanguy va mieux."})
    expect(user.page.locator(".uploads")).to_contain_text("Il remplace le fichier du même nom")


def test_an_upload_is_stopped_and_the_files_that_wait_are_not_sent(user, server):
    server.ingest(subject := new_subject(), "Toux.")
    user.sign_in(server.key)
    user.open(subject)
    delayed = []
    user.page.route("**/files", lambda route: delayed.append(route))
    user.drop({"a.txt": "Asthme.", "b.txt": "Goutte."})
    user.press("Interrompre")
    until(lambda: user.page.title() and delayed)[0].continue_()
    expect(user.page.locator(".uploads li").last).to_contain_text("Interrompu")
    assert len(delayed) == 1 and "Goutte" not in indexed(server, subject)


def test_a_file_is_moved_and_another_removed(user, server):
    wrong, right = new_subject("Iris", "Delorme"), new_subject("Noé", "Perrin")
    upload(server, wrong, {"lettre.txt": "Asthme sévère.", "bilan.txt": "Goutte.", "note.txt": "Migraine."})
    server.ingest(right, "Toux.")
    user.sign_in(server.key)
    user.open(wrong)
    files = user.page.locator(".timeline li")
    files.filter(has_text="lettre.txt").get_by_role("button", name="Déplacer").click()
    user.choose(right)
    expect(user.dialog).to_contain_text(re.compile("Quitte.*DELORME.*Rejoint.*PERRIN"))
    user.look("move")
    user.give_reason("Déplacer")
    user.sees("a été déplacé")
    files.filter(has_text="bilan.txt").get_by_role("button", name="Retirer").click()
    user.give_reason("Retirer définitivement")
    user.sees("Voici son attestation")
    expect(files).to_have_count(1)
    assert indexed(server, wrong) == "Migraine." and "Asthme" in indexed(server, right)


def test_a_record_is_corrected_merged_given_a_unit_and_restricted(user, server):
    kept, duplicate = (
        new_subject(name, "Lemarié") | {"birth_date": "1960-01-05"} for name in ("Anen", "Anne")
    )
    server.ingest(kept, "Toux.")
    server.ingest(duplicate, "Fièvre.")
    user.sign_in(server.key)
    user.open(kept)
    user.press("Corriger l’identité")
    user.type("Prénom", "Anne")
    expect(user.field("Date de naissance")).to_have_value("05/01/1960")
    user.type("Date de naissance", "31/02/1960")
    user.press("Corriger")
    expect(user.alert).to_contain_text("jour, mois, année")
    user.type("Date de naissance", "5/1/1960")
    user.look("correct")
    user.give_reason("Corriger")
    expect(user.banner).to_contain_text("LEMARIÉ Anne")
    user.press("Fusionner un doublon")
    user.choose(duplicate)
    user.give_reason("Fusionner")
    expect(user.page.locator(".timeline li")).to_have_count(2)
    user.press("Changer d’unités")
    user.type("Unités de soins", "pneumo")
    user.give_reason("Enregistrer")
    expect(user.page.locator(".figures")).to_contain_text("PNEUMO")
    user.press("Limiter le traitement")
    user.give_reason("Limiter")
    expect(user.banner).to_contain_text("Traitement limité")
    assert server.api("search", question="toux", subject=kept["id"]).status_code == 403
    user.press("Lever la limitation")
    user.give_reason("Lever")
    expect(user.banner).not_to_contain_text("Traitement limité")


# Chat


def test_a_conversation_has_follow_ups_citations_and_what_the_model_received(user, server, llm, colette):
    llm.replies = [
        "[PERSONNE_001] prend **Eliquis 5 mg** [1].\n\n- le matin\n- le soir",
        "Une fibrillation atriale [1].",
    ]
    user.sign_in(server.key, "Questions")
    user.open(colette)
    first = user.answer_to("Quel anticoagulant prend Mme Rouxel ?")
    expect(first.locator(".prose strong")).to_have_text("Eliquis 5 mg")
    expect(first.locator(".prose li")).to_have_count(2)
    second = user.answer_to("Et pourquoi ?")
    assert "Eliquis 5 mg**" in llm.requests[1]["messages"][-2]["content"]
    assert "Rouxel" not in llm.received
    user.look("chat")
    for turn, request in zip((first, second), llm.requests, strict=True):
        sent = [message["content"] for message in request["messages"]]
        assert turn.locator(".received .text").all_text_contents() == sent

    first.get_by_role("button", name="Source 1").click()
    expect(user.dialog.locator("mark.closest", has_text="Eliquis")).to_be_in_viewport()
    assert user.dialog.locator(".reader").evaluate("(text) => text.scrollTop > text.clientHeight")
    user.look("citation")
    user.press("Fermer")
    expect(user.dialog).to_have_count(0)
    llm.replies = ["Oui [1]."]
    user.answer_to("Vraiment ?").get_by_role("button", name="Source 1").click()
    expect(user.dialog.locator("mark").first).to_be_visible()
    expect(user.dialog.locator("mark.closest")).to_have_count(0)


def test_an_answers_markdown_can_load_nothing_and_run_nothing(user, server, llm):
    llm.replies = [f"{MARKUP}\n\n![a](x.png) [b](javascript:alert(1))\n\n> 5 mg, soit 2*500*3"]
    user.sign_in(server.key, "Questions")
    answer = user.answer_to("Que prend Mme Odile Vasseur ?")
    expect(answer).to_contain_text(f"Dossier {ODILE['id']}")
    expect(answer.locator(".prose")).to_contain_text("<b>gras</b>")
    expect(answer.locator(".prose")).to_contain_text("> 5 mg, soit 2*500*3")
    expect(answer.locator(".prose :is(img, script, a, b, em)")).to_have_count(0)


def test_an_answer_streams_and_stops_and_what_is_typed_meanwhile_is_kept(user, server, llm):
    go_on = threading.Event()

    def slowly(handler):
        handler.answer(200, b"", {"Content-Type": "text/event-stream"})
        handler.event({"content": "Le traitement est stable. " * 30})
        go_on.wait(60)
        go_on.clear()
        handler.event({"content": "Fin."}, "stop")
        handler.wfile.write(b"data: [DONE]\n\n")

    llm.replies = [slowly]
    user.sign_in(server.key, "Questions")
    user.open(ODILE)
    expect(turn := user.ask("Quel traitement ?")).to_contain_text("Le traitement est stable.")
    user.type("Votre question", "Et ensuite")
    go_on.set()
    expect(turn).to_have_attribute("aria-busy", "false")
    expect(user.field("Votre question")).to_have_value("Et ensuite")

    expect(turn := user.ask("Depuis quand ?")).to_contain_text("Le traitement est stable.")
    user.press("Arrêter")
    expect(turn).to_contain_text("Vous avez arrêté cette réponse")
    go_on.set()
    expect(turn.locator(".prose")).not_to_contain_text("Fin.")


def test_changing_patient_starts_afresh_reason_included(user, server, llm):
    llm.replies = ["C'est [PERSONNE_001]."]
    user.sign_in(server.key, "Questions")
    user.open(ODILE)
    user.press("Voir les valeurs réelles")
    user.give_reason("Afficher", "consultation")
    turn = user.answer_to("Qui a une fibrillation ?")
    expect(turn.locator(".prose")).to_contain_text("Vasseur")
    expect(turn.locator(".received")).not_to_contain_text("Vasseur")
    user.press("Revenir aux alias")
    expect(turn).not_to_contain_text("Vasseur", use_inner_text=True)
    user.press("Voir les valeurs réelles")
    user.give_reason("Afficher", "consultation")
    expect(turn.locator(".prose")).to_be_visible()
    user.type("Votre question", "Un brouillon")
    user.press("Changer de patient")
    user.press("Abandonner")
    user.open(KARIM)
    expect(user.page.locator("article")).to_have_count(0)
    expect(user.field("Votre question")).to_be_empty()
    expect(user.answer_to("Qui a un diabète ?").locator(".prose")).to_have_text("C'est [PERSONNE_001].")
    assert "fibrillation" not in json.dumps(llm.requests[-1])


def test_a_failure_after_three_turns_is_in_view_with_what_the_model_received(user, server, llm):
    llm.replies = [*["Rien.\n\n" * 8] * 3, 400]
    user.sign_in(server.key, "Questions")
    user.open(ODILE)
    for _ in range(4):
        turn = user.answer_to("Quel traitement ?")
    expect(user.alert).to_be_in_viewport(ratio=1)
    alert, composer = user.alert.bounding_box(), user.page.locator(".composer").bounding_box()
    assert alert["y"] + alert["height"] <= composer["y"] and user.page.evaluate("scrollY") > 0
    sent = [message["content"] for message in llm.requests[-1]["messages"]]
    assert turn.locator(".received .text").all_text_contents() == sent


def test_without_a_model_the_passages_are_shown_and_not_passed_off_as_an_answer(user, server, monkeypatch):
    monkeypatch.setitem(server.app.state._state, "llm", None)
    user.sign_in(server.new_key("search"))
    user.type("Identifiant du patient", ODILE["id"])
    user.press("Choisir")
    turn = user.answer_to("Quel anticoagulant ?")
    expect(turn).to_contain_text(re.compile("pas une réponse.*Eliquis.*Rien n’a été envoyé", re.DOTALL))
    expect(turn).not_to_contain_text("LLM")
    user.look("no-model")


def test_a_blocked_answer_is_not_blamed_on_the_question(user, server, llm, monkeypatch):
    guard = server.context.policy.guard
    monkeypatch.setitem(guard.__dict__, "output", "block")
    llm.replies = [f"Son NIR est {NIR}."]
    user.sign_in(server.key, "Questions")
    user.open(ODILE)
    turn = user.answer_to("Quel traitement ?")
    expect(user.alert).to_contain_text("La réponse du modèle a été bloquée")
    expect(turn).not_to_contain_text("Son NIR")
    user.look("blocked")


# Try


def test_a_text_is_tried_by_keyboard_alone_and_each_highlight_is_explained(user, server):
    user.sign_in(server.key, "Essai")
    page = user.page
    page.keyboard.press("Tab")
    page.keyboard.insert_text(text := f"🙂🩺 Mme Odile Vasseur tousse. {MARKUP}")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".original")).to_have_text(text)
    assert page.locator(".original mark").first.text_content() == "Odile Vasseur"
    expect(page.locator(".result")).to_contain_text("🙂🩺 Mme [PERSONNE_001] tousse. <img")
    expect(page.locator(".text :is(img, script, b)")).to_have_count(0)
    expect(page.get_by_role("row", name="Odile Vasseur")).to_contain_text(re.compile("direct.*un alias"))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    user.press("Copier")
    user.sees("Copié.")
    result = page.locator(".result").text_content()
    assert page.evaluate("navigator.clipboard.readText()") == result == user.download("Télécharger le texte")


def test_a_file_is_tried_under_another_policy(user, server):
    user.sign_in(server.key, "Essai")
    user.drop({"lettre.txt": "Mme Odile Vasseur tousse."})
    expect(user.page.locator(".result")).to_have_text("Mme [PERSONNE_001] tousse.")
    user.field("Politique").select_option("mask")
    expect(user.page.get_by_role("row", name="Odile Vasseur")).to_contain_text("Masqué, sans retour")


def test_notes_on_a_files_attachments_are_in_the_users_language(user, server):
    canvas = Canvas(pdf := io.BytesIO())
    canvas.drawString(60, 780, "Bilan normal.")
    canvas.showPage()
    canvas.showPage()
    canvas.save()
    mail = EmailMessage()
    mail["From"] = "y.kerbrat@example.org"
    mail.set_content("Voici le bilan.")
    for name, content in (("a.bin", b"\0\1\2zz"), ("bilan.pdf", pdf.getvalue())):
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    user.sign_in(server.key, "Essai")
    sent = {"name": "suivi.eml", "mimeType": "message/rfc822", "buffer": bytes(mail)}
    user.page.locator("input[type=file]").set_input_files(sent)
    notes = user.page.locator("details small")
    expect(notes).to_have_text(
        [re.compile(r"n° 1 : non lu\. Ce "), re.compile("n° 2 : La page 2 est blanche")]
    )
    expect(user.page.get_by_role("row", name="kerbrat")).to_contain_text("un champ du fichier")
    user.press("English")
    expect(notes.last).to_have_text("Attachment or object 2: Page 2 is blank.")


def test_the_example_warns_before_replacing_a_text_and_a_change_of_language_loses_nothing(user, server):
    user.sign_in(server.key, "Essai")
    user.type("Texte", "Mon texte")
    user.press("Essayer un exemple")
    user.press("Annuler")
    expect(user.field("Texte")).to_have_value("Mon texte")
    user.press("Essayer un exemple")
    user.press("Remplacer")
    expect(user.page.locator(".result")).to_contain_text("maladie de Parkinson")
    user.look("try")
    user.go("Questions")
    user.press("English")
    user.go("Try")
    user.sees("Replaced by an alias")
    expect(user.page.locator("html")).to_have_attribute("lang", "en")


# Review


def test_a_reviewer_hides_a_whole_word_in_any_case_and_is_warned_of_one_not_added(user, server):
    subject, other = new_subject(), new_subject()
    text = f"🩺 Elle mange bien, vue avec ange puis ANGE.\nLot 8123456789, NIR {NIR}.\n{MARKUP}"
    server.hold(subject, text)
    server.hold(other, f"NIR {NIR}")
    user.sign_in(server.key, "Relecture")
    user.page.get_by_role("button", name=subject["id"]).click()
    document = user.page.locator(".document").filter(visible=True)
    expect(document).to_contain_text(MARKUP)
    user.field("8123456789").select_option("clear")
    expect(document.locator("mark.kept")).to_have_text("8123456789")
    user.select(document, "bien")
    expect(user.field("Autre mot")).to_have_value("bien")
    user.press("Valider et indexer")
    expect(user.alert).to_contain_text("pas encore masqué")
    user.type("Autre mot", "ange")
    user.press("Ajouter")
    expect(document.locator("mark.hidden")).to_contain_text(["ange", "ANGE", NIR])

    user.page.get_by_role("button", name=other["id"]).click()
    user.press("Détruire")
    user.press("Détruire définitivement")
    user.sees("a été détruit")
    user.page.get_by_role("button", name=subject["id"]).click()
    expect(user.field("8123456789")).to_have_value("clear")
    user.look("review")
    user.press("Valider et indexer")
    user.sees("puis indexé")
    expected = (
        r"mange bien, vue avec \[PERSONNE_\d+\] puis \[PERSONNE_\d+\]\.\nLot 8123456789, NIR \[NIR_001\]"
    )
    assert re.search(expected, indexed(server, subject))


def test_a_whole_file_goes_to_a_candidate_and_a_finding_of_the_detector_stays_in_clear(user, server):
    filed, named = new_subject("Paul", "Rivoal"), new_subject("Gaël", "Morvan") | {"birth_date": "1971-02-08"}
    server.ingest(named, "Toux.")
    canvas = Canvas(pdf := io.BytesIO())
    for line in ("Il a consulté à Quimper pour une toux.", "Il reverra le Dr Kerbrat pour son asthme."):
        canvas.drawString(60, 780, "Patient : M. Gaël MORVAN, né le 08/02/1971")
        canvas.drawString(60, 740, line)
        canvas.showPage()
    canvas.save()
    assert upload(server, filed, {"sortie.pdf": pdf.getvalue()})["counts"]["quarantined"] == 1
    user.sign_in(server.key, "Relecture")
    user.page.get_by_role("button", name="sortie.pdf").click()
    user.page.get_by_text("repérés par le détecteur").click()
    user.field("Quimper").select_option("clear")
    expect(user.page.locator(".document mark.kept")).to_have_text("Quimper")
    user.type("Autre mot", "toux")
    user.press("Ajouter")
    expect(user.page.locator(".chips")).to_contain_text("toux")
    user.field("Partie affichée").select_option(label="Page 2")
    expect(user.page.locator(".document")).to_contain_text("asthme")
    user.press("Valider et indexer")
    expect(user.alert).to_contain_text("Choisissez d’abord le patient")
    user.page.get_by_role("radio", name=named["id"]).check()
    user.look("review-file")
    user.press("Valider et indexer")
    user.sees("2 documents ont été vérifiés")
    text = indexed(server, named)
    assert "Quimper" in text and "asthme" in text and not re.search("Kerbrat|toux", text)


# Rights


def test_an_erasure_follows_its_latest_preview_and_its_receipt_stays(user, server):
    subject, relative = new_subject("Solène", "Ozanne"), new_subject("Yves", "Quéré")
    server.ingest(subject, "Mme Ozanne tousse.", "Fièvre.")
    server.ingest(relative, "Sa voisine, Mme Solène Ozanne, l'accompagne.")
    user.sign_in(server.key, "Droits")
    user.open(subject)
    user.press("Préparer l’effacement")

    def count(name):
        return user.page.locator(".figures div", has_text=name).locator("dd")

    expect(count("Documents indexés")).to_have_text("2")
    expect(count(re.compile("^Correspondances qui y resteront"))).to_have_text("1")
    user.field("Retirer aussi").check()
    expect(count("qui y seront retirées")).to_have_text("1")
    user.type("Motif de l’effacement", "art. 17 <b>RGPD</b>")
    user.type("Ressaisissez", "un autre")
    user.press("Effacer définitivement")
    expect(user.alert).to_contain_text("Rien n’a été effacé")
    user.look("rights")
    server.ingest(subject, "Un document arrivé depuis.")
    user.type("Ressaisissez", subject["id"])
    user.press("Effacer définitivement")
    expect(user.alert).to_contain_text("ont changé depuis l’aperçu")
    expect(count("Documents indexés")).to_have_text("3")
    user.press("Effacer définitivement")
    expect(user.banner).to_have_count(0)
    assert server.api("search", question="toux", subject=subject["id"]).status_code == 410

    user.open(ODILE)
    user.look("receipts")
    receipt = Receipt.from_json(user.download("Fichier signé"))
    receipt.verify(server.context.store.public_key, subject=subject["id"], salt=user.download("Sel").strip())
    user.press("Voir l’attestation")
    expect(user.page.frame_locator("iframe").locator("body")).to_contain_text("art. 17 <b>RGPD</b>")
    user.look("receipt")
    user.page.evaluate("() => { frames[0].addEventListener('beforeprint', () => { window.printed = true }) }")
    user.press("Imprimer")
    until(lambda: user.page.evaluate("window.printed"))

    user.page.reload()
    expect(user.page.locator("tbody tr").first).to_contain_text("art. 17 <b>RGPD</b>")
    user.type("Attestations d’une personne", subject["id"])
    user.press("Retrouver")
    again = Receipt.from_json(user.download("Fichier signé"))
    again.verify(server.context.store.public_key, subject=subject["id"], salt=user.download("Sel").strip())


@pytest.mark.parametrize(
    ("dose", "action"), [(5, "Effacer définitivement"), (10, "Retirer définitivement"), (20, "Déplacer")]
)
def test_nothing_is_erased_until_the_notices_to_recipients_are_saved(user, server, dose, action):
    text = f"Asthme sévère, sous {dose} mg de prednisone."  # The same file for two patients is held.
    upload(server, subject := new_subject("Inès", "Cadiou"), {"lettre.txt": text})
    server.context.log("copy", server.context.store.record(subject["id"]), recipient="Labo", copy="c-41")
    user.sign_in(server.key)
    user.open(subject)
    if action == "Effacer définitivement":
        user.go("Droits")
        user.press("Préparer l’effacement")
        user.type("Ressaisissez", subject["id"])
    elif action == "Déplacer":
        server.ingest(other := new_subject(), "Toux.")
        user.press("Déplacer")
        user.choose(other)
    else:
        user.press("Retirer")
    user.sees("Des destinataires ont reçu")
    user.type("Motif", "art. 17")
    user.press(action)
    expect(user.alert).to_contain_text("Téléchargez d’abord l’avis")
    assert indexed(server, subject) == text
    notice = user.download("Avis pour Labo")
    assert "c-41" in notice and "Cadiou" not in notice
    user.look(f"notices-{action[0]}")
    user.press(action)
    user.sees(re.compile("Vos derniers effacements|a été effacé|a été déplacé"))
    assert "Asthme" not in server.api("search", question="asthme", subject=subject["id"]).text


def test_an_erasure_warns_of_a_held_document_that_may_be_someone_elses(user, server):
    server.ingest(subject := new_subject("Alix", "Jaouen"), "Toux.")
    upload(server, subject, {"autre.txt": "Patient : M. Marcel PICHON, né le 01/01/1950\n\nGoutte."})
    user.sign_in(server.key, "Droits")
    user.open(subject)
    user.press("Préparer l’effacement")
    user.sees("1 document en attente, qui est peut-être à un autre patient")


def test_an_access_request_is_a_readable_document(user, server):
    user.sign_in(server.key, "Droits")
    user.open(ODILE)
    user.press("Télécharger le document")
    expect(user.alert).to_contain_text("Remplissez")
    user.type("Référence de la demande", "art. 15")
    user.type("Ses adresses", "12, rue des Tilleuls\n\n06 39 98 12 40")
    with user.page.expect_request("**/export/page") as asked:
        page = user.download("Télécharger le document")
    assert asked.value.post_data_json["own"] == ["12, rue des Tilleuls", "06 39 98 12 40"]
    assert 'lang="fr"' in page and "revue le 14/03/2024, prend Eliquis" in page


def test_a_legal_hold_disables_erasure_until_it_is_released(user, server):
    server.ingest(subject := new_subject(), "Toux.")
    user.sign_in(server.key, "Droits")
    user.open(subject)
    user.press("Poser un gel")
    user.give_reason("Poser un gel", "litige en cours")
    expect(user.banner).to_contain_text("Gel juridique")
    expect(user.button("Préparer l’effacement")).to_have_accessible_description(re.compile("gel juridique"))
    user.press("Lever le gel")
    user.give_reason("Lever le gel", "litige clos")
    expect(user.button("Préparer l’effacement")).to_be_enabled()


# Audit and evidence


def test_the_log_is_filtered_and_exported_and_shows_its_integrity(user, server, monkeypatch):
    server.ingest(subject := new_subject(), "Toux.", "Fièvre.")
    server.api("search", question="toux", subject=subject["id"])
    user.sign_in(server.key, "Journal")
    user.sees("La chaîne est intacte")
    rows = user.page.locator("tbody tr")
    expect(rows.first).to_be_visible()
    user.look("audit")
    user.type("Identifiant du patient", subject["id"])
    user.field("Action").select_option(label="Document indexé")
    user.type("Opérateur", rows.first.locator("td > div").nth(2).text_content())
    user.type("Au", f"{date.today() + timedelta(1):%d/%m/%Y}")
    exported = list(csv.DictReader(io.StringIO(user.download("Exporter en CSV"))))
    assert [each["action"] for each in exported] == ["ingest", "ingest"]
    expect(rows).to_have_count(2)
    user.type("Du", f"{date.today() + timedelta(1):%d/%m/%Y}")
    user.press("Filtrer")
    user.sees("Aucune entrée ne correspond")

    def broken(_):
        raise IntegrityError("The audit log is broken at entry 2.")

    monkeypatch.setattr(services, "verify_audit", broken)
    user.page.reload()
    user.sees("La chaîne est rompue")


def test_an_assessment_is_run_and_the_dossier_saved(user, server, monkeypatch):
    monkeypatch.setitem(server.context.policy.recipients, "étude", Recipient(allow_pseudonymised=True))
    user.sign_in(server.key, "Preuves")
    user.field("Destinataire").select_option("étude")
    user.press("Lancer l’évaluation")
    expect(linkage := user.page.get_by_role("row", name="Corrélation")).to_contain_text(
        "Aucune table externe"
    )
    table = {"name": "registre.csv", "mimeType": "text/csv", "buffer": b"sexe;age\nF;72\nM;48\n"}
    user.page.get_by_label("Table que le destinataire").set_input_files(table)
    with user.page.expect_response(lambda reply: reply.request.method == "POST" and "assess" in reply.url):
        user.press("Lancer l’évaluation")
    expect(linkage).not_to_contain_text("Aucune table externe")
    verdict = server.get("/api/v1/assessments").json()["assessments"][0]["verdict"]
    shown = user.page.locator(".card", has_text="Dernière évaluation").locator(".badge").first
    expect(shown).to_have_text({"fail": "Échec", "inconclusive": "Non concluant"}[verdict])
    user.sees("Export bloqué")
    expect(user.button("Donner l’accord")).to_have_count(0)
    user.press("Établir le dossier")
    page, signed = user.download("Dossier à lire"), user.download("Fichier signé")
    assert hashlib.sha256(page.encode()).hexdigest() in signed
    user.look("evidence")

    # As if the page were out of date, and still showed an assessment that had passed.
    listed = server.get("/api/v1/assessments").json()
    listed["recipients"][0]["obstacles"] = ["not_signed"]
    user.page.route("**/assessments", lambda route: route.fulfill(json=listed))
    user.page.reload()
    user.press("Donner l’accord")
    for label in ("Signataire", "Finalité", "Moyens"):
        user.type(label, "DPO")
    user.press("Signer")
    expect(user.alert).to_contain_text("ne permet pas d’accord")


def test_a_dpo_generalises_a_failed_export_and_signs_it_off(browser, tmp_path):
    (policy := tmp_path / "site.yaml").write_text(
        "extends: hds\nrecipients: {labo: {allow_pseudonymised: true}}"
    )
    with (
        serving(tmp_path / "data", policy=str(policy)) as site,
        browser.new_context(locale="fr-FR", viewport=DESKTOP, reduced_motion="reduce") as context,
    ):
        for age in (71, 72):
            site.ingest(f"p-{age}", f"Patiente de {age} ans, bilan normal.")
        user = User(context.new_page())
        user.page.goto(site.url)
        user.sign_in(site.key, "Preuves")
        user.field("Destinataire").select_option("labo")
        user.type("Taille minimale", "2")
        table = {"name": "registre.csv", "mimeType": "text/csv", "buffer": b"age;sexe\n71;F\n72;F\n"}
        user.page.get_by_label("Table que le destinataire").set_input_files(table)
        user.field("Chercher une généralisation").check()
        user.press("Lancer l’évaluation")
        user.press("Donner l’accord")
        for label, text in (("Signataire", "Camille Roussel"), ("Finalité", "étude"), ("Moyens", "registre")):
            user.type(label, text)
        user.look("sign-off")
        user.press("Signer")
        user.sees("Export permis")
        assert site.get("/api/v1/assessments").json()["recipients"][0]["obstacles"] == []


def test_the_api_reference_lists_every_operation(user, server):
    user.page.goto(f"{server.url}/docs")
    paths = server.get("/openapi.json").json()["paths"]
    expect(user.page.locator("details")).to_have_count(sum(map(len, paths.values())))
