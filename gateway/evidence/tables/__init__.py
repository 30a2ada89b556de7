"""Re-identification risk of a table, and its generalisation."""
