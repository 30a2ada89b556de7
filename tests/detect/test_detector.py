import gc
import logging
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from paravent import Policy, Subject
from paravent.detect import detector as module
from paravent.detect.coverage import estimated_coverage
from paravent.detect.detector import Detector
from paravent.detect.patterns import FAMILIES
from paravent.detect.span import Span
from paravent.errors import DetectionError
from tests.detect.sentences import detector, marked, read

LETTER = "Mme Kervella, née le 2 mai 1950, 06 39 98 12 45, kervella@exemple.fr, sous Eliquis 5 mg.\n"
PIECES = [
    *("Dr ", "Mme ", "Odile", "Vasseur", "rue ", "12", "/03", " mars ", "75011 ", "Paris", "@", ".fr"),
    *("IPP ", "né le ", "\u200b", "İ"),
    *("maire de ", "la seule ", "\n", " ", ", ", "|", ";", "<b>", "_", "½", "ﬁ", "e\u0301", "&amp;"),
    *("[PERSONNE_001]", "PID|", "^", "0639981245", "CHU de ", "M. ", "le ", "\ud800", "ß", "nom;prenom\n"),
]  # fmt: skip
REPEATS = [
    *("a", "1", "0 ", "1.", "1/", "a.", "a@", "a-", "A ", "A. ", "Dr A", "Jean ", "1 rue ", "zero "),
    *("1 mars ", " ", "maire ", "Vasseur"),
    *("\n", ";", '"', "<tr><td>", "ipp 1", "PID|1||1^~", "a point ", "www.", "FR76", "75001 A "),
]  # fmt: skip


@settings(max_examples=300)
@given(text=st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join))
def test_findings_are_sorted_apart_and_inside_any_text(text):
    findings = detector().find(text, Subject(id="12", given_name="Odile", family_name="Vasseur"))
    assert all(0 <= finding.start < finding.end <= len(text) for finding in findings)
    assert all(first.end <= second.start for first, second in pairwise(findings))


def test_a_kept_description_does_not_swallow_a_hidden_town():
    text = "Elle est maire de Quimper depuis peu."
    found = [(text[each.start : each.end], each.action) for each in detector().find(text)]
    assert found == [("maire de", "keep"), ("Quimper", "alias")]


def test_a_union_that_holds_a_direct_identifier_is_direct(patient):
    (finding,) = detector().find("Garage Vasseur", patient)
    assert (finding.start, finding.end, finding.kind) == (0, 14, "direct")


def test_a_failure_stops_the_text_and_quotes_none_of_it(monkeypatch):
    def fail(page):
        raise ValueError(page.text)

    monkeypatch.setattr(module, "table_spans", fail)
    with pytest.raises(DetectionError) as raised:
        detector().find(LETTER)
    assert "Kervella" not in str(raised.value)
    assert raised.value.__context__ is None


def test_a_missing_tagger_stops_the_text(policy_with, tmp_path):
    with pytest.raises(DetectionError, match="tagger"):
        Detector(policy_with(f"detectors: {{tagger: '{tmp_path}'}}")).find(LETTER)


def test_nothing_is_logged_of_the_text_and_no_socket_is_opened(caplog, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    with caplog.at_level(logging.DEBUG, "presidio-analyzer"):
        assert len(detector().find(LETTER)) == 4
    assert "kervella" not in caplog.text.lower()


def test_threads_share_a_detector():
    shared, texts = Detector(Policy.load("hds")), [" " * number + LETTER for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(shared.find, texts)) == list(map(shared.find, texts))


def test_the_tagger_finds_a_name_that_nothing_announces():
    sentence = "[Oumarou Tiendrebeogo](PERSON) est venu pour une maladie de Biermer."
    assert "](" not in read(sentence)
    assert read(sentence, Detector(Policy.load("hds"))) == sentence


@pytest.mark.parametrize(("text", "guess", "entity", "hidden"), [
    ("Vu avec Dr Kerjean hier.", "Dr Kerjean", "PERSON", "Kerjean"),
    ("Une maladie de Kikuchi.", "Kikuchi", "PERSON", None),
    ("Sous Zolvara 20 mg.", "Zolvara", "PERSON", None),
    ("La cornée est claire.", "claire", "PERSON", None),
    ("Remplacé par TRIXEO.", "TRIXEO", "PERSON", None),
    ("Doppler : sylvienne gauche.", "sylvienne", "PERSON", None),
    ("Anti-CCP 340 U/mL", "mL", "PERSON", None),
    ("Avis de Bricker demain.", "Bricker", "PERSON", "Bricker"),
    ("vu avec caillot hier", "caillot", "PERSON", "caillot"),
    ("suivi.eml", "eml", "PERSON", None),
    ("Leucocytes 11200.", "11200", "POSTCODE", None),
    ("Appeler le 15.", "15", "DATE", None),
    ("Voir B24-3391 demain.", "3391", "OTHER_ID", "B24-3391"),
    ("le bilan de kerjean", "kerjean", "PERSON", "kerjean"),
    ("deux virgule six", "virgule", "PERSON", None),
    ("Il a 67 ans.", "67 ans", "AGE", None),
    ("Il va à Trézien.", "Trézien", "LOCATION", "Trézien"),
])  # fmt: skip
def test_a_models_guess_gives_way_to_medicine(monkeypatch, text, guess, entity, hidden):
    class Guessing:
        def tag(self, text):
            return [Span(text.index(guess), text.index(guess) + len(guess), entity, 0.9, "tagger")]

    monkeypatch.setattr(module, "taggers", lambda _: {"tagger": Guessing()})
    expected = text.replace(hidden, f"[{hidden}]({entity})") if hidden else text
    assert marked(text, detector().find(text)) == expected


@pytest.mark.parametrize("text", ["new cough", "big bruise", "late fee", "last memo"])
def test_a_short_phrase_in_lower_case_is_no_name(text):
    assert Detector(Policy.load("hds")).find(text) == []


def test_every_repeat_of_every_rule_is_bounded():
    widths = [re._parser.parse(rule.pattern).getwidth()[1] for rules in FAMILIES.values() for rule in rules]
    assert max(widths) < 10_000


@pytest.mark.parametrize("unit", REPEATS)
def test_an_identifier_after_hostile_repeats_is_found(unit, patient):
    text = unit * (8_000 // len(unit)) + " puis écrire à zoe@courriel.example"
    assert detector().find(text, patient)[-1].end == len(text)


@pytest.mark.soak  # It reads a clock, which a busy machine upsets.
@pytest.mark.parametrize("unit", REPEATS)
def test_hostile_repeats_take_linear_time(unit, patient):
    def seconds(length):
        gc.collect()  # Or a collection of the models' objects may fall inside the measure.
        started = time.process_time()
        detector().find(unit * (length // len(unit)), patient)
        return time.process_time() - started

    seconds(100)
    # Eight times the text would take sixty-four times as long if anything were quadratic.
    assert seconds(16_000) < 24 * seconds(2_000) + 0.2


@pytest.mark.parametrize("megabytes", [0.1, pytest.param(2, marks=pytest.mark.soak)])
def test_a_long_document_is_read_to_its_end(megabytes):
    block = LETTER + "Le transit est repris et la marche progresse dans le couloir. " * 7 + "\n"
    copies = int(megabytes * 2**20) // len(block) + 1
    whole = Detector(Policy.load("hds"))
    once = [(finding.start, finding.end) for finding in whole.find(block)]
    found = [(each.start % len(block), each.end % len(block)) for each in whole.find(block * copies)]
    assert len(once) == 4
    assert found == once * copies


def test_coverage_is_estimated_only_for_the_detectors_that_were_measured(policy_with):
    coverage = estimated_coverage(Policy.load("hds"))
    assert coverage["direct"]["low"] < coverage["direct"]["count"] / coverage["direct"]["total"]
    assert estimated_coverage(policy_with("detectors: {spacy: fr_core_news_lg}")) is None


@pytest.mark.parametrize(("mask", "sentence"), [
    ("Inconnu", "Vu par le Dr Inconnu hier."),
    ("<Masqué>", "Nom : <Masqué>"),
    ("X", "Vu par le Dr [Xavier Leroux](PERSON)."),
    ("XX", "Véhicule immatriculé [XX-123-AB](PLATE)."),
    ("**", "**Nom** : [Kervella](PERSON)"),
])  # fmt: skip
def test_the_policys_mask_is_not_read_again_and_shelters_nothing(policy_with, mask, sentence):
    masking = Detector(policy_with(f"mask: '{mask}'\ndetectors: {{tagger: false}}"))
    assert read(sentence, masking) == sentence


def test_a_finding_names_the_rule_that_found_it(policy_with, patient):
    lines = "patterns: [{entity: OTHER_ID, regex: 'K\\d\\d'}]\nhide_words: {HOSPITAL: [alizé]}"
    site = Detector(policy_with(f"detectors: {{tagger: false}}\n{lines}"))
    findings = site.find("Dr Kerjean, en alizé, K12. Puis Kerjean voit Vasseur.", patient)
    assert [finding.source for finding in findings] == ["rules", "site", "site", "repeat", "identity"]
    ruled, *others, known = (finding.rule for finding in findings)
    assert ruled in {rule.name for rule in FAMILIES["people"]}
    assert others == ["hide_words", "pattern_1", "repeat"]
    assert known
