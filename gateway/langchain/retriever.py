"""A retriever whose callbacks never see the question or its history, which often name the patient."""

from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.documents import Document
from langchain_core.runnables import RunnableConfig
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import Field

from paravent.errors import InputError
from paravent.langchain.subjects import SUBJECT_ID

Header = Literal["metadata", "text"] | None  # Where a passage gets its day, type and section.

_WITHHELD = "[question withheld]"
_QUESTION_KEYS, _HISTORY_KEYS = ("input", "question", "query"), ("chat_history", "history")
_SCOPE = ("subject", "filter", "reference", "cohort")


class ParaventRetriever(VectorStoreRetriever):
    """Takes a question, or a dict with the question under "input" and earlier turns under "chat_history"."""

    k: int | None = None
    header: Header = "metadata"
    # These may hold a subject's id. The search checks them, and its errors quote nothing.
    search_kwargs: dict[str, Any] = Field(default_factory=dict, repr=False)
    subject: Any = Field(None, repr=False)
    filter: Any = Field(None, repr=False)
    reference: Any = None
    cohort: Any = Field(None, repr=False)

    def invoke(
        self, input: str | Mapping[str, Any], config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return super().invoke(_WITHHELD, config, **_asked(input) | kwargs)

    async def ainvoke(
        self, input: str | Mapping[str, Any], config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await super().ainvoke(_WITHHELD, config, **_asked(input) | kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **kwargs: Any) -> list[Document]:
        question = kwargs.pop("question", query)
        return super()._get_relevant_documents(question, run_manager=run_manager, **self._options(kwargs))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        question = kwargs.pop("question", query)
        return await super()._aget_relevant_documents(
            question, run_manager=run_manager, **self._options(kwargs)
        )

    def _options(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        kwargs.pop("verbose", None)
        if kwargs.get("subject", "") is None:  # As from a chain's optional input: it lifts no scope.
            del kwargs["subject"]
        if "filter" in kwargs and _has_subject(self.search_kwargs.get("filter")) > _has_subject(
            kwargs["filter"]
        ):
            raise InputError(f'This filter would replace one on "{SUBJECT_ID}". Add that key to it.')
        scope = {name: value for name in _SCOPE if (value := getattr(self, name)) is not None}
        given = self.search_kwargs | kwargs
        if differing := [name for name, value in scope.items() if given.get(name, value) != value]:
            raise InputError(f"This retriever was made with another {differing[0]}. Give it in one place.")
        count = {} if self.k is None else {"k": self.k}
        return {"header": given.get("header", self.header)} | count | kwargs | scope


def _has_subject(filter: object) -> bool:
    return isinstance(filter, Mapping) and SUBJECT_ID in filter


def _asked(input: str | Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(input, Mapping):
        return {"question": input}
    question = next((input[key] for key in _QUESTION_KEYS if key in input), None)
    if question is None:
        raise InputError('A retriever takes a question, or a dict that has it under "input".')
    history = next((input[key] for key in _HISTORY_KEYS if key in input), ())
    if isinstance(history, list):  # Prompts also take pairs, such as ("human", "...").
        history = [
            dict(zip(("role", "content"), each, strict=False)) if isinstance(each, tuple) else each
            for each in history
        ]
    # A chain's input may carry the scope, which must not be dropped.
    scope = {name: input[name] for name in ("subject", "filter") if input.get(name) is not None}
    return {"question": question, "history": history} | scope
