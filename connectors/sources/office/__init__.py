"""Reads and writes word-processor files."""
