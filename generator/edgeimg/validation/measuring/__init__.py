"""Runs a model on a board, with a benchmark tool or our own script, and judges where it ran."""
