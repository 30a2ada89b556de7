"""A record's life, as the console drives it."""

import sys

from langchain_core.documents import Document

from paravent import Gateway
from paravent.services import refresh
from tests.server.serving import new_subject, serving

LETTER = "Compte rendu de consultation du 14/03/2024.\nMme GARNIER Lucie voit le Dr Paul Morin. Elle tousse."


def upload(server, subject, name, text):
    documents = [{"text": text, "metadata": {"source": name}}]
    server.api("documents", subject=subject, documents=documents).raise_for_status()


def shown(server, subject, **more):
    return server.api("subjects/show", subject=subject["id"], **more).raise_for_status().json()


def test_real_days_names_and_text_need_reidentify_and_a_reason(server):
    lucie = new_subject()
    upload(server, lucie, "Garnier.txt", LETTER)
    upload(server, lucie, "avant.txt", "Consultation du 02/01/2023. Fièvre.")
    older, newer = shown(server, lucie)["documents"]
    assert (older["rank"], newer["rank"], newer["day"]) == (0, 1, None)
    assert newer["type"] and "Garnier" not in newer["source"] and "14/03" not in newer["label"]
    real = shown(server, lucie, reidentify=True, reason="soins")["documents"][1]
    assert (real["day"], real["source"]) == ("2024-03-14", "Garnier.txt")

    asked = {"subject": lucie["id"], "document": newer["id"]}
    text = server.api("subjects/document", **asked).json()["text"]
    assert "GARNIER" not in text
    spans = [[text.index("voit"), text.index(" tousse")], [text.index("voit") - 3, text.index("voit")]]
    written = server.api("subjects/document", **asked, spans=spans, reidentify=True, reason="soins").json()
    assert written["text"] == LETTER
    assert [LETTER[a:b] for a, b in written["spans"]] == ["voit le Dr Paul Morin. Elle", "GARNIER Lucie "]
    assert server.api("subjects/document", **asked, spans=[[0, 9999]]).status_code == 400

    reader = server.new_key("find", "search")
    for path, body in {"subjects/show": {"subject": lucie["id"]}, "subjects/document": asked}.items():
        assert server.api(path, reader, **body, reidentify=True, reason="soins").status_code == 403
        assert server.api(path, **body, reidentify=True).status_code == 400


def test_correct_restrict_move_units_and_emergency(server):
    lucie, marc = new_subject(), new_subject("Marc", "Ozanne")
    upload(server, lucie, "a.txt", "Entorse de la cheville.")
    upload(server, marc, "b.txt", "Migraine.")
    her = {"subject": lucie["id"], "reason": "erreur"}
    corrected = server.api("subjects/correct", **her, birth_date="1980-02-01", add=["77^^^LABO"]).json()
    assert (corrected["birth_date"], corrected["identifiers"]) == ("1980-02-01", ["77^^^LABO"])
    assert server.api("subjects/units", **her, add=["cardio"]).json()["units"] == ["CARDIO"]

    assert server.api("subjects/restrict", **her).status_code == 204
    [document] = shown(server, lucie)["documents"]
    refused = server.api("subjects/document", subject=lucie["id"], document=document["id"])
    assert refused.json()["error"]["cause"] == "subject_restricted"
    assert server.api("subjects/restrict", **her, lift=True).status_code == 204

    assert server.api("subjects/move", **her, document=document["id"], to=marc["id"]).json()["indexed"] == 1
    assert [len(shown(server, one)["documents"]) for one in (lucie, marc)] == [0, 2]

    stranger = server.new_key("search", "emergency", subjects=[lucie["id"]])
    assert server.api("search", stranger, subject=marc["id"], question="cheville").status_code == 403
    assert server.api("subjects/emergency", stranger, subject=marc["id"], reason="chute").json()["until"]
    assert server.api("search", stranger, subject=marc["id"], question="cheville").json()["passages"]


def test_a_refresh_goes_through_the_store_in_steps(tmp_path, policy_with, monkeypatch):
    with Gateway.open(tmp_path / "data", policy_with("mask: '[X]'")) as gateway:
        for subject in ("P1", "P2"):
            gateway.ingest([Document("Toux.")], subject)
    monkeypatch.setattr(sys.modules[refresh.__module__], "_STEP_REWRITTEN", 1)
    with serving(tmp_path / "data") as server:
        after, counts = "", []
        while after is not None:
            reply = server.api("refresh", after=after).raise_for_status().json()
            after, counts = reply["next"], [*counts, reply["counts"]["refreshed"]]
        assert counts == [1, 1, 0]
        assert server.api("refresh").json()["counts"]["current"] == 2
