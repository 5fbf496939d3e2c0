"""Plans the project's own files, kernel changes and partitions."""
