import pytest
import schemathesis
from hypothesis import Phase, given, settings, strategies as st
from schemathesis import GenerationMode

from paravent.server.gate import PUBLIC
from tests.server.serving import bearer, new_subject, serving

EXAMPLES = 12  # For each operation, valid then invalid.
WHOLE_STORE = {"/api/v1/assessments", "/api/v1/dossier"}  # Each call measures every record.


@pytest.fixture
def server(tmp_path, llm):
    """One of its own, so that the time taken does not depend on what other tests stored."""
    with serving(tmp_path / "data", llm_url=llm.url) as served:
        yield served


def test_generated_requests_meet_no_server_error(server):
    schema = schemathesis.openapi.from_dict(server.get("/openapi.json").json())
    statuses = []

    def exercise(operation, mode):
        subject = new_subject()
        if operation.body:
            server.ingest(subject, "Toux sèche.")

        @settings(max_examples=3 if operation.path in WHOLE_STORE else EXAMPLES, phases=[Phase.generate])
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

    operations = [result.ok() for result in schema.get_all_operations()]
    # All but the fixed files are described, and so are exercised.
    hidden = [route for route in server.app.routes if not route.include_in_schema]
    assert all(route.permission == PUBLIC for route in hidden)
    assert len(operations) == len(server.app.routes) - len(hidden)
    for operation in sorted(operations, key=lambda each: each.path not in WHOLE_STORE):
        exercise(operation, GenerationMode.POSITIVE)
        if operation.body or operation.query:
            exercise(operation, GenerationMode.NEGATIVE)
    assert statuses.count(200) > 50 and statuses.count(400) > 50
