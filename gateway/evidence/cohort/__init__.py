"""Re-identification risk of the subjects of an index."""
