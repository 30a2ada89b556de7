"""Questions, and what reaches an LLM. Start with ask.py."""
