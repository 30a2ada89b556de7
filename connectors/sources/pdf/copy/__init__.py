"""Copies a PDF or a scan as a PDF that is built from pixels. `build.py` has the steps."""
