"""Where a model runs, and so what the policy lets it receive."""

from collections.abc import Iterator
from typing import Any

from paravent.connectors.model_address import address_of, leaf_models, proxies_of, runs_here
from paravent.errors import ConfigurationError
from paravent.policies.schema import Policy, Recipient
from paravent.services.ask.conversation import IN_PROCESS
from paravent.services.context import Context


def configured_recipient(context: Context) -> Recipient:
    """Returns the recipient that the gateway's own LLM is."""
    if context.llm is not None:
        return model_recipient(context.policy, context.llm)
    url = context.settings.llm_url
    return context.policy.recipient_at(url.strip()) if url else IN_PROCESS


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
        recipients = [recipient for each in models for recipient in _recipients(policy, each)]
        strictest = min(recipients, key=lambda each: (each.may_receive, each.identifiers == "alias"))
        is_inside = all(each.perimeter == "inside" for each in recipients)
        if is_inside or strictest.perimeter == "outside":
            return strictest
        return strictest.model_copy(update={"perimeter": "outside", "allow_pseudonymised": True})
    named = recipient_named(policy, name)
    if named.url and any((url := address_of(each)) and policy.recipient_at(url) != named for each in models):
        raise ConfigurationError(
            f'The model is not at the address of recipient "{name}". Correct one of them.'
        )
    return named


def _recipients(policy: Policy, model: Any) -> Iterator[Recipient]:
    if url := address_of(model):
        yield policy.recipient_at(url)
    else:
        yield IN_PROCESS if runs_here(model) else Recipient(perimeter="outside")
    for proxy in proxies_of(model):
        if not url or not url.startswith("https:"):  # Otherwise the proxy relays ciphertext.
            yield policy.recipient_at(proxy)
