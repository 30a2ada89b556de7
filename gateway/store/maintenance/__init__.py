"""Backup, restore, key rotation and re-indexing."""
