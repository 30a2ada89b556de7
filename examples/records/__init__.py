"""Invented records, for `paravent demo`."""
