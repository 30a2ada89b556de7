import re

import pytest

from paravent.connectors.sources.grid import Cell, table_text
from paravent.connectors.sources.notation import Run, fraction, in_font, written
from paravent.errors import InputError


def runs(sentence):
    """{^raised}, {_lowered} and {~struck}."""
    for mark, styled, plain in re.findall(r"\{([\^_~])([^}]*)\}|([^{]+)", sentence):
        yield Run(styled or plain, {"^": "raised", "_": "lowered"}.get(mark, ""), mark == "~")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("10{^5} UFC, 10{^-}{^3}, 4.10{^9}/L", "10^5 UFC, 10^-3, 4.10^9/L"),
        ("10{^5}3, 10{^2},5", "10^(5)3, 10^(2),5"),
        ("le 1{^er} mars, 2{^ème} cure, XX{^e}, M{^me} Vasseur", "le 1er mars, 2ème cure, XXe, Mme Vasseur"),
        ("D{^r}Vasseur", "Dr Vasseur"),
        ("75 mg/m{^2}, HbA{_1c}, H{_2}O, Na{^+}, Ca{^2+}", "75 mg/m2, HbA1c, H2O, Na+, Ca^(2+)"),
        ("Vasseur{^1}, Adam{^2}, Vasseur{^e}, 02/04/1951{^3}", "Vasseur^1, Adam^2, Vasseur^e, 02/04/1951^3"),
        ("Vasseur{_2}, 10{_2}, B{_12}500", "Vasseur_(2), 10_(2), B12 500"),
        ("1{^1}/{_2} comprimé", "1 1/2 comprimé"),
        ("1{^1/}{_2} ou {^1}{_/4}", "1 1/2 ou 1/4"),
        ("le 02/04/1951{^e}, 06 39 98 12 34{^e}, Adam{_2}", "le 02/04/1951^e, 06 39 98 12 34^e, Adam_(2)"),
        ("Bisoprolol {~10}5 mg", "Bisoprolol [barré : 10] 5 mg"),
        ("{~warfarine}{~ 5 mg} apixaban", "[barré : warfarine 5 mg] apixaban"),
        ("Mme Vas{~z}seur", "Mme Vasseur [barré : z]"),
    ],
)
def test_position_and_strokes_are_spelt(sentence, expected):
    assert written(runs(sentence)) == expected


def test_a_fraction_joins_no_number():
    assert "1" + fraction("1", "2") + fraction("a+b", "2") == "1 1/2 (a+b)/2"


@pytest.mark.parametrize(
    ("text", "font", "expected"),
    [
        ("m \uf06d³£ 12,5", "Symbol", "µ µ≥≤ 12,5"),
        ("m≥", "ABCDEF+SymbolMT", "µ≥"),
        ("þ¨ýü", "Wingdings-Regular", "☑☐☒✓"),
        ("R£", "Wingdings 2", "☑☐"),
        ("m³", "Segoe UI Symbol", "m³"),
        ("\uf06dg \uf052", "Arial", "µg \ufffd"),
    ],
)
def test_a_symbol_font_is_read_as_drawn(text, font, expected):
    assert in_font(text, font) == expected


def test_each_value_stays_under_its_heading():
    rows = [["", "Matin", "Soir"], [Cell("Zopiclone", rows=2), "", "1"], [Cell("2\n250", columns=2)]]
    assert table_text(rows).splitlines() == [
        "|  | Matin | Soir |",
        "| Zopiclone |  | 1 |",
        "| Zopiclone | 2 ; 250 | (même cellule) |",
    ]


def test_a_full_table_has_tabs_and_a_letterhead_has_blocks():
    assert table_text([["Hb", "", "12"], ["Na", "", "140"]]) == "Hb\t12\nNa\t140"
    assert table_text([["Dr Le Goff\nBrest", "Mme Vasseur"]]) == "Dr Le Goff\nBrest\nMme Vasseur"


def test_a_label_in_a_cell_stays_beside_its_value():
    assert table_text([["Nom :\nVasseur", "IPP\n4471"], ["b", "c"]]).startswith("Nom : Vasseur\tIPP 4471")


def test_a_table_past_the_limit_is_refused():
    with pytest.raises(InputError, match="columns"):
        table_text([[Cell("a", columns=10**9)]])
