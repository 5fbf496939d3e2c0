"""Renders a Plan as file contents, compares them with the tree on disk, and writes them."""
