"""The rules and the shipped tagger together."""

from types import SimpleNamespace

import pytest

from paravent import Anonymizer
from paravent.detect.guesses import upheld
from paravent.detect.models import rule_analyser
from paravent.detect.page import Page

SURE_OF_PLAIN_TEXT = SimpleNamespace(suspicion=lambda start, end: 0.0)


def left(text, opinion):
    page = Page(text)
    return {text[span.start : span.end] for span in upheld(rule_analyser().spans(page), page, opinion)}


def test_the_tagger_overrules_a_guess_and_never_a_title_a_label_or_a_shape():
    text = "Dr Rouault, IPP 8004512, 06 39 98 12 45, 1 85 05 78 006 084 36. Il roule en Peugeot."
    assert left(text, None) - left(text, SURE_OF_PLAIN_TEXT) == {"Peugeot"}


@pytest.mark.parametrize("text", [
    "Contrôle de l'I.N.R. demain. E.E.G. normal. L.D.L. Cholestérol 0,95 g/l",
    "Sous-total\t2 140,50\nTVA\t20 %\t428,10\nTOTAL GÉNÉRAL\t2 568,60",
    "Poids au 97e percentile, supplémentée en B12, toux depuis 2 sem.",
    "Selles O N N O N O\nOD 10 15 20 35 55 60",
    "Le FreeStyle Libre est posé. Véhicule : Citroën Jumpy. Export sous Power BI.",
])  # fmt: skip
def test_goods_acronyms_and_rows_stay(text):
    assert Anonymizer("business").anonymize(text).text == text


@pytest.mark.parametrize(("text", "hidden"), [
    ("dis à gwenola de passer à lannion demain", ["gwenola", "lannion"]),
    ("08h10 toilette faite, pansement refait (SB)", ["SB"]),
    ("NGUYEN Thi Lan, née le 3 mars 1948", ["NGUYEN Thi Lan", "3 mars 1948"]),
    ("Présente : Odile Sanchez.\nOS transmet le devis.", ["Odile Sanchez", "OS"]),
    ("Le score de Jean Dupont est à 3.", ["Jean Dupont"]),
    ("Le test de Sophie Kerbrat est positif.", ["Sophie Kerbrat"]),
    ("Visa   EK   EK   MLC", ["EK", "EK", "MLC"]),
    ("Cordialement,\n\nLEMARCHAND\n", ["LEMARCHAND"]),
    ("RCP / CHU de Vannes / Foie", ["CHU de Vannes"]),
])  # fmt: skip
def test_what_has_no_cue_is_hidden(text, hidden):
    assert [text[each.start : each.end] for each in Anonymizer("hds").anonymize(text).findings] == hidden
