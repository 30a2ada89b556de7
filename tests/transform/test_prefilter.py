import random

import pytest

from paravent import Policy
from paravent.anonymizer import passing_scope
from paravent.finding import Known
from paravent.guard.fragments import Fragment, Layout
from paravent.guard.screen import Screen
from paravent.pseudonymiser import Pseudonymiser
from paravent.transform.cues import Cues
from paravent.transform.prefilter import Prefilter

KNOWN = [
    Known("PERSON", "Maëlle Le Guillou"),
    Known("PERSON", "Jean-Baptiste N'Diaye"),
    Known("PERSON", "Li Wu"),
    Known("PHONE", "06 39 98 31 76"),
    Known("STAY_ID", "SEJ-2024-0815"),
    Known("LOCATION", "Saint-Benoît-sur-Loire"),
    Known("DATE", "03/10/2021"),
    Known("BIRTH_DATE", "12 juin 1948"),
]
OTHER_SPELLINGS = [
    "mguillou",
    "LEGUILLOU",
    "Ndiaye",
    "M. Wu",
    "3 oct. 21",
    "2021-10-03",
    "12.06.48",
    "19480612",
]
SLIPS = [
    str.upper,
    str.lower,
    lambda value: value.replace(" ", ""),
    lambda value: value.replace(" ", "\n"),
    lambda value: " ".join(value),
    lambda value: value.replace("l", "1").replace("0", "O").replace("8", "B"),
    lambda value: value.replace("0", "O", 1).replace(" ", "<b>", 1),
    lambda value: value.replace("ë", "&euml;").replace("i", "i\u00ad"),
    lambda value: value.split()[-1] if value.split() else value,
]


@pytest.fixture(scope="module")
def prefilter():
    prefilter = Prefilter()
    others = [Known("OTHER_ID", f"ZK{number:07}") for number in range(500)]
    for alias, known in enumerate([*KNOWN, *others]):
        prefilter.add(str(alias), known)
    return prefilter


def test_only_what_may_be_in_the_text_is_looked_for(prefilter):
    found = prefilter.candidates("Rappeler Mme Guillou, dossier zk 0001234 ou ZK0000499.")
    assert KNOWN[0] in found and Known("OTHER_ID", "ZK0000499") in found
    assert KNOWN[3] not in found and len(found) < 6
    assert len(prefilter.candidates(None)) == 508


def test_prefiltering_changes_nothing_that_the_detector_or_the_verifier_finds(prefilter):
    pseudonymiser, chance, found = Pseudonymiser(Policy.load("hds")), random.Random(0), 0
    for _ in range(120):
        written = chance.choice([known.value for known in KNOWN] + OTHER_SPELLINGS)
        for slip in chance.sample(SLIPS, chance.randrange(3)):
            written = slip(written)
        text = f"Noté pour {written}, à revoir."
        filtered, whole = (
            (
                pseudonymiser.detector.find(text, None, known),
                pseudonymiser.verifier.inspect(text, None, known),
            )
            for known in (prefilter.candidates(text), KNOWN)
        )
        assert filtered == whole, text
        found += any(finding.source == "identity" for finding in whole[0])
    assert found > 60


@pytest.mark.parametrize("others", [0, 300])
def test_the_guard_finds_a_known_name_after_a_backslash_however_many_values_are_known(others):
    scope = passing_scope()
    scope.table.aliases_for_people([("Tavernier", Cues())], "PERSONNE", None, None)
    for number in range(others):
        scope.table.alias_for("OTHER_ID", "ID", f"ZK{number:07}")
    screen = Screen(Pseudonymiser(Policy.load("hds")), scope)
    assert screen.read(Layout([Fragment(r"Voir C:\scans\tavernier.pdf")])).residues
