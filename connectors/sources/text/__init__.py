"""Readers of plain text, HTML, e-mail and transcripts."""
