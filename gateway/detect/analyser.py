"""The rules, as Presidio recognisers under its analyser."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import spacy
from presidio_analyzer import AnalyzerEngine, EntityRecognizer, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts, SpacyNlpEngine

from paravent.detect.page import Page
from paravent.detect.patterns import FAMILIES, NOT_CUES
from paravent.detect.phrases import any_of, squeeze
from paravent.detect.rule import Extent, Rule
from paravent.detect.span import Span

_LANGUAGE = "fr"


class _Artifacts(NlpArtifacts):
    """Rules read characters, not tokens: so spaCy's tokeniser, and its limit on length, are left out."""

    def __init__(self, page: Page, cues: dict[str, list[Extent]], engine: SpacyNlpEngine) -> None:
        super().__init__([], None, [], [], engine, _LANGUAGE)  # type: ignore[arg-type]
        self.page = page
        self.cues = cues


class RuleRecogniser(EntityRecognizer):
    def __init__(self, name: str, rules: Sequence[Rule]) -> None:
        self._family = name
        self._searched = [rule for rule in rules if not rule.cues]
        self._cued: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            for cue in {squeeze(cue) for cue in rule.cues}:
                self._cued[cue].append(rule)
        super().__init__(sorted({rule.entity for rule in rules}), name, _LANGUAGE)

    def load(self) -> None:
        """Each expression is compiled when it is first needed."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any) -> list[RecognizerResult]:
        # Without metadata, Presidio logs a line for each result.
        origin = {
            RecognizerResult.RECOGNIZER_NAME_KEY: self._family,
            RecognizerResult.RECOGNIZER_IDENTIFIER_KEY: self.id,
        }
        return [
            RecognizerResult(rule.entity, start, end, rule.score, recognition_metadata=origin)
            for rule, (start, end) in self._matches(nlp_artifacts)
            if start < end
        ]

    def _matches(self, artifacts: _Artifacts) -> Iterator[tuple[Rule, Extent]]:
        for rule in self._searched:
            yield from ((rule, extent) for extent in rule.search(artifacts.page))
        for cue, places in artifacts.cues.items():
            for rule in self._cued.get(cue, ()):
                found = (rule.after_cue(artifacts.page, place) for place in places)
                yield from ((rule, extent) for extent in found if extent)


class _NoEnhancer(ContextAwareEnhancer):
    """Context is in the rules. Presidio's enhancer walks all tokens for each result, and logs words."""

    def __init__(self) -> None:
        super().__init__(0, 0, 0, 0)

    def enhance_using_context(self, text: str, raw_results: Any, *others: Any, **named: Any) -> Any:
        return raw_results


class RuleAnalyser:
    def __init__(self) -> None:
        self._nlp = SpacyNlpEngine(models=[{"lang_code": _LANGUAGE, "model_name": "blank"}])
        self._nlp.nlp = {_LANGUAGE: spacy.blank(_LANGUAGE)}  # type: ignore[assignment]
        recognisers = [RuleRecogniser(name, rules) for name, rules in FAMILIES.items()]
        self._entities = sorted({rule.entity for rules in FAMILIES.values() for rule in rules})
        self._engine = AnalyzerEngine(
            registry=RecognizerRegistry(recognisers, supported_languages=[_LANGUAGE]),
            nlp_engine=self._nlp,
            supported_languages=[_LANGUAGE],
            context_aware_enhancer=_NoEnhancer(),
        )
        cues = {*NOT_CUES, *(cue for rules in FAMILIES.values() for rule in rules for cue in rule.cues)}
        self._cue = re.compile(rf"(?<![a-z])(?=({any_of(cues)})(?![a-z]))")

    def spans(self, page: Page) -> list[Span]:
        cues = defaultdict(list)
        for match in self._cue.finditer(page.folded):
            cues[squeeze(match[1])].append(match.span(1))
        results = self._engine.analyze(
            page.text,
            _LANGUAGE,
            entities=self._entities,
            score_threshold=0,
            nlp_artifacts=_Artifacts(page, cues, self._nlp),
        )
        return [Span(found.start, found.end, found.entity_type, found.score, "rules") for found in results]
