"""Holds the functions that move the ends of a rule's match or refuse it, one file for each family."""
