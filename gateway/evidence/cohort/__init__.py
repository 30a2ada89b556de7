"""Measures the risk that the subjects of an index are re-identified."""
