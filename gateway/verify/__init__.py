"""The independent check for residue. It never imports the detector."""
