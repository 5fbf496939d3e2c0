"""Reads what benchmark programs print, and judges where the model ran."""
