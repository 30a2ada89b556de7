"""The outside world: sources, Qdrant, key managers, embedders and LLMs. No privacy logic."""
