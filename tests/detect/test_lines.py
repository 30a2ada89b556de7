import pytest

from paravent import Anonymizer, Subject
from tests.detect.sentences import read


@pytest.mark.parametrize("sentence", [
    "Dr [MORVAN Claire](PERSON)\n[SAHRAOUI Karim](PERSON)",
    "Présents : [Anne Rouault](PERSON)\n[Paul Kerbrat](PERSON)",
    "Vu par le Dr [Camille\nRouault](PERSON) hier.",
    "Vu par le Dr [Rouault\nCamille](PERSON) hier.",
    "Vu par le Dr [Kerve-\nlla](PERSON) hier.",
    "Habite [12 rue de la\nGare](ADDRESS) depuis peu.",
    "Dr [Rouault](PERSON)\nExamen : normal",
    "Sexe : M\nOBX normal",
])  # fmt: skip
def test_a_name_crosses_a_line_only_where_it_is_wrapped(sentence):
    assert read(sentence) == sentence


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\n\n", " \n "])
@pytest.mark.parametrize("other", ["SAHRAOUI Karim", "Karim Sahraoui", "MORVAN Paul"])
def test_names_on_consecutive_lines_are_two_people(gap, other):
    text = f"MORVAN Claire{gap}{other}{gap}Mme Morvan refuse."
    result = Anonymizer("hds").anonymize(text, Subject("p1", "Claire", "Morvan"))
    assert result.text == f"[PERSONNE_001]{gap}[PERSONNE_002]{gap}Mme [PERSONNE_001] refuse."


def test_a_name_that_a_scanner_parted_is_hidden_whole():
    sentence = "Contr0le chez Mme [Kowal czyk](PERSON). Mme [Rouault](PERSON) dort."
    assert read(sentence) == sentence
