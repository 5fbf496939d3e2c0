"""Paths, files, processes, text, versions and templating. Nothing here knows about boards."""
