"""Measurements. `python -m benchmarks DATA` runs them all."""
