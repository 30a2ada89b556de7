"""The recall to expect of a policy's detectors, from the measurement shipped with the package."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from paravent.detect.detector import Detector
from paravent.policies.schema import Policy

MEASUREMENTS = Path(__file__).with_name("measurements.json")


def measurement(policy: Policy) -> dict[str, Any] | None:
    """In the shape that `paravent evaluate --json` prints. None if these detectors were never measured."""
    detectors = policy.detectors.model_dump()
    return next((found for found in json.loads(_shipped()) if found["detectors"] == detectors), None)


def estimated_coverage(policy: Policy) -> dict[str, Any] | None:
    """Recall on a public set, not on this document. `up_to_date` ends when rules or weights change."""
    if not (found := measurement(policy)):
        return None
    return {
        "reference": found["reference"]["name"],
        "direct": found["recall"]["direct"],
        "quasi": found["recall"]["quasi"],
        "up_to_date": found["method"] == Detector(policy).method,
    }


@cache
def _shipped() -> str:
    return MEASUREMENTS.read_text(encoding="utf-8")
