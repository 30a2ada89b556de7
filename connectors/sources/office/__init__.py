"""Readers and writers of word-processor files."""
