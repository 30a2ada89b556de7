import pytest

from paravent.detect.neighbours import neighbours
from paravent.detect.page import Page
from paravent.detect.span import Span

# The rule, what is already found and its type, then what follows: with the span to find, and a near miss.
CASES = [
    ("next_person_in_list", "T. Kervella", "PERSON", ", [Y. Gourmelon]", ", Service de cardiologie"),
    ("postcode_after_place", "Auray", "LOCATION", " [56400]", " 25000 UI"),
    ("department_after_town", "Auray", "LOCATION", " ([56])", " (56 km)"),
    ("phone_after_name", "Odile Vasseur", "PERSON", " : [06 04 03 03 02]", " : 06 04 03 03 02 01"),
    ("door_after_address", "12 rue des Tilleuls", "ADDRESS", ", [porte 4]", ", porte ouverte"),
    ("town_after_address", "12 rue des Tilleuls", "ADDRESS", " à [Plouharnel]", " à pied"),
    ("number_in_next_cell", "Odile Vasseur", "PERSON", " | [804512]", " | 25000 UI"),
]


def beside(found, entity, rest):
    page = Page(found + rest)
    spans = neighbours([Span(0, len(found), entity, 1, "rules")], page)
    return [(span.rule, page.text[span.start : span.end]) for span in spans]


@pytest.mark.parametrize(("rule", "found", "entity", "finds", "spares"), CASES, ids=[c[0] for c in CASES])
def test_finds_the_neighbour_by_name_and_spares_its_near_miss(rule, found, entity, finds, spares):
    value = finds[finds.index("[") + 1 : finds.index("]")]
    assert beside(found, entity, finds.replace("[", "").replace("]", "")) == [(rule, value)]
    assert beside(found, entity, spares) == []
