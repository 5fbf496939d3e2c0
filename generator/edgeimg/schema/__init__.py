"""Typed YAML: one declaration gives the validator, its messages and the JSON Schema."""
