"""Plans where each of the project's models runs, and its recipe."""
