"""Forwards to `false_alarms` until the detector imports that module."""

from paravent.detect.false_alarms import without_medicine

__all__ = ["without_medicine"]
