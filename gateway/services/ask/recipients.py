"""Where a model runs, and so what the policy lets it receive."""

import sys
from collections.abc import Iterator
from functools import reduce
from typing import Any

from paravent.errors import ConfigurationError
from paravent.policies.schema import Policy, Recipient
from paravent.services.ask.conversation import IN_PROCESS
from paravent.services.context import Context

# The client's own address comes first: it has read the provider's environment variables.
_ADDRESSES = (
    "root_client.base_url",
    "client._client.base_url",
    "_client.base_url",
    "_client._client.base_url",
    "base_url",
    "openai_api_base",
    "azure_endpoint",
    "anthropic_api_url",
    "api_base",
    "endpoint",
    "endpoint_url",
    "inference_server_url",
    "llm.endpoint_url",
)
_PROXIES = ("openai_proxy", "anthropic_proxy")
_NOT_PROVIDERS = frozenset(["langchain_core", "langchain_tests", "paravent"])
_RUN_IN_PROCESS = frozenset(
    [
        *("ChatLlamaCpp", "ChatMLX", "HuggingFacePipeline"),
        *("HuggingFaceEmbeddings", "FastEmbedEmbeddings", "LlamaCppEmbeddings"),
    ]
)


def configured_recipient(context: Context) -> Recipient:
    """Returns the recipient that the gateway's own LLM is."""
    if context.llm is not None:
        return model_recipient(context.policy, context.llm)
    url = context.settings.llm_url
    return context.policy.recipient_at(url.strip()) if url else IN_PROCESS


def model_recipient(policy: Policy, model: Any, name: str | None = None) -> Recipient:
    """Places a LangChain model. `name` is one of the policy's recipients, for a model with no address."""
    models = list(_leaves(model))
    if name is None:
        recipients = [recipient for each in models for recipient in _recipients(policy, each)]
        return min(
            recipients, key=lambda recipient: (recipient.may_receive, recipient.identifiers == "alias")
        )
    if name not in policy.recipients:
        raise ConfigurationError(
            f'Policy "{policy.name}" has no recipient "{name}". Add it under recipients.'
        )
    named = policy.recipients[name]
    if named.url and any((url := _address(each)) and policy.recipient_at(url) != named for each in models):
        raise ConfigurationError(
            f'The model is not at the address of recipient "{name}". Correct one of them.'
        )
    return named


def _leaves(model: Any) -> Iterator[Any]:
    from langchain_core.runnables import RunnableWithFallbacks
    from langchain_core.runnables.base import RunnableBindingBase

    if isinstance(model, RunnableBindingBase):
        yield from _leaves(model.bound)
    elif isinstance(model, RunnableWithFallbacks):
        for each in model.runnables:
            yield from _leaves(each)
    else:
        yield model


def _recipients(policy: Policy, model: Any) -> Iterator[Recipient]:
    if url := _address(model):
        yield policy.recipient_at(url)
    else:
        yield IN_PROCESS if _runs_here(model) else Recipient(perimeter="outside")
    for proxy in filter(None, (_attribute(model, name) for name in _PROXIES)):
        if not url or not url.startswith("https:"):  # Otherwise the proxy relays ciphertext.
            yield policy.recipient_at(str(proxy))


def _address(model: Any) -> str | None:
    return next((str(url) for path in _ADDRESSES if (url := _attribute(model, path))), None)


def _attribute(model: Any, path: str) -> Any:
    return reduce(lambda value, name: getattr(value, name, None), path.split("."), model)


def _runs_here(model: Any) -> bool:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseLanguageModel

    if not isinstance(model, BaseLanguageModel | Embeddings):
        return False  # A chain, or a model chosen at run time, can lead anywhere.
    providers = [kind.__name__ for kind in type(model).__mro__ if _is_provider(kind.__module__)]
    if providers[:1] == ["ChatHuggingFace"]:
        return _runs_here(getattr(model, "llm", None))
    return not providers or providers[0] in _RUN_IN_PROCESS


def _is_provider(module: str) -> bool:
    package = module.partition(".")[0]
    is_installed = "site-packages" in (getattr(sys.modules.get(package), "__file__", None) or "")
    is_named_so = package.startswith("langchain_") or ("langchain" in module and is_installed)
    return is_named_so and package not in _NOT_PROVIDERS
