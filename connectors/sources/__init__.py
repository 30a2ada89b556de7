"""Reads files and databases, as LangChain loaders that report what a source declares."""
