"""Text in, findings out: every detector proposes, and the proposals are united."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from paravent.alias_format import ALIAS, OLD_AGE
from paravent.deadline import StoppedError, checkpoint
from paravent.detect import identity
from paravent.detect.births import with_birth_dates
from paravent.detect.countries import with_countries
from paravent.detect.false_alarms import without_medicine
from paravent.detect.guesses import upheld
from paravent.detect.initials import initials
from paravent.detect.lines import without_next_line
from paravent.detect.llm_reader import LlmReader
from paravent.detect.models import presidio_detector, rule_analyser, shipped_opinion, taggers
from paravent.detect.neighbours import neighbours
from paravent.detect.page import Page
from paravent.detect.personal import Personal
from paravent.detect.repeats import repeats
from paravent.detect.site import SiteRules
from paravent.detect.span import Span
from paravent.detect.spelling import surnames, without_things
from paravent.detect.tables import table_spans
from paravent.detect.unite import outside, unite, without_explained, without_misread_dates
from paravent.detect.values import Token, tokens_of
from paravent.detect.version import RULES_VERSION
from paravent.errors import DetectionError, ParaventError
from paravent.finding import Finding, Known
from paravent.normalise import Normalised, fold
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.spans import Cover, Range
from paravent.subject import Subject

if TYPE_CHECKING:
    from paravent.detect.tagger.opinion import Opinion

_WEAK = 0.1  # The least score at which a model's span is shown to the LLM reader.


class Detector:
    """Finds identifiers. It does not promise to find them all: docs/detection.md says what it misses.

    It is thread-safe, and cheap to build: patterns and models are loaded once in a process, on first use.
    """

    def __init__(self, policy: Policy, settings: Settings | None = None) -> None:
        self._policy = policy
        self._site = SiteRules(policy)
        self._labels = {rule.label for rule in policy.entities.values()}
        self._replacement = _replacement_pattern(policy.mask)
        self._reader = LlmReader(policy, settings or Settings.load()) if policy.detectors.llm else None

    def load(self) -> None:
        """Loads the rules and the models now, so that a deadline on `find` does not have to allow for it."""
        rule_analyser()
        taggers(self._policy.detectors)
        presidio_detector(self._policy.presidio)

    @cached_property
    def method(self) -> str:
        """Gives the names and versions of what runs."""
        versions = {name: tagger.version for name, tagger in taggers(self._policy.detectors).items()}
        if presidio := presidio_detector(self._policy.presidio):
            versions["presidio"] = presidio.version
        versions |= {"llm": self._reader.version} if self._reader else {}
        return " + ".join(
            f"{name} {version}" for name, version in ({"rules": RULES_VERSION} | versions).items()
        )

    def find(
        self,
        text: str,
        subject: Subject | None = None,
        known: Sequence[Known] = (),
        *,
        reference: bool = False,
    ) -> list[Finding]:
        """Returns findings that are sorted and never overlap, with offsets in `text`.

        A `reference` document is about nobody, so its years and public phone numbers stay.
        """
        try:
            known = [item for item in known if item.entity in self._policy.entities]
            return self._find(text, subject, known, reference)
        except StoppedError:
            raise
        except ParaventError as error:
            message = str(error)
        except Exception as error:  # noqa: BLE001
            message = (
                f"Detection failed ({type(error).__name__}), so the text was stopped. Run `paravent doctor`."
            )
        # Raised out here, so that it is not chained to an error that may quote the text.
        raise DetectionError(message)

    def _find(
        self, text: str, subject: Subject | None, known: Sequence[Known], reference: bool
    ) -> list[Finding]:
        normalised = Normalised(text)
        page = Page(normalised.text, self._aliases(normalised.text))
        tokens = tokens_of(fold(page.text))
        personal = Personal(page, reference)

        identified = identity.known_spans(page, tokens, subject, known)
        if page.is_mended and (subject or known):
            identified += identity.known_spans(page, tokens_of(page.folded), subject, known)
        spans = self._proposals(page, tokens, personal)
        spans += self._site.spans(page, tokens)
        spans += self._recognised(page, tokens)
        spans += personal.among(_named(identified, "identity"))
        checkpoint()
        spans = with_birth_dates(spans, page, identity.birth_dates(subject, known))
        return self._findings(unite(spans, page, self._policy), normalised)

    def _proposals(self, page: Page, tokens: list[Token], personal: Personal) -> list[Span]:
        """Returns what rules and models find, less the site's `keep_words` and what is public."""
        kept = Cover(self._site.kept(tokens))

        def settled(spans: list[Span]) -> list[Span]:
            checkpoint()
            spans = [without_next_line(span, page) for span in spans if not kept.holds(span.start, span.end)]
            return without_explained(list(with_countries(personal.among(spans), page)), self._policy)

        opinion = shipped_opinion(self._policy.detectors, page.text)
        guesses = upheld([*rule_analyser().spans(page), *_named(table_spans(page), "table")], page, opinion)
        spans = without_misread_dates([*guesses, *self._tagged(page, opinion)], page, self._policy)
        found = Cover(spans)
        hesitant = surnames(page, opinion) if opinion else ()
        spans = settled([*spans, *(span for span in hesitant if not found.touches(span.start, span.end))])
        spans = settled([*spans, *upheld(_named(neighbours(spans, page), "neighbour"), page, opinion)])
        if self._reader:
            weak = self._tagged(page, opinion, _WEAK)
            spans = settled([*spans, *self._reader.spans(page, Cover(spans), weak)])
        ruled = [span for span in spans if span.source == "rules"]
        seen = Cover(ruled)
        modelled = [span for span in spans if not seen.holds(span.start, span.end)]
        again = [*repeats(ruled, page, tokens, "repeat"), *repeats(modelled, page, tokens, "tagger")]
        return settled([*spans, *again, *initials(spans, page, opinion)])

    def _recognised(self, page: Page, tokens: list[Token]) -> list[Span]:
        """Returns what the policy's Presidio recognisers find, less the site's `keep_words`."""
        if not (presidio := presidio_detector(self._policy.presidio)):
            return []
        kept = Cover(self._site.kept(tokens))
        return [
            span
            for span in presidio.spans(page, self._policy.entities)
            if not kept.holds(span.start, span.end)
        ]

    def _tagged(self, page: Page, opinion: "Opinion | None", *threshold: float) -> list[Span]:
        spans = (
            span._replace(source=name)
            for name, tagger in taggers(self._policy.detectors).items()
            for span in (
                without_things(opinion.spans(*threshold), page, opinion)
                if opinion and name == "tagger"
                else tagger.tag(page.text, *threshold)
            )
        )
        blanks = Cover(page.blanks())
        return list(
            without_medicine((part for span in spans for part in outside(blanks, span, page.text)), page)
        )

    def _aliases(self, text: str) -> list[Range]:
        extents = [alias.span() for alias in ALIAS.finditer(text) if alias["label"] in self._labels]
        aliases = Cover(extents)
        replacements = (match.span() for match in self._replacement.finditer(text))
        return sorted([*extents, *(extent for extent in replacements if not aliases.touches(*extent))])

    def _findings(self, spans: list[Span], normalised: Normalised) -> list[Finding]:
        findings: list[Finding] = []
        for span in spans:
            start, end = normalised.original_span(span.start, span.end)
            # One character of the original may have become several, shared by two spans.
            start = max(start, findings[-1].end) if findings else start
            entity = self._policy.entities[span.entity]
            origin = span.source, span.rule or None
            if start < end:
                findings.append(
                    Finding(start, end, span.entity, entity.kind, entity.action, span.score, *origin)
                )
        return findings


def _named(spans: Iterable[Span], rule: str) -> Iterator[Span]:
    return (span if span.rule else span._replace(rule=rule) for span in spans)


def _replacement_pattern(mask: str) -> re.Pattern[str]:
    """Matches the mask and the old age that rewriting writes, which detectors must not read again."""
    mask = Normalised(mask).text
    # A mask of "***" is also markup, and one of "X" is also in "Xavier": skipping those would miss names.
    if not any(map(str.isalpha, mask)):
        return re.compile(re.escape(OLD_AGE))
    before = r"(?<![^\s(\[])" if mask[0].isalnum() else ""
    after = r"(?![^\s)\],.;:])(?!\.\w)" if mask[-1].isalnum() else ""
    return re.compile(f"{re.escape(OLD_AGE)}|{before}{re.escape(mask)}{after}")
