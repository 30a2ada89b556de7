"""Each rule, alone, against the two sentences that it carries."""

import re
from collections import Counter

import pytest

from paravent.detect.page import Page
from paravent.detect.patterns import FAMILIES, NOT_CUES
from paravent.detect.phrases import any_of, squeeze
from paravent.normalise import Normalised

RULES = [rule for rules in FAMILIES.values() for rule in rules]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


def extents(rule, text):
    page = Page(Normalised(text).text)
    if not rule.cues:
        return set(rule.search(page))
    own = set(map(squeeze, rule.cues))
    cues = re.finditer(rf"(?<![a-z])(?=({any_of({*rule.cues, *NOT_CUES})})(?![a-z]))", page.folded)
    return {rule.after_cue(page, cue.span(1)) for cue in cues if squeeze(cue[1]) in own} - {None}


@each_rule
def test_a_rule_finds_the_span_marked_in_its_sentence(rule):
    before, value, after = re.split(r"[\[\]]", rule.finds)
    assert extents(rule, before + value + after) == {(len(before), len(before + value))}


@each_rule
def test_a_rule_spares_its_near_miss(rule):
    assert rule.spares
    assert extents(rule, rule.spares) == set()


def test_names_are_plain_and_unique():
    names = Counter(rule.name for rule in RULES)
    assert [name for name, uses in names.items() if uses > 1] == []
    assert [name for name in names if not re.fullmatch(r"[a-z][a-z0-9]*(?:_[a-z0-9]+)*", name)] == []
