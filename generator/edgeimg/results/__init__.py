"""The stored result of `validate` and `bench`, its baselines and its reports."""
