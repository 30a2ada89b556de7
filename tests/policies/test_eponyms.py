import re

import pytest

from paravent.normalise import fold
from paravent.policies.eponyms import is_eponym, may_be_eponym


def at_mark(check, sentence):
    mark = re.search(r"\[(.+)\]", sentence)
    return check(fold(sentence.replace("[", "").replace("]", "")), mark.start(), mark.end() - 2)


@pytest.mark.parametrize("sentence", [
    "Suivie pour une maladie de [Horton].",
    "MALADIE D'[ALZHEIMER]",
    "syndrome de Guillain-[Barré]",
    "syndrome de Claude [Bernard]-Horner",
    "un signe de [Quelconque] positif",
    "maladie osseuse de [Paget]",
    "sonde [Foley] ch 16",
    "history of [Crohn]'s disease",
    "intervention de\n[Hartmann]",
])  # fmt: skip
def test_a_name_in_a_medical_phrase_is_an_eponym(sentence):
    assert at_mark(is_eponym, sentence)


@pytest.mark.parametrize("sentence", [
    "La maladie de Mme [Horton] évolue.",
    "L'intervention de [Vasseur] est reportée.",
    "L'intervention de Sophie [Bernard] est reportée.",
    "Courrier de [Parkinson] reçu.",
    "Mr [Wilson]'s disease is stable.",
])  # fmt: skip
def test_a_person_is_not(sentence):
    assert not at_mark(is_eponym, sentence)


def test_a_guess_gives_way_to_an_unlisted_disease_but_not_to_a_given_name():
    assert at_mark(may_be_eponym, "une maladie de [Kimura]")
    assert not at_mark(may_be_eponym, "la maladie de [Sophie]")
