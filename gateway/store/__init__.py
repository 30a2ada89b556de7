"""Keys, sealing, subjects and erasure. docs/storage.md describes the format."""
