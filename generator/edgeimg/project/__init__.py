"""The project file, edgeimg.yaml."""

from edgeimg.project.formats import Settings
from edgeimg.project.loader import DEFAULT_FILE, Project, json_schema, read_project

__all__ = ["DEFAULT_FILE", "Project", "Settings", "json_schema", "read_project"]
