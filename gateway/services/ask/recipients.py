"""Where a model runs, and so what the policy lets it receive."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from paravent.connectors.model_address import destinations, is_own_class, leaf_models, proxies_of, runs_here
from paravent.errors import ConfigurationError
from paravent.guard.addressee import Addressee
from paravent.policies.schema import Policy, Recipient
from paravent.services.ask.conversation import IN_PROCESS
from paravent.services.context import Context


def configured_recipient(context: Context) -> Recipient:
    """Returns the recipient that the gateway's own LLM is."""
    if context.llm is not None:
        return model_recipient(context.policy, context.llm)
    url = context.settings.llm_url
    return _at(context.policy, url.strip()) if url else IN_PROCESS


def recipient_named(policy: Policy, name: str) -> Recipient:
    if name not in policy.recipients:
        raise ConfigurationError(
            f'Policy "{policy.name}" has no recipient "{name}". Add it under recipients.'
        )
    return policy.recipients[name]


def model_recipient(policy: Policy, model: Any, name: str | None = None) -> Recipient:
    """Places a LangChain model. `name` is one of the policy's recipients, for a model with no address."""
    models = list(leaf_models(model))
    if name is None:
        return _strictest([recipient for each in models for recipient in _recipients(policy, each, set())])
    named = recipient_named(policy, name)
    for each in models if named.url else ():
        urls = [url for url in destinations(each) if isinstance(url, str)]
        if urls and named not in map(policy.recipient_at, urls):
            raise ConfigurationError(
                f'The model is not at the address of recipient "{name}". Correct one of them.'
            )
    return Addressee.of(named, name)


def _strictest(recipients: list[Addressee]) -> Addressee:
    strictest = min(recipients, key=lambda each: (each.may_receive, each.identifiers == "alias"))
    unplaced = next(filter(None, (each.unplaced_model for each in recipients)), None)
    changes: dict[str, Any] = {"unplaced_model": unplaced}
    if strictest.perimeter == "inside" and (outside := [r for r in recipients if r.perimeter == "outside"]):
        changes |= {"perimeter": "outside", "allow_pseudonymised": True, "name": outside[0].name}
    return strictest.model_copy(update=changes)


def _recipients(policy: Policy, model: Any, seen: set[int]) -> Iterator[Addressee]:
    seen.add(id(model))
    found = [each for each in destinations(model) if id(each) not in seen]
    urls = [each for each in found if isinstance(each, str)]
    for each in found:
        yield from [_at(policy, each)] if isinstance(each, str) else _recipients(policy, each, seen)
    if not found and is_own_class(model):
        yield Addressee(perimeter="inside", unplaced_model=type(model).__name__)
    elif not found:
        yield Addressee(perimeter="inside") if runs_here(model) else Addressee(name=type(model).__name__)
    if not urls or not urls[0].startswith("https:"):  # Otherwise a proxy relays ciphertext.
        yield from (_at(policy, proxy) for proxy in proxies_of(model))


def _at(policy: Policy, url: str) -> Addressee:
    recipient = policy.recipient_at(url)
    name = next((name for name, listed in policy.recipients.items() if listed is recipient), None)
    with suppress(ValueError):
        name = name or urlsplit(url).hostname
    return Addressee.of(recipient, name)
