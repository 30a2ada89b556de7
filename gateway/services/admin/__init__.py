"""Running a store: backups, keys and health checks."""
