"""LangChain's own types, with Paravent behind them. See docs/langchain.md."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from paravent.errors import ConfigurationError
from paravent.langchain.chat import GuardedChatModel
from paravent.langchain.embeddings import GuardedEmbeddings
from paravent.langchain.transformer import ParaventTransformer
from paravent.langchain.vectorstore import ParaventVectorStore

if TYPE_CHECKING:
    from paravent.langchain.middleware import ParaventMiddleware

__all__ = [
    "GuardedChatModel",
    "GuardedEmbeddings",
    "ParaventMiddleware",
    "ParaventTransformer",
    "ParaventVectorStore",
]


def __getattr__(name: str) -> Any:
    if name != "ParaventMiddleware":
        raise AttributeError(f"module 'paravent.langchain' has no attribute {name!r}")
    if find_spec("langchain") is None:
        raise ConfigurationError('ParaventMiddleware needs the "agents" extra: pip install ".[agents]".')
    from paravent.langchain.middleware import ParaventMiddleware

    return ParaventMiddleware
