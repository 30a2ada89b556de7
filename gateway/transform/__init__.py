"""Findings to rewritten text: aliases, dates, masks, restoring."""
