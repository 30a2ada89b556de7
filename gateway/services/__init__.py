"""One file per use case. Each checks the caller and writes to the audit log."""
