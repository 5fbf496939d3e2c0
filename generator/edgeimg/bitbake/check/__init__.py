"""`check`: compares what BitBake resolves with the manifest, and compiles nothing."""
