"""Reads plain text, HTML, e-mail and transcripts."""
