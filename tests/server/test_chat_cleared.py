from tests.server.serving import new_subject


def test_what_a_reviewer_cleared_reaches_the_model_and_comes_back(server, llm):
    subject, text = new_subject(), "Lot 8123456789 posé."
    held = server.hold(subject, text)
    server.api(f"review/{held}/release", clear=[{"start": 4, "end": 14}]).raise_for_status()
    llm.replies = [text]
    reply = server.openai().chat.completions.create(
        model="paravent",
        messages=[{"role": "user", "content": "Quel lot ?"}],
        extra_body={"subject": subject["id"]},
    )
    assert text in llm.requests[0]["messages"][0]["content"]
    assert reply.choices[0].message.content == text
