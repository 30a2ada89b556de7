"""Text to findings: rules, the known identity, and trained taggers."""
