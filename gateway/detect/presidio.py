"""Presidio's recognisers and a site's own. This takes seconds to import, so it is imported on demand.

They are called one by one: Presidio's analyser would need a spaCy pipeline, and would log the words it reads.
"""

import logging
import pkgutil
import time
from collections.abc import Collection, Iterator
from contextvars import ContextVar
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any

from presidio_analyzer import pattern_recognizer, predefined_recognizers
from presidio_analyzer.entity_recognizer import EntityRecognizer
from presidio_analyzer.local_recognizer import LocalRecognizer
from presidio_analyzer.pattern import Pattern
from presidio_analyzer.pattern_recognizer import PatternRecognizer
from presidio_analyzer.predefined_recognizers.generic import email_recognizer
from presidio_analyzer.predefined_recognizers.generic.phone_recognizer import PhoneRecognizer
from tldextract import TLDExtract

from paravent.detect.page import Page
from paravent.detect.site import ContextWords
from paravent.detect.span import Span
from paravent.errors import ConfigurationError, DetectionError
from paravent.policies.presidio import Presidio, PresidioRecogniser

_OUR_ENTITY = {
    "CREDIT_CARD": "CARD",
    "DATE_TIME": "DATE",
    "EMAIL_ADDRESS": "EMAIL",
    "IBAN_CODE": "IBAN",
    "NRP": "NATIONALITY",
    "PHONE_NUMBER": "PHONE",
}
# What a context word adds to a score, and the least that it makes of it, as in Presidio.
_CONTEXT_BONUS, _LEAST_WITH_CONTEXT = 0.35, 0.4

# Presidio logs some values that it fails to validate. The application's own use of it still logs.
_READING = ContextVar("reading", default=False)
logging.getLogger("presidio-analyzer").addFilter(lambda record: not _READING.get())
# Its e-mail recogniser would download the public suffix list. This uses the copy in tldextract.
vars(email_recognizer)["tldextract"] = SimpleNamespace(
    extract=TLDExtract(suffix_list_urls=(), cache_dir=None)
)


class PresidioDetector:
    """Runs the recognisers that a policy lists. It cannot keep a site's class from logging or connecting."""

    def __init__(self, section: Presidio) -> None:
        self._section = section
        self._recognisers = [(entry, _build(entry)) for entry in section.enabled]
        supported = {entity for _, built in self._recognisers for entity in built.supported_entities}
        is_complete = len(section.enabled) == len(section.recognizers)
        if is_complete and (unused := sorted(set(section.entities) - supported)):
            raise ConfigurationError(
                f"presidio.entities maps {unused[0]}, which no recogniser finds. "
                f"They find {', '.join(sorted(supported))}."
            )
        # The policy's hash covers what is written in it, and not the code of a class.
        own = [f"{entry.name}-{built.version}" for entry, built in self._recognisers if entry.import_path]
        self.version = " ".join([version("presidio-analyzer"), *own])

    def spans(self, page: Page, entities: Collection[str]) -> Iterator[Span]:
        """Yields what the recognisers find, each span as one of the policy's `entities`."""
        for entry, recogniser in self._recognisers:
            context = ContextWords(entry.context_words or recogniser.context or ())
            for start, end, theirs, score in _results(entry.name, recogniser, page.text):
                if context.precede(page, start):
                    score = min(1.0, max(score + _CONTEXT_BONUS, _LEAST_WITH_CONTEXT))
                if score >= self._section.score_threshold:
                    yield Span(start, end, self._entity(theirs, entities), score, "presidio", entry.name)

    def _entity(self, theirs: str, entities: Collection[str]) -> str:
        """Returns the policy's name for an entity. One that nobody knows is hidden, not ignored."""
        unmapped = theirs if theirs in entities else _OUR_ENTITY.get(theirs, "OTHER_ID")
        return self._section.entities.get(theirs, unmapped)


def _results(name: str, recogniser: Any, text: str) -> list[tuple[int, int, str, float]]:
    reading, wall, processor = _READING.set(True), time.monotonic(), time.process_time()
    try:
        results = [
            (int(result.start), int(result.end), result.entity_type, float(result.score))
            for result in recogniser.analyze(text, recogniser.supported_entities, None) or ()
        ]
    except Exception as error:  # noqa: BLE001 - a site's class may raise anything, and quote the text.
        problem = f"failed ({type(error).__name__})"
    else:
        # Presidio skips a pattern that runs out of time, and returns as if all had gone well.
        seconds = max(time.monotonic() - wall, time.process_time() - processor)
        if seconds >= pattern_recognizer.REGEX_TIMEOUT_SECONDS:
            problem = "ran out of time"
        elif not all(0 <= start <= end <= len(text) and 0 <= score <= 1 for start, end, _, score in results):
            problem = "gave a position or a score that is out of range"
        else:
            return [
                (start, end, entity, score) for start, end, entity, score in results if start < end and score
            ]
    finally:
        _READING.reset(reading)
    raise DetectionError(
        f'The Presidio recogniser "{name}" {problem}, so the text was stopped. '
        "Correct it, or take it out of the policy."
    )


def _build(entry: PresidioRecogniser) -> EntityRecognizer:
    arguments: dict[str, Any] = dict(entry.arguments)
    if entry.supported_entity:
        arguments["supported_entity"] = entry.supported_entity
    if entry.is_written_out:
        return PatternRecognizer(
            name=entry.name,
            patterns=[Pattern(each.name, each.regex, each.score) for each in entry.patterns],
            deny_list=list(entry.deny_list),
            deny_list_score=entry.deny_list_score,
            **arguments,
        )
    recogniser_class = _class_of(entry)
    try:
        return recogniser_class(**arguments)
    except Exception as error:  # noqa: BLE001 - a site's class may raise anything.
        raise ConfigurationError(
            f'The Presidio recogniser "{entry.name}" could not be built ({type(error).__name__}). '
            'Check its "arguments" in the policy.'
        ) from None


def _class_of(entry: PresidioRecogniser) -> type[EntityRecognizer]:
    found = (
        _imported(entry.import_path)
        if entry.import_path
        else getattr(predefined_recognizers, entry.name, None)
    )
    if not (isinstance(found, type) and issubclass(found, EntityRecognizer)):
        raise ConfigurationError(
            f'"{entry.import_path or entry.name}" is not a Presidio recogniser. Name one of its classes, '
            "such as IbanRecognizer, or give patterns, a deny_list or the import_path of your own."
        )
    if not all(map(_reads_text_alone, found.__mro__)):
        raise ConfigurationError(
            f'The Presidio recogniser "{entry.name}" needs a model or a remote service. Take it out of the '
            "policy, and name a model under detectors.spacy or detectors.huggingface."
        )
    return found


def _imported(path: str) -> object:
    try:
        return pkgutil.resolve_name(path)
    except Exception as error:  # noqa: BLE001 - importing runs the site's code.
        raise ConfigurationError(
            f"The recogniser {path} could not be imported ({type(error).__name__}). "
            "Install its package beside Paravent, or correct import_path."
        ) from None


def _reads_text_alone(base: type) -> bool:
    """Tells whether a class is none of Presidio's that send the text away or need a model."""
    return (
        not base.__module__.startswith("presidio_analyzer.")
        or base in (EntityRecognizer, LocalRecognizer)
        or issubclass(base, PatternRecognizer | PhoneRecognizer)
    )
