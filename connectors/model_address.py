"""Where a LangChain model sends its requests, as far as its attributes tell."""

import sys
from collections.abc import Iterator
from functools import reduce
from typing import Any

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


def leaf_models(model: Any) -> Iterator[Any]:
    from langchain_core.runnables import RunnableWithFallbacks
    from langchain_core.runnables.base import RunnableBindingBase

    if isinstance(model, RunnableBindingBase):
        yield from leaf_models(model.bound)
    elif isinstance(model, RunnableWithFallbacks):
        for each in model.runnables:
            yield from leaf_models(each)
    else:
        yield model


def proxies_of(model: Any) -> list[str]:
    return [str(proxy) for name in _PROXIES if (proxy := _attribute(model, name))]


def address_of(model: Any) -> str | None:
    return next((str(url) for path in _ADDRESSES if (url := _attribute(model, path))), None)


def _attribute(model: Any, path: str) -> Any:
    return reduce(lambda value, name: getattr(value, name, None), path.split("."), model)


def runs_here(model: Any) -> bool:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseLanguageModel

    if not isinstance(model, BaseLanguageModel | Embeddings):
        return False  # A chain, or a model chosen at run time, can lead anywhere.
    providers = [kind.__name__ for kind in type(model).__mro__ if _is_provider(kind.__module__)]
    if providers[:1] == ["ChatHuggingFace"]:
        return runs_here(getattr(model, "llm", None))
    return not providers or providers[0] in _RUN_IN_PROCESS


def _is_provider(module: str) -> bool:
    package = module.partition(".")[0]
    is_installed = "site-packages" in (getattr(sys.modules.get(package), "__file__", None) or "")
    is_named_so = package.startswith("langchain_") or ("langchain" in module and is_installed)
    return is_named_so and package not in _NOT_PROVIDERS
