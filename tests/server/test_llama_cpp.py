"""What only a real llama.cpp server shows. The tests that take `real_llm` run against it too."""

import openai
import pytest

from tests.real_llm import LLAMA_WINDOW
from tests.server.serving import LETTERS, ODILE, serving

pytestmark = pytest.mark.soak


@pytest.fixture(scope="module")
def create(tmp_path_factory, llama_cpp_llm):
    folder = tmp_path_factory.mktemp("llama-chat")
    (folder / "masking.yaml").write_text(
        "extends: hds\nguard: {output: mask}"
    )  # So small a model may write a name.
    with serving(folder / "data", policy=str(folder / "masking.yaml"), llm_url=llama_cpp_llm.url) as server:
        server.ingest(ODILE, LETTERS[ODILE["id"]])
        completions = server.openai().chat.completions
        yield lambda *texts, model="paravent", **options: completions.create(
            model=model,
            messages=[
                text if isinstance(text, dict) else {"role": "user", "content": text} for text in texts
            ],
            **{"temperature": 0, "max_completion_tokens": 12} | options,
        )


def test_the_model_makes_sense_and_a_cut_is_told(create):
    assert (
        "Paris"
        in create("What is the capital of France?", extra_body={"top_k": 40}).choices[0].message.content
    )
    cut = create("Tell me a long story.", max_completion_tokens=4)
    assert (cut.complete, cut.choices[0].finish_reason, cut.usage.completion_tokens) == (False, "length", 4)


def test_a_record_is_read_in_a_stream_with_no_false_alarm(create):
    chunks = list(create("Que prend Mme Vasseur ?", model="paravent-record", stream=True))
    opening, answer, *_ = "".join(chunk.choices[0].delta.content or "" for chunk in chunks).split("\n\n")
    assert "« Vasseur »" in opening and not answer.startswith(">")
    assert not any(getattr(chunk, "warnings", None) for chunk in chunks)


@pytest.mark.parametrize("stream", [False, True])
def test_a_prompt_past_the_window_is_refused_by_name(create, stream):
    with pytest.raises(openai.BadRequestError) as raised:
        create("oui " * LLAMA_WINDOW, stream=stream)
    assert raised.value.body["cause"] == "prompt_too_long"


def test_a_tools_result_and_a_schema_are_taken(create):
    call = {"id": "call_1", "type": "function", "function": {"name": "dose", "arguments": "{}"}}
    turns = (
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": "5 mg"},
    )
    schema = {
        "type": "object",
        "properties": {"known": {"type": "boolean"}},
        "required": ["known"],
        "additionalProperties": False,
    }
    shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
    reply = create("Is the dose known?", *turns, response_format=shape, max_completion_tokens=40)
    assert '"known"' in reply.choices[0].message.content and reply.complete
