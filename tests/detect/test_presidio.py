import logging
import socket
import subprocess
import sys

import pytest

from paravent import Anonymizer, Policy
from paravent.detect.coverage import estimated_coverage
from paravent.detect.detector import Detector
from paravent.errors import ConfigurationError, DetectionError
from tests.detect.sentences import marked

SITE_CLASSES = """
from presidio_analyzer import EntityRecognizer, RecognizerResult
from presidio_analyzer.predefined_recognizers import SpacyRecognizer

class Ward(EntityRecognizer):
    def __init__(self, word="zéphyr", shift=0):
        self.word, self.shift = word, shift
        super().__init__(["WARD"], version="3")

    def load(self):
        pass

    def analyze(self, text, entities, nlp_artifacts):
        start = text.index(self.word) + self.shift
        return [RecognizerResult("WARD", start, start + len(self.word), 0.8)]

class Broken(Ward):
    def analyze(self, text, entities, nlp_artifacts):
        raise ValueError(text)

class NeedsSpacy(SpacyRecognizer):
    pass
"""
LOCKER = "{name: Casier, supported_entity: LOCKER, context: [casier], patterns: [%s]}" % (  # noqa: UP031
    r"{name: faible, regex: 'K\d\d', score: 0.1}"
)


@pytest.fixture
def site(policy_with, tmp_path, monkeypatch):
    (tmp_path / "site_recognisers.py").write_text(SITE_CLASSES, encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)

    def policy(recogniser, section="", lines=""):
        return policy_with(
            f"detectors: {{tagger: false}}\n{lines}\npresidio:\n  recognizers: [{recogniser}]\n  {section}"
        )

    return policy


def hide(policy, text):
    return marked(text, Detector(policy).find(text))


def test_the_rules_run_without_presidio_or_spacy():
    program = """
import sys
from paravent import Policy
from paravent.detect.detector import Detector
from paravent.policies.schema import Detectors
detector = Detector(Policy.load("hds").model_copy(update={"detectors": Detectors(tagger=False)}))
detector.load()
print(len(detector.find("Mme Kervella")), {"presidio_analyzer", "spacy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1 set()\n"


def test_a_built_in_recogniser_is_run_and_named(site):
    text = "Portefeuille 16Yeky6GMjeNkAiNcBY7ZhrLoMSgg1BoyZ."
    policy = site("{name: CryptoRecognizer, type: predefined}", "entities: {CRYPTO: IBAN}")
    assert hide(policy, text) == "Portefeuille [16Yeky6GMjeNkAiNcBY7ZhrLoMSgg1BoyZ](IBAN)."
    assert estimated_coverage(policy) is None


def test_a_deny_list_finds_an_entity_of_the_site(site):
    recogniser = "{name: Projets, supported_language: fr, supported_entity: PROJET, deny_list: [albatros]}"
    result = Anonymizer(site(recogniser, lines="entities: {PROJET: alias}")).anonymize("Suivi d'albatros.")
    assert result.text == "Suivi d'[PROJET_001]."
    assert [(finding.source, finding.rule) for finding in result.findings] == [("presidio", "Projets")]


def test_an_unmapped_entity_is_hidden_as_a_number(site):
    assert hide(site(LOCKER), "code K35") == "code [K35](OTHER_ID)"


def test_a_context_word_lifts_a_weak_match_over_the_threshold(site):
    policy = site(LOCKER, "score_threshold: 0.4")
    assert hide(policy, "code K35, casier K12") == "code K35, casier [K12](OTHER_ID)"


def test_keep_words_uncover_what_presidio_finds(site):
    assert hide(site(LOCKER, lines="keep_words: [K35]"), "K35 ou K12") == "K35 ou [K12](OTHER_ID)"


def test_a_class_is_imported_and_its_version_is_in_the_method(site):
    entry = "{name: Ward, import_path: site_recognisers.Ward, arguments: {word: alizé}}"
    policy = site(entry, "entities: {WARD: HOSPITAL}")
    assert hide(policy, "Admis en alizé.") == "Admis en [alizé](HOSPITAL)."
    assert Detector(policy).method.endswith(" Ward-3")


def test_a_disabled_recogniser_is_not_loaded(site):
    assert hide(site("{name: Absent, enabled: false}"), "Rien.") == "Rien."


def test_the_mail_recogniser_looks_up_no_host(site, monkeypatch):
    attempts = []

    def refuse(*arguments, **named):
        attempts.append(arguments)
        raise OSError

    detector = Detector(site("{name: EmailRecognizer}"))
    detector.load()
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    # tldextract's own extractor may answer from a cache on disk, which would hide the download.
    monkeypatch.setattr("tldextract.extract", refuse)
    (finding,) = detector.find("Écrire à zoe@exemple.fr")
    assert (finding.entity, finding.score, attempts) == ("EMAIL", 1.0, [])


def test_presidio_logs_nothing_while_it_reads_for_us(site, caplog):
    detector = Detector(site(LOCKER))
    detector.load()
    with caplog.at_level(logging.DEBUG, "presidio-analyzer"):
        assert detector.find("casier K12")
        logging.getLogger("presidio-analyzer").debug("from the application")
    assert caplog.messages == ["from the application"]


def test_a_pattern_that_presidio_gives_up_on_stops_the_text(site, monkeypatch):
    monkeypatch.setattr("presidio_analyzer.pattern_recognizer.REGEX_TIMEOUT_SECONDS", 0.05)
    policy = site(r"{name: Lent, supported_entity: X, patterns: [{name: a, regex: '(a|aa)+\1b$', score: 1}]}")
    with pytest.raises(DetectionError, match='"Lent" ran out of time'):
        hide(policy, "a" * 200 + "bc")


@pytest.mark.parametrize(("recogniser", "section", "message"), [
    ("{name: B, import_path: site_recognisers.Broken}", "", r"failed \(ValueError\)"),
    ("{name: W, import_path: site_recognisers.Ward, arguments: {shift: 99}}", "", "out of range"),
    ("{name: W, import_path: site_recognisers.Ward, arguments: {colour: 1}}", "", "could not be built"),
    ("{name: W, import_path: site_recognisers.Absent}", "", "could not be imported"),
    ("{name: W, import_path: pathlib.Path}", "", "not a Presidio recogniser"),
    ("{name: IbanRecogniser}", "", "not a Presidio recogniser"),
    ("{name: SpacyRecognizer}", "", "needs a model"),
    ("{name: AzureAILanguageRecognizer}", "", "remote service"),
    ("{name: S, import_path: site_recognisers.NeedsSpacy}", "", "needs a model"),
    ("{name: IbanRecognizer}", "entities: {IBAN_COD: IBAN}", "They find IBAN_CODE"),
])  # fmt: skip
def test_a_recogniser_that_cannot_work_stops_the_text_and_quotes_none(site, recogniser, section, message):
    with pytest.raises(DetectionError, match=message) as raised:
        hide(site(recogniser, section), "Kervella, en zéphyr.")
    assert "Kervella" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.parametrize(("recogniser", "section", "message"), [
    ("{name: A, deny_list: [a]}", "", "need a supported_entity"),
    ("{name: A, type: custom}", "", "needs patterns"),
    ("{name: A, supported_entity: X, deny_list: [a], import_path: a.B}", "", "do not go with a class"),
    ("{name: A, supported_entity: X, patterns: [{name: a, regex: '(', score: 1}]}", "", "not a regular"),
    ("{name: A, denylist: [a]}", "", "unknown field"),
    ("{name: IbanRecognizer}", "entities: {IBAN_CODE: COMPTE}", "no action for COMPTE"),
])  # fmt: skip
def test_a_wrong_entry_is_refused_when_the_policy_is_read(site, recogniser, section, message):
    with pytest.raises(ConfigurationError, match=message):
        site(recogniser, section)


def test_only_a_policy_that_lists_a_recogniser_has_a_new_hash(policy_with):
    assert Policy.load("hds").hash == "e778999fc8f41b26f26c9b7976b5ac50d2f55ec83935e4bfcd35b44b1f789c11"
    assert policy_with("presidio: {recognizers: []}").hash == policy_with("").hash
    assert policy_with("presidio: {recognizers: [{name: IbanRecognizer}]}").hash != policy_with("").hash
