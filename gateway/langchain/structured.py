"""Structured output. LangChain's own is a chain, whose steps would show callbacks the clear text."""

from collections.abc import Callable
from typing import Any

from langchain_core.exceptions import OutputParserException
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.utils.function_calling import convert_to_openai_tool
from langchain_core.utils.json import parse_json_markdown
from langchain_core.utils.pydantic import is_basemodel_subclass

from paravent.errors import ConfigurationError, ParaventError
from paravent.langchain.exchange import ANSWER_TOOL, response_format


class UnparsedAnswerError(OutputParserException, ParaventError):
    """It does not quote the answer, which may have been re-identified."""


class StructuredOutput(Runnable[LanguageModelInput, Any]):
    def __init__(
        self, model: BaseChatModel, schema: Any, method: str, strict: bool | None, raw: bool
    ) -> None:
        self._include_raw = raw
        is_model = isinstance(schema, type) and is_basemodel_subclass(schema)
        self._build: Callable[[Any], Any] = (lambda fields: schema(**fields)) if is_model else dict
        self._tool: str | None = None
        if method == "function_calling":
            self._tool = convert_to_openai_tool(schema)["function"]["name"]
            options: dict[str, Any] = {"tool_choice": "any", "strict": strict, ANSWER_TOOL: self._tool}
            self._model = model.bind_tools([schema], **options)
        elif method == "json_schema":
            self._model = model.bind(response_format=response_format(schema, strict))
        elif method == "json_mode":
            self._model = model.bind(response_format={"type": "json_object"})
        else:
            raise ConfigurationError("method is function_calling, json_schema or json_mode.")

    def invoke(self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return self._output(self._model.invoke(input, config, **kwargs))

    async def ainvoke(
        self, input: LanguageModelInput, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Any:
        return self._output(await self._model.ainvoke(input, config, **kwargs))

    def _output(self, answer: AIMessage) -> Any:
        parsed = error = None
        try:
            parsed = self._parse(answer)
        except (ValueError, TypeError):
            error = UnparsedAnswerError(
                "The answer does not fit the schema. Use str for a field that may hold an alias."
            )
        if self._include_raw:
            return {"raw": answer, "parsed": parsed, "parsing_error": error}
        if error:
            raise error
        return parsed

    def _parse(self, answer: AIMessage) -> Any:
        if self._tool is None:
            return self._build(parse_json_markdown(answer.text))
        calls = [call for call in answer.tool_calls if call["name"] == self._tool]
        return self._build(calls[0]["args"]) if calls else None
