"""Text in, findings out: every detector proposes, and the proposals are united."""

import re
from collections.abc import Sequence

from paravent.detect import identity
from paravent.detect.births import with_birth_dates
from paravent.detect.mentions import mentions
from paravent.detect.models import rule_analyser, rules_version
from paravent.detect.page import Page
from paravent.detect.rule import GUESSED
from paravent.detect.site import SiteRules
from paravent.detect.span import Span
from paravent.detect.tables import table_spans
from paravent.detect.unite import Cover, unite
from paravent.detect.values import tokens_of
from paravent.errors import DetectionError
from paravent.finding import Finding, Known
from paravent.normalise import Normalised, fold
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.subject import Subject

_NAMED_AFTER_PEOPLE = {"HOSPITAL", "ADDRESS", "LOCATION", "ORGANIZATION"}
_NUMBERS = {"DATE", "FR_SIRET", "FR_SIREN", "FR_TVA", "FR_FINESS", "POSTCODE"}


class Detector:
    """Thread-safe, and cheap to build: patterns and models are loaded once in a process.
    It does not promise to find everything; docs/detection.md says what it misses."""

    def __init__(self, policy: Policy, settings: Settings | None = None) -> None:
        self._policy = policy
        self._site = SiteRules(policy)
        labels = "|".join(sorted(rule.label for rule in policy.entities.values()))
        self._alias = re.compile(rf"\[(?:{labels})_\d{{3,5}}(?: J[+-]\d{{1,6}})?\]|\[REDACT\]|█{{1,200}}")
        self.method = f"rules {rules_version()}"

    def find(self, text: str, subject: Subject | None = None, known: Sequence[Known] = ()) -> list[Finding]:
        """Sorted, never overlapping, with offsets in `text`."""
        try:
            return self._find(text, subject, [item for item in known if item.entity in self._policy.entities])
        except DetectionError as error:
            message = str(error)
        except Exception as error:  # noqa: BLE001
            message = (
                f"Detection failed ({type(error).__name__}), so the text was stopped. Run `paravent doctor`."
            )
        # Raised out here, so that it is not chained to an error that may quote the text.
        raise DetectionError(message)

    def _find(self, text: str, subject: Subject | None, known: Sequence[Known]) -> list[Finding]:
        normalised = Normalised(text)
        page = Page(normalised.text, (alias.span() for alias in self._alias.finditer(normalised.text)))
        tokens = tokens_of(fold(page.text))

        spans = _without_explained([*rule_analyser().spans(page), *table_spans(page)], self._policy)
        names = {page.text[span.start : span.end] for span in spans if span.entity == "PERSON"}
        spans += [Span(*extent, "PERSON", GUESSED, "repeat") for extent in mentions(names, page, tokens)]
        kept = Cover(self._site.kept(tokens))
        spans = [
            span for span in _without_explained(spans, self._policy) if not kept.holds(span.start, span.end)
        ]
        spans += self._site.spans(page, tokens)
        spans += identity.known_spans(page, tokens, subject, known)
        spans = with_birth_dates(spans, page, identity.birth_dates(subject, known))
        return self._findings(unite(spans, page, self._policy), normalised)

    def _findings(self, spans: list[Span], normalised: Normalised) -> list[Finding]:
        findings: list[Finding] = []
        for span in spans:
            start, end = normalised.original_span(span.start, span.end)
            # One character of the original may have become several, shared by two spans.
            start = max(start, findings[-1].end) if findings else start
            rule = self._policy.entities[span.entity]
            if start < end:
                findings.append(
                    Finding(start, end, span.entity, rule.kind, rule.action, span.score, span.source)
                )
        return findings


def _without_explained(spans: list[Span], policy: Policy) -> list[Span]:
    """A guess is no news inside something surer: the name in "rue Victor Hugo", the digits of a SIRET."""
    sure = [span for span in spans if span.score > GUESSED]
    places = Cover(
        span
        for span in sure
        if span.entity in _NAMED_AFTER_PEOPLE and policy.entities[span.entity].action != "keep"
    )
    numbers = Cover(span for span in sure if span.entity in _NUMBERS)
    explained = {"PERSON": places, "OTHER_ID": numbers}
    return [
        span
        for span in spans
        if span.score > GUESSED
        or span.entity not in explained
        or not explained[span.entity].holds(span.start, span.end)
    ]
