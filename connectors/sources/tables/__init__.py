"""Reads and writes tables: CSV, workbooks and SQL."""
