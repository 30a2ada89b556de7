"""Reads PDF files and scans."""
