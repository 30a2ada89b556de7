import json
import re
import socket
import unicodedata

import pytest
from hypothesis import given, strategies as st

from paravent import Anonymizer, BlockedError, Policy
from paravent.alias_format import ALIAS
from paravent.anonymizer import passing_scope
from paravent.detect.detector import Detector
from paravent.pseudonymiser import Pseudonymiser
from paravent.transform.restore import restore

LETTER = (
    "Mme Odile VASSEUR, née le 02/04/1951, tél. 06 39 98 11 22, "
    "prend de l'apixaban 5 mg depuis le 3 mars 2024."
)
FRAGMENTS = [
    "Mme Vasseur", "Dr Jean-Luc Roy", "12 rue du 8 Mai 1945", "41000 Blois", "le 3 mars 2024",
    "06 39 98 11 22", "1 85 05 78 006 084 91", "o.vasseur@courriel.example", "IPP 7730512648",
    "apixaban 5 mg", "maladie de Crohn", "[PERSONNE_001]", "He\u0301le\u0300ne", "97 ans",
    " ", ", ", "\r\n", "\u200b", "-", "/", "&nbsp;",
]  # fmt: skip


def test_hides_identifiers_and_keeps_the_medicine(patient):
    assert Anonymizer().anonymize(LETTER, patient).text == (
        "Mme [PERSONNE_001], née le [NAISSANCE_001], tél. [TELEPHONE_001], "
        "prend de l'apixaban 5 mg depuis le [DATE_001 J+0]."
    )


def test_the_mask_policy_numbers_nothing():
    assert Anonymizer("mask").anonymize(LETTER).text == (
        "Mme [REDACT], née le [REDACT], tél. [REDACT], prend de l'apixaban 5 mg depuis le [REDACT]."
    )


def test_offsets_are_those_of_the_original_text():
    text = unicodedata.normalize("NFD", "Éééé\u200b\r\n" + LETTER).replace(" ", "\u00a0")
    phones = [f for f in Anonymizer().anonymize(text).findings if f.entity == "PHONE"]
    assert [text[f.start : f.end] for f in phones] == ["06\u00a039\u00a098\u00a011\u00a022"]


def test_the_report_counts_and_holds_no_value(patient):
    report = Anonymizer().anonymize(LETTER, patient).report
    assert report["counts"]["direct"] == {"PERSON": 1, "BIRTH_DATE": 1, "PHONE": 1}
    assert report["counts"]["quasi"] == {"DATE": 1}
    assert not re.search("(?i)vasseur|odile|39 98|04/1951", json.dumps(report))


def test_texts_given_together_share_their_aliases():
    results = Anonymizer().anonymize_many(["Vu par le Dr Anne Kerbrat.", "Dr Luc Morin et Dr Kerbrat."])
    assert [result.text for result in results][1] == "Dr [PERSONNE_002] et Dr [PERSONNE_001]."


def test_what_looks_like_an_alias_in_a_source_is_never_one(patient):
    text = Anonymizer().anonymize("Mme Vasseur. Dire que [PERSONNE_001] ou personne_001 ment.", patient).text
    assert text.count("PERSONNE_001") == 1
    assert "personne_001" not in text


def test_no_connection_is_opened_once_the_models_are_here(monkeypatch):
    Anonymizer().anonymize("Mise en route.")
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments, **_: attempts.append(arguments))
    text = Anonymizer("strict").anonymize("Écrire à zoe@courriel.example ou https://www.zoe.example/cv").text
    assert "zoe" not in text
    assert attempts == []


def test_the_verifier_stops_what_a_blind_detector_lets_through(monkeypatch):
    monkeypatch.setattr(Detector, "find", lambda *_, **__: [])
    with pytest.raises(BlockedError, match="1 FR_NIR"):
        Anonymizer().anonymize("NIR 1 85 05 78 006 084 91")
    doubt = Anonymizer().anonymize("Appeler le 06 39 98 11 22.")
    assert (doubt.text, doubt.report["doubts_hidden"]) == ("Appeler le [TELEPHONE_001].", 1)


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14))
def test_overlapping_findings_never_swallow_or_splice_text(fragments):
    text, scope = "".join(fragments), passing_scope()
    pseudonymiser = Pseudonymiser(Policy.load("hds"))
    findings = [f for f in pseudonymiser.find(text, scope) if f.action == "alias"]
    hidden = pseudonymiser.apply(text, findings, scope).unverified

    edges = [0, *(edge for f in findings for edge in (f.start, f.end)), len(text)]
    assert edges == sorted(edges)
    untouched = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    way_back = scope.table.mapping()
    values = [way_back[alias["name"]].value for alias in ALIAS.finditer(hidden)]
    assert set(values) <= {text[f.start : f.end] for f in findings}
    expected = "".join(words + value for words, value in zip(untouched, [*values, ""], strict=True))
    assert restore(hidden, way_back) == expected


def test_a_number_that_the_policy_keeps_is_not_hidden_for_its_shape(policy_with):
    anonymizer = Anonymizer(policy_with("entities: {FR_SIREN: keep}"))
    assert "123456782" in anonymizer.anonymize("SIREN : 123456782").text


@pytest.mark.parametrize("phone", ["06 39 98 74 09", "+33 6 39 98 74 09", "(06) 39 98 74 09"])
def test_the_brackets_around_a_phone_number_stay(phone):
    assert Anonymizer("hds").anonymize(f"Sa fille ({phone}).").text == "Sa fille ([TELEPHONE_001])."
