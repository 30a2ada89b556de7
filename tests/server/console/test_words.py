"""Whatever the server or a screen can say has its words, in French and in English, in console/words/."""

import json
import re
from typing import get_args

import pytest

from paravent.audit import wording
from paravent.caller import PERMISSIONS
from paravent.finding import Action
from paravent.policies.entities import LABELS
from paravent.timeline.types import _SIGNS
from tests.server.console.codes import ROOT, SourceCodes, python_files

CONSOLE = ROOT / "gateway/server/console"
WORDS = {
    key: pair for file in CONSOLE.glob("words/*.json") for key, pair in json.loads(file.read_text()).items()
}
SCRIPTS = "\n".join(file.read_text() for file in CONSOLE.rglob("*.js") if file.name != "reference.js")
# Only a command, a program or a malformed request meets these.
NOT_IN_THE_CONSOLE = {
    *("changed", "not_deleted", "own_collection", "source_too_large", "no_store", "date_alias_compared"),
    *("file_not_found", "folder_empty", "no_path", "not_a_folder", "too_many_deletions"),
    *("client_left", "unsupported_media_type", "name"),
}
SIGN_IN = {"denied", "expired", "refused"}


@pytest.fixture(scope="module")
def source():
    return SourceCodes(python_files())


def missing(family, codes):
    return sorted(code for code in codes if f"{family}.{code}" not in WORDS)


def test_every_cause_is_worded(source):
    causes = source.causes()
    assert {"legal_hold", "other_patient", "subject_restricted", "rate_limited", "file_damaged"} <= causes
    assert {"page_blank", "page_stamp", "title_rows"} <= causes, "A reader's notes are worded as causes."
    own = re.findall(r'(?:new Failure|cause)\("(\w+)"', SCRIPTS)
    assert not missing("cause", {*causes - NOT_IN_THE_CONSOLE - SIGN_IN, *own})
    assert not missing("cause", (f"sign_in_{code}" for code in SIGN_IN))


def test_every_audit_action_is_worded(source):
    actions = source.actions()
    assert {"ingest", "sign_in", "sync.moved", "risk.assess", "store.restore", "guard.blocked"} <= actions
    assert not missing("action", {*actions, *(f"erased {scope}" for scope in wording.SCOPES)})


def test_no_key_is_worded_twice():
    keys = [
        key
        for file in CONSOLE.glob("words/*.json")
        for key in re.findall(r'(?m)^  "(.+?)":', file.read_text())
    ]
    assert sorted(keys) == sorted(WORDS)


@pytest.mark.parametrize(
    ("family", "codes"),
    [
        ("entity", LABELS),
        ("treatment", get_args(Action)),
        ("type", _SIGNS),
        ("lacks", PERMISSIONS),
        ("scope", wording.SCOPES),
        ("destroyed", wording.DESTROYED),
        ("mentions", wording.MENTIONS),
    ],
)
def test_every_code_of_a_list_is_worded(family, codes):
    assert not missing(family, codes)


def test_every_key_in_a_script_is_worded():
    calls = (
        "word|say|counted|labelled|button|submit|field|checkbox|card|empty|done|confirmed|dialogForm|report"
    )
    keys = set(re.findall(rf'\b(?:{calls})\("([\w.]+)"', SCRIPTS))
    assert len(keys) > 150 and not keys - WORDS.keys()


def test_each_entry_has_both_languages_with_the_same_blanks_and_names_no_command_or_variable():
    for key, (french, english) in WORDS.items():
        assert french and english, key
        assert set(re.findall(r"\{\w+\}", french)) == set(re.findall(r"\{\w+\}", english)), key
        assert not re.search(r"`|--\w|PARAVENT_|paravent \w|\w_\w", french + english), key
