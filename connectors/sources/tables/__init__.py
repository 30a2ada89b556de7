"""Readers and writers of tables: CSV, workbooks and SQL."""
