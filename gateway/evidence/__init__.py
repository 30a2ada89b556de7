"""Measures detection and the risk of re-identification, and writes the audit file."""
