"""Every assessment and sign-off, read from the audit log, and which failures still stand."""

from collections.abc import Sequence
from typing import Any

from paravent.evidence.cohort.verdicts import FAIL, INCONCLUSIVE, PASS
from paravent.services.context import Context

ASSESSED, SIGNED_OFF = "risk.assess", "risk.sign_off"
FORMAT = 2  # Format 1 tested neither gaps nor exact ages.

_SHOWN = (
    *("id", "recipient", "date", "expires", "k", "subjects", "documents"),
    *("verdict", "tests", "table", "generalisation"),
)
_SHOWN_OF_SIGN_OFF = ("by", "date", "purpose", "means", "override")

Entry = dict[str, Any]


class AssessmentLog:
    """Holds the assessments, oldest first. Verify the audit log before relying on it."""

    def __init__(self, context: Context) -> None:
        self.assessments: list[Entry] = [entry["details"] for entry in context.store.logged(ASSESSED)]
        self._sign_offs: dict[str, Entry] = {}
        self._overrides: dict[str, Entry] = {}
        for entry in context.store.logged(SIGNED_OFF):
            details = entry["details"]
            self._sign_offs[details["assessment"]] = details
            self._overrides |= dict.fromkeys(details.get("overridden", ()), details)

    def last(self, recipient: str) -> Entry | None:
        return next((each for each in reversed(self.assessments) if each["recipient"] == recipient), None)

    def sign_off(self, assessment: Entry) -> Entry | None:
        return self._sign_offs.get(assessment["id"])

    def unanswered(self, recipient: str) -> list[Entry]:
        """Returns the failures that no later pass answers.

        A pass that took generalising stands for the failure of the text as indexed, unless that is logged."""
        own = [each for each in self.assessments if each["recipient"] == recipient]
        return [
            each
            for place, each in enumerate(own)
            if (each["verdict"] == FAIL and not _is_answered(each, own[place + 1 :]))
            or (_hides_a_failure(each, own[:place]) and not _is_as_hard(own[-1], each))
        ]

    def standing_failures(self, recipient: str) -> list[Entry]:
        """Returns the failures that neither a later pass nor an override answers."""
        last = self.last(recipient)
        return [each for each in self.unanswered(recipient) if last and not self._is_overridden(each, last)]

    def listed(self) -> list[Entry]:
        """Lists every assessment, newest first, with no path and no hash of a text."""
        recipients = {each["recipient"] for each in self.assessments} - {None}
        standing = {each["id"] for name in recipients for each in self.standing_failures(name)}
        return [
            shown(each)
            | {
                "sign_off": shown_sign_off(self.sign_off(each)),
                "stands": each["id"] in standing,
                "overridden": each["id"] in self._overrides,
            }
            for each in reversed(self.assessments)
        ]

    def _is_overridden(self, failure: Entry, last: Entry) -> bool:
        """An override was given for one export. It lapses if a less generalised one is to leave."""
        override = self._overrides.get(failure["id"])
        signed = (each for each in self.assessments if override and each["id"] == override["assessment"])
        return any(_level(last) >= _level(each) for each in signed)


def shown(assessment: Entry) -> Entry:
    return {key: assessment.get(key) for key in _SHOWN}


def shown_sign_off(sign_off: Entry | None) -> Entry | None:
    return sign_off and {key: sign_off.get(key) for key in _SHOWN_OF_SIGN_OFF}


def _hides_a_failure(assessment: Entry, earlier: Sequence[Entry]) -> bool:
    logged = (each for each in earlier if each["verdict"] == FAIL and each["k"] >= assessment["k"])
    return (
        assessment["verdict"] == PASS
        and _level(assessment) > 0
        and not any(each.get("inputs") == assessment["inputs"] for each in logged)
    )


def _is_answered(failure: Entry, later: Sequence[Entry]) -> bool:
    return any(_repeats(each, failure) and _holds_for(each, later[-1]) for each in later)


def _repeats(later: Entry, failure: Entry) -> bool:
    """Tells whether a later assessment passed a test at least as hard: as large a k, and the same files."""
    if later["verdict"] != PASS or later["k"] < failure["k"]:
        return False
    kept = "inputs" if "inputs" in failure else "files"  # Format 1 kept only the files' paths.
    needed = dict(failure[kept])
    if failure["tests"]["linkage"]["verdict"] == INCONCLUSIVE:
        needed.pop("outside", None)  # That table showed nothing, and could never pass.
    return needed.items() <= dict(later.get(kept, {})).items()


def _holds_for(passed: Entry, last: Entry) -> bool:
    """Tells whether a pass says anything of the text that would leave, which is the last assessment's."""
    if passed["basis"]["index"] == last["basis"]["index"]:
        return bool(passed.get("text") == last.get("text"))
    return _is_as_hard(last, passed)


def _is_as_hard(last: Entry, passed: Entry) -> bool:
    """Tells a registry that was kept up to date, or added to, from one that was trimmed or swapped."""
    if last["k"] < passed["k"] or not set(passed.get("inputs", ())) <= set(last.get("inputs", ())):
        return False
    table, before = last.get("table"), passed.get("table")
    if not (table and before):
        return not before
    return bool(table["fingerprint"] == before["fingerprint"]) or (
        table["people"] >= min(before["people"], last["subjects"])
        and set(passed["compared"]) <= set(last["compared"])
    )


def _level(assessment: Entry) -> int:
    return int((assessment.get("generalisation") or {"level": 0})["level"])
