"""From a project and a board to a Plan, from the Plan to file contents, and from those to disk."""
