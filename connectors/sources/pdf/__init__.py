"""Readers of PDF files and scans."""
