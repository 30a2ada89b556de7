"""Readers of files and databases, as LangChain loaders. They report what a source declares."""
