"""A running board: its identity, its lock and work directory, and its governors and clocks."""
