import schemathesis
from hypothesis import Phase, given, settings, strategies as st
from schemathesis import GenerationMode

from tests.server.serving import bearer, new_subject

EXAMPLES = 12  # For each operation, valid then invalid.


def test_generated_requests_meet_no_server_error(server):
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
    statuses = []

    def exercise(operation, mode):
        subject = new_subject()
        if operation.body:
            server.ingest(subject, "Toux sèche.")

        @settings(max_examples=EXAMPLES, phases=[Phase.generate])
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def run(case, is_known):
            # A made-up id stops at "no such subject", so half of the requests get a real one.
            if is_known and isinstance(case.body, dict) and not operation.path.endswith("/find"):
                case.body["subject"] = subject["id"]
            reply = case.call(
                base_url=server.url, headers=bearer(server.key), timeout=120, allow_redirects=False
            )
            statuses.append(reply.status_code)
            assert reply.status_code < 500, (operation.label, reply.text)

        run()

    for operation in (result.ok() for result in schema.get_all_operations()):
        exercise(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            exercise(operation, GenerationMode.NEGATIVE)
    assert statuses.count(200) > 50 and statuses.count(400) > 50
