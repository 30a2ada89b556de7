"""What a policy may say. docs/policies.md describes each field."""

import hashlib
import json
from functools import cached_property
from os import PathLike
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, ValidationError, field_validator, model_validator

from paravent.alias_format import DEFAULT_MASK
from paravent.errors import ConfigurationError
from paravent.finding import Action, Kind
from paravent.hosts import is_this_machine
from paravent.policies.entities import KINDS, LABELS, with_narrower_types
from paravent.policies.fields import EntityName, Expression, PolicyPart, Word
from paravent.policies.files import read_policy
from paravent.policies.presidio import Presidio
from paravent.validation import describe

_ONLY_FOR = {"generalise": {"AGE", "DATE", "BIRTH_DATE", "POSTCODE"}, "shift": {"DATE", "BIRTH_DATE"}}


class EntityRule(PolicyPart):
    action: Action
    kind: Kind
    label: EntityName


class SitePattern(PolicyPart):
    """Describes an expression of the site. With `context`, a match counts only shortly after such a word."""

    entity: EntityName
    regex: Expression
    context: tuple[Word, ...] = ()


class Detectors(PolicyPart):
    """Names the models that run beside the rules and the subject's identity, which always do."""

    tagger: Word | Literal[False] = "builtin"  # Or a folder that `paravent train` wrote.
    spacy: Word | None = None
    huggingface: Word | None = None
    llm: bool = False


class GuardRules(PolicyPart):
    output: Literal["block", "mask"] = "block"
    quasi: Literal["pass", "block"] = "pass"
    real_value_tools: tuple[Word, ...] = ()
    timeout_seconds: float = Field(default=60, gt=0)
    unplaced_models: Literal["allow", "block"] = "allow"  # A model of the user's class that shows no address.


class Recipient(PolicyPart):
    """Describes an LLM or the receiver of an export. Outside the perimeter it gets nothing unless allowed."""

    url: str | None = None
    perimeter: Literal["inside", "outside"] = "outside"
    allow_pseudonymised: bool = False
    identifiers: Literal["alias", "block"] = "alias"

    @field_validator("url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        if url is not None and _origin(url) is None:
            raise ValueError("expected an address that starts with http:// or https://")
        return url

    @property
    def may_receive(self) -> bool:
        return self.perimeter == "inside" or self.allow_pseudonymised


class Retention(PolicyPart):
    """Says how long data is kept. None keeps it until it is erased."""

    way_back_days: PositiveInt | None = None
    records_days: PositiveInt | None = None
    remember_erased: bool = True


class Policy(PolicyPart):
    """Says what is hidden, how, and from whom. Build one with `Policy.load`."""

    version: Literal[1]
    name: Word
    reversible: bool = True
    mask: Word = DEFAULT_MASK
    entities: dict[EntityName, EntityRule]
    patterns: tuple[SitePattern, ...] = ()
    hide_words: dict[EntityName, tuple[Word, ...]] = Field(default={})
    keep_words: tuple[Word, ...] = ()
    detectors: Detectors = Detectors()
    presidio: Presidio = Presidio()
    guard: GuardRules = GuardRules()
    recipients: dict[Word, Recipient] = Field(default={})
    retention: Retention = Retention()

    @classmethod
    def load(cls, source: "Policy | str | PathLike[str]") -> "Policy":
        """Reads a shipped policy by its name, or a YAML file by its path."""
        if isinstance(source, Policy):
            return source
        try:
            return cls.model_validate(read_policy(source))
        except ValidationError as error:
            raise ConfigurationError(f"Policy {source}: {describe(error)}. See docs/policies.md.") from None

    @cached_property
    def hash(self) -> str:
        """Hashes the settled content, so comments and layout do not count and a parent's change does."""
        content = json.dumps(self.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    def recipient_at(self, url: str) -> Recipient:
        """Returns the recipient at an address. One that is not listed is inside only on this machine."""
        origin = _origin(url)
        for recipient in self.recipients.values():
            if recipient.url and _origin(recipient.url) == origin:
                return recipient
        return Recipient(perimeter="inside" if origin and is_this_machine(origin[1]) else "outside")

    @field_validator("entities", mode="before")
    @classmethod
    def _complete_rules(cls, entities: Any) -> Any:
        if not isinstance(entities, dict):
            return entities
        rules = {}
        for entity, rule in with_narrower_types(entities).items():
            written = rule if isinstance(rule, dict) else {"action": rule}
            rules[entity] = {
                "kind": KINDS.get(entity, "direct"),
                "label": LABELS.get(entity, entity),
            } | written
        return rules

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        found = {*LABELS, *self.hide_words, *(pattern.entity for pattern in self.patterns)}
        found |= set(self.presidio.entities.values())
        if missing := sorted(found - set(self.entities)):
            listed = ", ".join(missing[:4]) + ("..." if len(missing) > 4 else "")
            raise ValueError(f'no action for {listed} (list it under "entities", or add "extends: hds")')
        found |= self.presidio.unmapped_entities
        if unknown := sorted(set(self.entities) - found):
            raise ValueError(f"unknown entity {unknown[0]} (correct it, or give it a pattern or words)")
        for entity, rule in self.entities.items():
            if entity not in _ONLY_FOR.get(rule.action, found):
                raise ValueError(f'{entity} cannot take the action "{rule.action}"')
        return self


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        pass
    return None
