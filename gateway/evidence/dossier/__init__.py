"""The audit file: what it is told, how it is rendered, and its signature."""
