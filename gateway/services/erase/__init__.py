"""A subject's rights, and retention. Start with erase.py."""
