"""Decides everything about one board's tree: from a project and a board to a frozen Plan."""
