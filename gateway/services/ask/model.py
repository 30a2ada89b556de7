"""The gateway's own model, as `ask` calls it."""

from collections.abc import Callable

from paravent.connectors.llm import ChatClient
from paravent.connectors.llm_reply import ModelReply, empty_answer, says_cut, split_thinking
from paravent.errors import ConfigurationError, ParaventError, UnavailableError
from paravent.services.context import Context

Messages = list[dict[str, str]]


def own_model(context: Context) -> Callable[[Messages], ModelReply] | None:
    if context.llm is None:
        return ChatClient(context.settings).answer if context.settings.llm_url else None
    if not callable(getattr(context.llm, "invoke", None)):
        raise ConfigurationError("llm= takes the address of an endpoint, or a LangChain chat model.")

    def complete(messages: Messages) -> ModelReply:
        try:
            # No inherited callbacks: they would see the answer before the guard does.
            reply = context.llm.invoke(messages, {"callbacks": []})
            _, text = split_thinking(reply if isinstance(reply, str) else str(reply.text))
            if not text.strip():
                raise empty_answer()
            return ModelReply(text, not says_cut(getattr(reply, "response_metadata", {})))
        except ParaventError:
            raise
        except Exception as error:  # noqa: BLE001 - providers share no error root, and may quote the prompt
            cause = type(error).__name__
        raise UnavailableError(f"The chat model failed ({cause}). Check its settings, and try again.")

    return complete
