"""The recall to expect of a policy's detectors, from the measurement shipped with the package."""

import json
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from paravent.detect.detector import Detector
from paravent.policies.schema import Policy

MEASUREMENTS = Path(__file__).with_name("measurements.json")


def measurement(policy: Policy) -> dict[str, Any] | None:
    """Returns what `paravent evaluate --json` printed for these detectors, if they were measured."""
    return deepcopy(_measured(policy))


def estimated_coverage(policy: Policy) -> dict[str, Any] | None:
    """Gives the recall on a public set, not on this document. New rules or weights end `up_to_date`."""
    if not (found := _measured(policy)):
        return None
    return {
        "reference": found["reference"]["name"],
        "direct": deepcopy(found["recall"]["direct"]),
        "quasi": deepcopy(found["recall"]["quasi"]),
        "up_to_date": found["method"] == Detector(policy).method,
    }


def _measured(policy: Policy) -> dict[str, Any] | None:
    if policy.presidio.enabled:
        return None
    detectors = policy.detectors.model_dump()
    return next((found for found in _shipped() if found["detectors"] == detectors), None)


@cache
def _shipped() -> list[dict[str, Any]]:
    """Parses the file once, since every report quotes it. Callers get copies."""
    return list(json.loads(MEASUREMENTS.read_text(encoding="utf-8")))
