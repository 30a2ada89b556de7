"""A retriever whose callbacks never see the question, which often names the patient."""

from typing import Any

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import Field

_WITHHELD = "[question withheld]"


class ParaventRetriever(VectorStoreRetriever):
    k: int | None = None
    search_kwargs: dict[str, Any] = Field(default_factory=dict, repr=False)  # It may hold a subject's id.

    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(_WITHHELD, config, question=input, **kwargs)

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(_WITHHELD, config, question=input, **kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **kwargs: Any) -> list[Document]:
        question = kwargs.pop("question", query)
        return super()._get_relevant_documents(question, run_manager=run_manager, **self._with_k(kwargs))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        question = kwargs.pop("question", query)
        return await super()._aget_relevant_documents(
            question, run_manager=run_manager, **self._with_k(kwargs)
        )

    def _with_k(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        kwargs.pop("verbose", None)
        return kwargs if self.k is None else {"k": self.k} | kwargs
