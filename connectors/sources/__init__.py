"""Readers of files and databases, as LangChain loaders. They say what a source declares and decide nothing."""
