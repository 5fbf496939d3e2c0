"""Plans the recipes and services of the project's applications."""
