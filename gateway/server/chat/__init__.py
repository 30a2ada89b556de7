"""Chat completions, from the allow-listed request to the guarded reply."""
