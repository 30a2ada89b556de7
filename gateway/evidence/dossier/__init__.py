"""Builds, renders and signs the audit file."""
