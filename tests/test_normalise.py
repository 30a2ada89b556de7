import unicodedata

import pytest
from hypothesis import given, strategies as st

from paravent.normalise import Normalised, fold


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (unicodedata.normalize("NFD", "Hélène"), "Hélène"),
        ("Du\u200bpont\u00a0d’Arc", "Dupont d'Arc"),
        ("０６\u202f１２", "06 12"),
        ("Andr&eacute;&nbsp;&#201;mile", "André Émile"),
        ("No\\u00ebl\\/x", "Noël/x"),
        ("sœur\r\nfrère\rfils", "soeur\nfrère\nfils"),
        *(("Hélène à l’œil Âgé".encode().decode(c), "Hélène à l'oeil Âgé") for c in ("cp1252", "latin-1")),
        ("SÃO, CHÂTEAU, Åke", "SÃO, CHÂTEAU, Åke"),
        ("R&D; AT&T", "R&D; AT&T"),
    ],
)
def test_every_spelling_becomes_the_plain_one(written, plain):
    assert Normalised(written).text == plain


@given(st.text(), st.text())
def test_a_word_maps_back_to_itself_whatever_surrounds_it(before, after):
    word = "Ne\u0301\u200bzo&euml;Q"
    original = f"{before} {word} {after}"
    normalised = Normalised(original)
    start = normalised.text.index("NézoëQ")
    low, high = normalised.original_span(start, start + 6)
    assert original[low:high] == word


@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)
