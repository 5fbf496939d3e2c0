"""The build host: what it has, and whether that is enough."""
