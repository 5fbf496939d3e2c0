"""Reads a disk image: its compression, its block map and its partitions."""
