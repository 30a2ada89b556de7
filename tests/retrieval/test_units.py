import pytest
from hypothesis import given, strategies as st

from paravent.alias_format import ALIAS
from paravent.retrieval.selection import GAP, Excerpt
from paravent.retrieval.units import cut_units
from paravent.timeline.sections import find_sections

PIECES = [
    "Toux sèche. ",
    "\n",
    "\n\n",
    "- ",
    "Traitement : ",
    "[DATE_001 J+3]",
    "a  b  c",
    "x" * 200,
    ", ",
    " ",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()


def shown_with(text, words):
    [unit] = [each for each in cut_units(text, find_sections(text)) if words in text[slice(*each.span)]]
    return " ".join(text[slice(*span)] for span in (*unit.titles, *unit.neighbours))


@pytest.mark.parametrize(
    ("text", "words", "companion"),
    [
        ("Antécédents familiaux :\n- asthme\n- cancer du côlon", "côlon", "familiaux"),
        ("Nous arrêtons les médicaments suivants :\n- digoxine\n- amiodarone", "amiodarone", "arrêtons"),
        (
            "Analyse   Résultat   Antériorité\nUrée   9   7\n\nBIOCHIMIE\nSodium   139   141",
            "Sodium",
            "Antériorité",
        ),
        ("CHIMIE URINAIRE\nUrée 200\nCréatinine 9 mmol/L", "Créatinine", "URINAIRE"),
        (
            "Une embolie pulmonaire est évoquée à l'entrée. Hypothèse écartée au scanner.",
            "embolie",
            "écartée",
        ),
        ("Sa mère a été suivie de longues années. Elle avait un lymphome du manteau.", "lymphome", "mère"),
        ("[DATE_004 J+12]\nNuit calme.\n\nChute au lever.\n\n[DATE_005 J+13]\nRAS.", "Chute", "J+12"),
        ("Pas de " + "signe un peu long à décrire, " * 15 + "ni de fièvre.", "fièvre", "Pas de"),
    ],
)
def test_a_unit_comes_with_what_makes_it_readable(text, words, companion):
    assert companion in shown_with(text, words)


@given(TEXTS)
def test_units_hold_the_whole_text_and_cut_no_alias(text):
    units = [text[slice(*unit.span)] for unit in cut_units(text, find_sections(text))]
    assert "".join("".join(units).split()) == "".join(text.split())
    assert sum(len(ALIAS.findall(unit)) for unit in units) == len(ALIAS.findall(text))


@given(TEXTS, st.randoms())
def test_an_excerpt_costs_what_is_shown_of_it(text, chance):
    units, excerpt = cut_units(text, find_sections(text)), Excerpt(0, text, 0)
    chance.shuffle(units)
    cost = sum(excerpt.add([*unit.titles, *unit.neighbours, unit.span], 10**6) for unit in units[::2])
    assert cost == len(GAP.join(text[start:end] for start, end in excerpt.spans))
