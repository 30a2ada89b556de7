import pytest

from paravent import ParaventError, Policy
from paravent.policies.files import SHIPPED


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_policy_hides_every_direct_identifier(name):
    rules = Policy.load(name).entities.values()
    assert {rule.action for rule in rules if rule.kind == "direct"} <= {"alias", "mask"}


def test_the_hash_follows_the_content_and_not_the_layout(policy_with):
    first = policy_with("entities: {DATE: shift}")
    assert policy_with("# A comment\nentities:\n  DATE: shift").hash == first.hash
    assert policy_with("entities: {DATE: mask}").hash != first.hash


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("entites: {}", "entites: unknown field"),
        ("entities: {PERSN: alias}", "unknown entity PERSN"),
        ("entities: {PERSON: hide}", "entities.PERSON.action"),
        ("entities: {PERSON: shift}", 'PERSON cannot take the action "shift"'),
        ("entities: {DATE: keep, DATE: mask}", "given twice"),
        ("patterns: [{entity: OTHER_ID, regex: '('}]", "not a regular expression"),
        ("patterns: [{entity: BADGE, regex: 'B\\d+'}]", "no action for BADGE"),
        ("entities: [", "invalid YAML"),
        ("version: 2", "version"),
    ],
)
def test_a_broken_policy_is_refused_in_one_line_that_names_the_cause(policy_with, lines, cause):
    with pytest.raises(ParaventError, match=cause) as error:
        policy_with(lines)
    assert "\n" not in str(error.value)


def test_a_policy_that_extends_itself_is_refused(tmp_path):
    (tmp_path / "loop.yaml").write_text("extends: loop.yaml")
    with pytest.raises(ParaventError, match="loops"):
        Policy.load(tmp_path / "loop.yaml")


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://127.0.0.1:8000/v1", True),
        ("http://localhost:8000/v1", True),
        ("https://llm.hopital.example/v1", True),
        ("http://llm.hopital.example/v1", False),
        ("https://llm.hopital.example.cloud.example/v1", False),
        ("https://localhost@cloud.example/v1", False),
        ("http://localhost:4000/v1", False),
        ("nonsense", False),
    ],
)
def test_only_this_machine_and_listed_endpoints_are_inside_the_perimeter(policy_with, url, allowed):
    policy = policy_with(
        "recipients:\n  llm: {url: 'https://llm.hopital.example', perimeter: inside}\n"
        "  relay: {url: 'http://localhost:4000', perimeter: outside}"
    )
    assert policy.recipient_at(url).may_receive is allowed
