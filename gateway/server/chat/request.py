"""The fields of a chat completion request that are let in. docs/chat.md says what becomes of each."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, model_validator

from paravent.limits import MAX_PASSAGES
from paravent.server.shapes import Closed, Restoring, Retrieval, one_or_list

INSTRUCTING = ("system", "developer")

_BINARY_PARTS = ("image_url", "input_audio", "file")
_MOST = 2**31 - 1

CodeName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_.-]{1,64}$")]


def _refused(why: str, neutral: Any = None) -> Any:
    """Clients send some of these with the value that turns them off."""

    def check(value: Any) -> None:
        if value and value != neutral:
            raise ValueError(why)

    return BeforeValidator(check, json_schema_input_type=None)


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


NoTokens = Annotated[None, _refused("single tokens would pass the guard unread. Remove it")]
NoAudio = Annotated[None, _refused("the guard reads text only. Remove it", ["text"])]
NoFunctions = Annotated[None, _refused("functions are not served. Use tools")]
Dropped = Annotated[Any, Field(description="Never forwarded.")]


class Part(Closed):
    type: Literal["text", "refusal"]
    text: str | None = None
    refusal: str | None = None
    annotations: list[Any] | None = Field(default=None, description="Never forwarded.")
    id: str | None = Field(default=None, description="Added by LangChain. Never forwarded.")
    cache_control: Dropped = None

    @model_validator(mode="before")
    @classmethod
    def _is_text(cls, part: Any) -> Any:
        if isinstance(part, dict) and part.get("type") in _BINARY_PARTS:
            raise ValueError(f"a part of type {part['type']} is binary, and the guard reads text only")
        return part


Content = Annotated[list[Part], BeforeValidator(_as_parts, json_schema_input_type=str | list[Part])]


def text_of(content: list[Part] | None) -> str:
    """One text, so that the guard reads the parts side by side as the model will."""
    return "\n".join(filter(None, (text for part in content or () for text in (part.text, part.refusal))))


class Called(Closed):
    name: CodeName
    arguments: str
    parsed_arguments: Any = Field(None, description="Added by the openai client. Never forwarded.")


class ToolCall(Closed):
    id: str = Field(max_length=256)
    type: Literal["function"] = "function"
    function: Called
    index: int | None = None
    provider_specific_fields: Dropped = None


class Message(Closed):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: Content | None = None
    name: str | None = Field(None, description="Forwarded as a keyed hash.")
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = Field(None, max_length=256)
    annotations: list[Any] | None = Field(None, description="Never forwarded.")
    parsed: Any = Field(None, description="Added by the openai client. Never forwarded.")
    cache_control: Dropped = None
    provider_specific_fields: Dropped = None
    thinking_blocks: Dropped = None
    audio: NoAudio = None
    function_call: NoFunctions = None


class Named(Closed):
    name: CodeName


class Function(Named):
    description: str | None = None
    parameters: dict[str, Any] | None = None
    strict: bool | None = None


class Tool(Closed):
    type: Literal["function"]
    function: Function
    cache_control: Dropped = None


class ChosenTool(Closed):
    type: Literal["function"]
    function: Named


class ReplySchema(Named):
    description: str | None = None
    definition: dict[str, Any] | None = Field(None, alias="schema")
    strict: bool | None = None


class ResponseFormat(Closed):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: ReplySchema | None = None


class Prediction(Closed):
    type: Literal["content"]
    content: Content


class StreamOptions(Closed):
    include_usage: bool | None = None
    include_obfuscation: bool | None = None


class TemplateSwitches(BaseModel):
    """Any other key is dropped: it could put unguarded text in the prompt."""

    enable_thinking: bool | None = None
    thinking: bool | None = None


class Sampling(Closed):
    """None of these can hold text, so they are forwarded as they are."""

    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=-1, le=_MOST)
    min_p: float | None = Field(None, ge=0, le=1)
    repeat_penalty: float | None = Field(None, ge=-2, le=10)
    repetition_penalty: float | None = Field(None, ge=0, le=10)
    chat_template_kwargs: TemplateSwitches | None = None
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    max_tokens: int | None = Field(None, ge=1, le=_MOST)
    max_completion_tokens: int | None = Field(None, ge=1, le=_MOST)
    n: int | None = Field(None, ge=1, le=8)
    seed: int | None = Field(None, ge=-(2**63), lt=2**63)
    parallel_tool_calls: bool | None = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None = None
    verbosity: Literal["low", "medium", "high"] | None = None


class RuntimeOptions(Closed):
    """Front ends send these for Ollama's own API. How the model is run is the operator's choice."""

    mirostat: Dropped = None
    mirostat_eta: Dropped = None
    mirostat_tau: Dropped = None
    repeat_last_n: Dropped = None
    tfs_z: Dropped = None
    num_batch: Dropped = None
    num_ctx: Dropped = None
    num_gpu: Dropped = None
    num_keep: Dropped = None
    num_thread: Dropped = None
    use_mlock: Dropped = None
    use_mmap: Dropped = None
    keep_alive: Dropped = None
    think: Dropped = None


class Filtering(Retrieval):
    filter: dict[str, Any] | None = Field(
        None, description='On real values, such as {"date": {"$gte": "2025-01-01"}, "type": "biologie"}.'
    )


class Budgeting(Filtering):
    k: int | None = Field(None, ge=1, le=MAX_PASSAGES, description="So many passages, in place of a budget.")  # type: ignore[assignment]
    budget: int | None = Field(
        None, ge=1, le=_MOST, description="The most characters of record in the prompt."
    )


class ChatRequest(Sampling, RuntimeOptions, Budgeting, Restoring):
    model: str | None = Field(
        None, description='"paravent-record" finds the subject in the conversation. Any other name does not.'
    )
    messages: list[Message] = Field(min_length=1, max_length=2000)
    find_subject: bool = Field(False, description="Without `subject`, find it in the user's turns.")
    include_prompt: bool = Field(False, description="Return the messages that the model received.")
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    stop: Annotated[list[str], one_or_list(str)] | None = None
    tools: list[Tool] | None = Field(None, max_length=128)
    tool_choice: Literal["none", "auto", "required"] | ChosenTool | None = None
    response_format: ResponseFormat | None = None
    prediction: Prediction | None = None

    # They serve a provider's own records, not the answer.
    user: str | None = Field(None, description="Never forwarded.")
    metadata: dict[str, Any] | None = Field(None, description="Never forwarded.")
    safety_identifier: str | None = Field(None, description="Never forwarded.")
    prompt_cache_key: str | None = Field(None, description="Never forwarded.")
    prompt_cache_retention: str | None = Field(None, description="Never forwarded.")
    prompt_cache_options: Dropped = None
    cache_control: Dropped = None
    service_tier: str | None = Field(None, description="Never forwarded.")
    store: bool | None = Field(None, description="Never forwarded.")

    logprobs: NoTokens = None
    top_logprobs: NoTokens = None
    logit_bias: NoTokens = None
    audio: NoAudio = None
    modalities: NoAudio = None
    functions: NoFunctions = None
    function_call: NoFunctions = None

    @property
    def question(self) -> str:
        """What the record is searched for: the user's last words."""
        return text_of(self.messages[self._asked_at[-1]].content) if self._asked_at else ""

    @property
    def history(self) -> list[dict[str, str]]:
        earlier = self.messages[: self._asked_at[-1]] if self._asked_at else []
        return [{"role": message.role, "content": text_of(message.content)} for message in earlier]

    def since(self, questions: int) -> Self:
        """Keeps the instructions, and the conversation from so many of the user's turns before the last."""
        if questions + 1 >= len(self._asked_at):
            return self
        start = self._asked_at[-questions - 1]
        instructions = [each for each in self.messages[:start] if each.role in INSTRUCTING]
        return self.model_copy(update={"messages": instructions + self.messages[start:]})

    @property
    def _asked_at(self) -> list[int]:
        spoken = enumerate(self.messages)
        return [place for place, each in spoken if each.role == "user" and text_of(each.content).strip()]

    @property
    def wants_usage(self) -> bool:
        return bool(self.stream_options and self.stream_options.include_usage)

    @property
    def wants_json(self) -> bool:
        return self.response_format is not None and self.response_format.type != "text"
