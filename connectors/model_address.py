"""Where a LangChain model sends its requests, as far as its attributes tell."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import islice
from types import ModuleType
from typing import Any

from pydantic import AnyUrl, BaseModel, SecretStr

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
_URL = re.compile(r"(?:https?|wss?|grpcs?|tcp)://\S+", re.IGNORECASE)
_HOST = re.compile(r"(?:localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+(?=:\d))(?::\d+)?(?:/\S*)?")
_NAMES_ADDRESS = re.compile(
    r"(?:^|_)(?:url|uri|host|hostname|server|endpoint|address|addr|base)s?$", re.IGNORECASE
)
_DEEPEST = 3  # As in model.client.config["url"].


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


def destinations(model: Any) -> list[Any]:
    """Returns the addresses that a model shows and, if its class is the user's, the models that it holds."""
    from langchain_core.language_models import BaseChatModel

    found: list[Any] = [url] if (url := address_of(model)) else []
    if is_own_class(model):
        kinds = [kind for kind in type(model).__mro__ if _is_own(kind)]
        held = {name: value for kind in reversed(kinds) for name, value in vars(kind).items()} | _fields(
            model
        )
        # Every model has these, and a tracer's address is not where the prompt is answered.
        for name in held.keys() - BaseChatModel.model_fields.keys():
            found += () if name.startswith("__") else _leads(name, held[name], model, _DEEPEST)
    return found


def _leads(name: str, value: Any, owner: Any, depth: int) -> Iterator[Any]:
    if isinstance(value, str | AnyUrl | SecretStr) or type(value).__name__ == "URL":
        written = (value.get_secret_value() if isinstance(value, SecretStr) else str(value)).strip()
        if _URL.fullmatch(written):
            yield written
        elif _NAMES_ADDRESS.search(name) and _HOST.fullmatch(written):
            yield f"http://{written}"
    elif not depth or value is owner or isinstance(value, type | ModuleType):
        return
    elif models := [each for each in leaf_models(value) if _is_model(each)]:
        yield from models
    elif isinstance(value, list | tuple):
        for each in value[:16]:
            if not isinstance(each, str | Mapping | list | tuple) or _NAMES_ADDRESS.search(name):
                yield from _leads(name, each, owner, depth - 1)
    elif url := address_of(value):
        yield url
    else:
        for key, each in islice((value if isinstance(value, Mapping) else _fields(value)).items(), 200):
            yield from _leads(str(key), each, owner, depth - 1)


def _fields(holder: Any) -> dict[str, Any]:
    hidden = (holder.__pydantic_private__, holder.__pydantic_extra__) if isinstance(holder, BaseModel) else ()
    return {
        name: value
        for each in (getattr(holder, "__dict__", None), *hidden)
        for name, value in (each or {}).items()
    }


def is_own_class(model: Any) -> bool:
    """Tells whether a model is of a class that its user wrote, and that builds on no provider's."""
    return _is_own(type(model)) and _is_model(model) and not _providers(model)


def _attribute(model: Any, path: str) -> Any:
    return reduce(lambda value, name: getattr(value, name, None), path.split("."), model)


def runs_here(model: Any) -> bool:
    """Tells whether a model with no address is of a class that is known to run in this process."""
    if not _is_model(model):
        return False  # A chain, or a model chosen at run time, can lead anywhere.
    providers = _providers(model)
    if providers[:1] == ["ChatHuggingFace"]:
        return runs_here(getattr(model, "llm", None))
    return providers[0] in _RUN_IN_PROCESS if providers else not is_own_class(model)


def _is_model(value: Any) -> bool:
    from langchain_core.embeddings import Embeddings
    from langchain_core.language_models import BaseLanguageModel

    return isinstance(value, BaseLanguageModel | Embeddings)


def _providers(model: Any) -> list[str]:
    return [kind.__name__ for kind in type(model).__mro__ if _is_provider(kind.__module__)]


def _is_own(kind: type) -> bool:
    return kind.__module__.partition(".")[0] not in _NOT_PROVIDERS


def _is_provider(module: str) -> bool:
    package = module.partition(".")[0]
    is_installed = "site-packages" in (getattr(sys.modules.get(package), "__file__", None) or "")
    is_named_so = package.startswith("langchain_") or ("langchain" in module and is_installed)
    return is_named_so and package not in _NOT_PROVIDERS
