"""Text in, findings out: every detector proposes, and the proposals are united."""

from collections.abc import Sequence
from functools import cached_property

from paravent.alias_format import ALIAS, OLD_AGE
from paravent.detect import identity
from paravent.detect.births import with_birth_dates
from paravent.detect.doubts import without_medicine
from paravent.detect.llm_reader import LlmReader
from paravent.detect.models import rule_analyser, taggers
from paravent.detect.neighbours import neighbours
from paravent.detect.page import Page
from paravent.detect.repeats import repeats
from paravent.detect.rule import Extent
from paravent.detect.site import SiteRules
from paravent.detect.span import Span
from paravent.detect.tables import table_spans
from paravent.detect.unite import Cover, unite, without_explained
from paravent.detect.values import Token, tokens_of
from paravent.detect.version import RULES_VERSION
from paravent.errors import DetectionError, ParaventError
from paravent.finding import Finding, Known
from paravent.normalise import Normalised, fold
from paravent.policies.schema import Policy
from paravent.settings import Settings
from paravent.subject import Subject

_DOUBTFUL = 0.1


class Detector:
    """Thread-safe, and cheap to build: patterns and models are loaded once in a process, on first use.
    It does not promise to find everything; docs/detection.md says what it misses."""

    def __init__(self, policy: Policy, settings: Settings | None = None) -> None:
        self._policy = policy
        self._site = SiteRules(policy)
        self._labels = {rule.label for rule in policy.entities.values()}
        self._reader = LlmReader(policy, settings or Settings.load()) if policy.detectors.llm else None

    @cached_property
    def method(self) -> str:
        """The names and versions of what runs."""
        versions = {name: tagger.version for name, tagger in taggers(self._policy.detectors).items()}
        versions |= {"llm": self._reader.version} if self._reader else {}
        return " + ".join(
            f"{name} {version}" for name, version in ({"rules": RULES_VERSION} | versions).items()
        )

    def find(self, text: str, subject: Subject | None = None, known: Sequence[Known] = ()) -> list[Finding]:
        """Sorted, never overlapping, with offsets in `text`."""
        try:
            return self._find(text, subject, [item for item in known if item.entity in self._policy.entities])
        except ParaventError as error:
            message = str(error)
        except Exception as error:  # noqa: BLE001
            message = (
                f"Detection failed ({type(error).__name__}), so the text was stopped. Run `paravent doctor`."
            )
        # Raised out here, so that it is not chained to an error that may quote the text.
        raise DetectionError(message)

    def _find(self, text: str, subject: Subject | None, known: Sequence[Known]) -> list[Finding]:
        normalised = Normalised(text)
        page = Page(normalised.text, self._aliases(normalised.text))
        tokens = tokens_of(fold(page.text))

        spans = self._proposals(page, tokens)
        spans += self._site.spans(page, tokens)
        spans += identity.known_spans(page, tokens, subject, known)
        if page.is_mended and (subject or known):
            spans += identity.known_spans(page, tokens_of(page.folded), subject, known)
        spans = with_birth_dates(spans, page, identity.birth_dates(subject, known))
        return self._findings(unite(spans, page, self._policy), normalised)

    def _proposals(self, page: Page, tokens: list[Token]) -> list[Span]:
        """What rules and models find, less the site's `keep_words`."""
        kept = Cover(self._site.kept(tokens))

        def settled(spans: list[Span]) -> list[Span]:
            return without_explained(
                [span for span in spans if not kept.holds(span.start, span.end)], self._policy
            )

        spans = settled([*rule_analyser().spans(page), *table_spans(page), *self._tagged(page)])
        spans = settled([*spans, *neighbours(spans, page)])
        if self._reader:
            spans = settled([*spans, *self._reader.spans(page, Cover(spans), self._tagged(page, _DOUBTFUL))])
        ruled = [span for span in spans if span.source == "rules"]
        seen = Cover(ruled)
        modelled = [span for span in spans if not seen.holds(span.start, span.end)]
        return settled(
            [*spans, *repeats(ruled, page, tokens, "repeat"), *repeats(modelled, page, tokens, "tagger")]
        )

    def _tagged(self, page: Page, *threshold: float) -> list[Span]:
        spans = (
            span._replace(source=name)
            for name, tagger in taggers(self._policy.detectors).items()
            for span in tagger.tag(page.text, *threshold)
        )
        blanks = Cover(page.blanks())
        return list(
            without_medicine((part for span in spans for part in blanks.outside(span, page.text)), page)
        )

    def _aliases(self, text: str) -> list[Extent]:
        extents = [alias.span() for alias in ALIAS.finditer(text) if alias["label"] in self._labels]
        for fixed in {"[REDACT]", OLD_AGE}:
            start = -len(fixed)
            while (start := text.find(fixed, start + len(fixed))) >= 0:
                extents.append((start, start + len(fixed)))
        return sorted(extents)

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
