import pytest

from paravent import Subject
from paravent.detect.detector import Detector
from paravent.errors import DetectionError
from tests.detect.sentences import marked


@pytest.fixture
def hide(policy_with):
    def run(lines, text, subject=None):
        policy = policy_with(f"detectors: {{tagger: false}}\n{lines}")
        return marked(text, Detector(policy).find(text, subject))

    return run


def test_a_pattern_with_context_counts_only_after_it(hide):
    lines = "entities: {BED: mask}\npatterns: [{entity: BED, regex: 'K\\d\\d', context: [Lit]}]"
    assert hide(lines, "Code K35 retenu, lit K12.") == "Code K35 retenu, lit [K12](BED)."


def test_hide_words_match_in_any_case_or_spacing(hide):
    lines = "hide_words: {HOSPITAL: [Pavillon Émeraude]}"
    assert hide(lines, "au pavillon-emeraude") == "au [pavillon-emeraude](HOSPITAL)"


def test_keep_words_uncover_a_guess_but_never_the_subject(hide):
    lines, text = "keep_words: [Victoria]", "Essai avec Victoria."
    assert hide("", text) == "Essai avec [Victoria](PERSON)."
    assert hide(lines, text) == text
    assert hide(lines, text, Subject(id="a1", given_name="Victoria")) == "Essai avec [Victoria](PERSON)."


def test_a_runaway_pattern_stops_the_text(hide):
    with pytest.raises(DetectionError, match=r"Pattern 1 of the policy \(OTHER_ID\) ran out of time"):
        hide("patterns: [{entity: OTHER_ID, regex: '(a|aa)+\\1b$'}]", "a" * 200 + "bc")
