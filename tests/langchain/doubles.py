"""A chat model that records and recites, and a callback handler that records."""

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI
from pydantic import Field


class Recorder(BaseChatModel):
    model_name: str = "recorder"
    replies: list = Field(default_factory=lambda: ["Rien à signaler."], repr=False)
    calls: list = Field(default_factory=list, repr=False)

    @property
    def _llm_type(self):
        return "recorder"

    def bind_tools(self, tools, **kwargs):
        return self.bind(tools=tools, **kwargs)

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        self.calls.append(([message.model_dump() for message in messages], stop, kwargs))
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(reply) if isinstance(reply, str) else reply)]
        )


class Streamer(Recorder):
    """Its replies are the chunks of one answer."""

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        for chunk in self.replies:
            self.calls.append(chunk)
            yield ChatGenerationChunk(message=chunk)


class Tracer(BaseCallbackHandler):
    def __init__(self):
        self.seen = []

    def _note(self, *arguments, **details):
        self.seen.append(repr((arguments, details)))

    on_chat_model_start = on_llm_new_token = on_llm_end = on_llm_error = _note
    on_chain_start = on_chain_end = on_retriever_start = on_retriever_end = _note


def openai_at(server, **options):
    return ChatOpenAI(base_url=server.url, api_key="unused", model="scripted", **options)
