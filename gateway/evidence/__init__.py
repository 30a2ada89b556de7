"""Measurements: evaluation, re-identification risk, the audit file."""
