"""What is loaded once in a process and shared by every detector."""

from functools import cache
from threading import Lock
from typing import TYPE_CHECKING, cast

from paravent.policies.presidio import Presidio
from paravent.policies.schema import Detectors

if TYPE_CHECKING:
    from paravent.detect.analyser import RuleAnalyser
    from paravent.detect.presidio import PresidioDetector
    from paravent.detect.tagger import Tagger
    from paravent.detect.tagger.bilstm import BiLstmTagger
    from paravent.detect.tagger.opinion import Opinion

_LOADING = Lock()


def rule_analyser() -> "RuleAnalyser":
    with _LOADING:
        return _rule_analyser()


def taggers(detectors: Detectors) -> dict[str, "Tagger"]:
    """Returns the taggers by the name that their findings carry, and raises if one cannot be loaded."""
    with _LOADING:
        return _taggers(detectors)


def shipped_opinion(detectors: Detectors, text: str) -> "Opinion | None":
    """Returns what the shipped tagger thinks, if it runs. No other model was measured against the rules."""
    if detectors.tagger != "builtin":
        return None
    return cast("BiLstmTagger", taggers(detectors)["tagger"]).read(text)


def presidio_detector(section: Presidio) -> "PresidioDetector | None":
    """Returns None, and imports nothing, unless the policy lists a recogniser."""
    if not section.enabled:
        return None
    with _LOADING:
        return _presidio_detector(section.model_dump_json())


@cache
def _presidio_detector(section: str) -> "PresidioDetector":
    from paravent.detect.presidio import PresidioDetector

    return PresidioDetector(Presidio.model_validate_json(section))


@cache
def _taggers(detectors: Detectors) -> dict[str, "Tagger"]:
    from paravent.detect.tagger import load_tagger

    loaded = {"tagger": load_tagger(detectors.tagger)} if detectors.tagger else {}
    if detectors.spacy or detectors.huggingface:
        from paravent.detect.tagger.external import HuggingFaceTagger, SpacyTagger

        loaded |= {"spacy": SpacyTagger(detectors.spacy)} if detectors.spacy else {}
        loaded |= {"huggingface": HuggingFaceTagger(detectors.huggingface)} if detectors.huggingface else {}
    return loaded


@cache
def _rule_analyser() -> "RuleAnalyser":
    from paravent.detect.analyser import RuleAnalyser

    return RuleAnalyser()
