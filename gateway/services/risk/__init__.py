"""Re-identification risk, the release gate and the dossier."""
