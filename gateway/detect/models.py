"""What is loaded once in a process and shared by every detector."""

from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

from paravent.policies.schema import Detectors

if TYPE_CHECKING:
    from paravent.detect.analyser import RuleAnalyser
    from paravent.detect.tagger import Tagger

_LOADING = Lock()


def rule_analyser() -> "RuleAnalyser":
    with _LOADING:
        return _rule_analyser()


def taggers(detectors: Detectors) -> dict[str, "Tagger"]:
    """By the name that their findings carry. One that cannot be loaded raises."""
    with _LOADING:
        return _taggers(detectors)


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
