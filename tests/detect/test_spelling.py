"""The shipped tagger, corrected by spelling and by the lists of short forms."""

import pytest

from paravent import Anonymizer


def hidden(text):
    return [text[each.start : each.end] for each in Anonymizer("hds").anonymize(text).findings]


@pytest.mark.parametrize(("text", "names"), [
    ("Attelle fournie par Quennehen pour six semaines.", ["Quennehen"]),
    ("J'ai croisé Dumont à la cantine.", ["Dumont"]),
    ("Pose de cathéter (Favier), bien tolérée.", ["Favier"]),
    ("Le rapport de Ducrot est joint.", ["Ducrot"]),
    ("Absent excusé : Tissot", ["Tissot"]),
    ("Après avis du Dr Roux, Genvoya est remplacé.", ["Roux"]),
    ("Le Dr Martin la recevra demain, avec le Dr Jean le Gall.", ["Martin", "Jean le Gall"]),
    ("Patiente : Sofia la ferreira", ["Sofia la ferreira"]),
    ("madame petit désature", ["petit"]),
    ("QUENNEVIERE revue ce jour", ["QUENNEVIERE"]),
    ("kerbrat.pdf", ["kerbrat"]),
    ("10h00 famille reçue ce matin - AD\n11h00 toilette faite au lit - RAS", ["AD"]),
    ("Mme BA est vue. Revoir BA demain.", ["BA", "BA"]),
    ("Vu par Olivier Dumas.\nPIO 18 OD, 540 µm OD\nOD : cataracte débutante.", ["Olivier Dumas"]),
])  # fmt: skip
def test_a_name_is_hidden_and_nothing_beside_it(text, names):
    assert hidden(text) == names


@pytest.mark.parametrize("text", [
    "Sous ARV. ARN VIH < 20 copies. CV indétectable (ARN).",
    "OCT : RNFL 84 µm OD\nOG : 71 µm\nPIO : 16/17\nLAF : calme ODG\nOD : 10/10 P2",
    "Talons RAS.\nCNO : n'en prend pas. Injection deltoïde G",
    "sPESI",
    "épaisseur centrale 246 \u00b5m, pas d hémorragie",
    "épaisseur centrale 246 \u03bcm, pas d'hémorragie",
    "sonde de 5 MHz",
    "Fibres (µm)    Actuel",
    "T4 libre 27 pmol/L (12 - 22)\nHb 11 g/dL (12-16)",
    "2 bouffées matin et soir avec Babyhaler",
    "Pose de Port-a-Cath. Signal Doppler normal. La courbe de Kaplan-Meier.",
    "a.txt",
    "b.txt",
])  # fmt: skip
def test_a_short_form_a_device_or_a_file_is_no_one(text):
    assert hidden(text) == []
