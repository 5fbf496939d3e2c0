"""Reads the logs of kas and BitBake, and names the cause of a failure."""
