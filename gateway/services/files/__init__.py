"""Files on their way in or out. Start with ingest.py."""
