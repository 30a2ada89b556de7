"""Measures the risk of re-identification in a table, and generalises it."""
