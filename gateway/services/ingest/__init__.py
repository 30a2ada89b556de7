"""Documents on their way into a record. Start with pipeline.py."""
