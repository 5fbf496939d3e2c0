"""Stand-ins that let the tests drive real tools without a network or a board."""
