"""The readable answer to an access request."""

import html
import re

import pytest
from langchain_core.documents import Document

from paravent import Gateway
from paravent.audit import access_wording
from paravent.cause import Cause
from paravent.connectors.document import SourceDocument
from paravent.errors import InputError, PermissionDeniedError
from paravent.services import export_html
from tests.services.family import DPO, MOTHER, admit_family

LETTER = """Mme Odile VASSEUR, née le 02/04/1981, IPP 7730512648
Domiciliée 12 rue des Lilas, 13200 Arles. Tél. : 06 39 98 20 31

Vue le 14/03/2024 par le Dr Paul Morin. Mme Vasseur prend Eliquis 5 mg <2 fois par jour>.
Son fils Léo Vasseur, né le 17/09/2015, vit chez M. Yann Le Goffic, 4 avenue Foch, 29200 Brest.
Personne à prévenir pour Mme Odile Vasseur : sa voisine, 06 39 98 77 65, annick.k@example.org.
La rappeler au 06.39.98.20.31."""
HERS = ["Odile VASSEUR", "02/04/1981", "12 rue des Lilas", "13200 Arles", "06 39 98 20 31", "06.39.98.20.31"]
OTHERS = ["Morin", "Léo", "17/09/2015", "Goffic", "Foch", "29200", "Brest", "77 65", "annick"]


def read(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page))


@pytest.fixture
def family(gateway):
    gateway.ingest(
        [Document(LETTER, metadata={"source": "lettre Paul Morin.txt", "tags": ["a", None]})], MOTHER
    )
    return admit_family(gateway)


@pytest.mark.parametrize("language", ["fr", "en"])
def test_it_has_her_own_data_and_who_read_it_and_withholds_other_people(family, language):
    family.reidentify("[PERSONNE_001]", MOTHER, "appel de M. Le Goffic")
    page = family.export_html(MOTHER, "art. 15", language=language)
    text = read(page)
    assert [
        value for value in (*HERS, "14/03/2024", "Eliquis 5 mg <2 fois par jour>") if value not in text
    ] == []
    assert [value for value in (*OTHERS, "otite") if value in text] == []
    assert f'<html lang="{language}">' in page and "<2 fois" not in page
    for key in (
        "purposes",
        "categories.text",
        "recipients.none",
        "retention.none",
        "rights.text",
        "source.text",
        "automated.text",
        "blank",
    ):
        assert access_wording.say(language, key) in text
    assert f"dpo{access_wording.say(language, 'use.clear')}appel de M. […]" in text


@pytest.mark.parametrize(
    ("text", "is_hers"),
    [
        ("Dr Paul Morin\nTéléphone de la patiente : 06 39 98 44 55", True),
        ("Toux. La patiente est joignable au 06 39 98 44 55.", True),
        ("Compte rendu de Mme Odile Vasseur, tél. 06 39 98 44 55", True),
        ("Odile Vasseur\nTéléphone personnel : 06 39 98 44 55", True),
        ("Personne à prévenir pour Mme Odile Vasseur : 06 39 98 44 55", False),
        ("Annick Kervella, tutrice d’Odile Vasseur, tél. 06 39 98 44 55", False),
        ("Téléphone du fils de la patiente : 06 39 98 44 55", False),
        ("Odile Vasseur\nMédecin : Dr Paul Morin\nTéléphone : 06 39 98 44 55", False),
    ],
)
def test_a_number_is_shown_if_the_text_or_the_operator_says_that_it_is_hers(gateway, text, is_hers):
    assert gateway.ingest([Document(text)], MOTHER).indexed == 1
    context = gateway.as_caller(DPO)._context
    assert ("44 55" in read(export_html(context, MOTHER, "art. 15"))) == is_hers
    assert "44 55" in read(export_html(context, MOTHER, "art. 15", own=["+33 6 39 98 44 55"]))


def test_her_declared_address_is_shown_and_the_number_of_her_insurer_is_not(gateway):
    text = "Odile Vasseur, NIR 1 79 03 13 004 012 %02d.\nDr Paul Morin\n12 rue des Lilas, 13200 Arles"
    gateway.ingest([Document(text % (97 - 1790313004012 % 97))], MOTHER)
    context = gateway.as_caller(DPO)._context
    page = read(export_html(context, MOTHER, "art. 15", own=["12, rue des Lilas 13200 ARLES"]))
    assert "12 rue des Lilas, 13200 Arles" in page and "004 012" not in page


def test_a_reason_does_not_name_another_patient(family):
    family.reidentify("[PERSONNE_001]", MOTHER, "confondue avec Mme Josiane Perrot, 5512349876")
    family.reidentify("[PERSONNE_001]", MOTHER, f"appel de Mme Vasseur, {MOTHER.id}")
    text = read(family.export_html(MOTHER, "art. 15"))
    assert [value for value in ("Josiane", "Perrot", "5512349876") if value in text] == []
    assert "confondue avec" in text and MOTHER.id in text.partition("appel de Mme")[2]


def test_other_people_and_unchecked_documents_are_shown_only_on_request(family):
    family.ingest(
        [SourceDocument(page_content="Fracture.", needs_review=Cause("unreadable", "Poor."))], MOTHER
    )
    screened, whole = (
        read(family.export_html(MOTHER, "art. 15", show_others=shown)) for shown in (False, True)
    )
    assert "Fracture" not in screened and "en attente de vérification : 1" in screened
    assert LETTER in whole and "Fracture" in whole and "lettre Paul Morin.txt" in whole


def test_it_names_the_recipients_and_says_what_is_no_longer_kept(tmp_path, policy_with, monkeypatch):
    monkeypatch.setenv("PARAVENT_CONTROLLER", "CH Arles")
    policy = policy_with("reversible: false\nretention: {records_days: 7300}")
    with Gateway.open(tmp_path / "data", policy, caller=DPO) as gateway:
        gateway.ingest([Document(LETTER)], MOTHER)
        gateway._context.log("copy", gateway._context.store.record(MOTHER.id), recipient="Cabinet Roy")
        text = read(gateway.export_html(MOTHER, "art. 15"))
    assert all(
        part in text
        for part in ("CH Arles", "7300 jours", "Cabinet Roy", "[PERSONNE_001]", "ne conservons pas")
    )


def test_it_takes_the_permission_a_reason_and_a_known_language(gateway, family):
    with pytest.raises(PermissionDeniedError):
        gateway.export_html(MOTHER, "art. 15")
    for reason, language in ((" ", "fr"), ("art. 15", "de")):
        with pytest.raises(InputError):
            family.export_html(MOTHER, reason, language=language)
