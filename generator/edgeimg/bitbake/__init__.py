"""Driving kas and BitBake: `check` and `build`."""
