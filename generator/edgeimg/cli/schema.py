"""`edgeimg schema`"""

import click

from edgeimg.catalog import Catalog
from edgeimg.project.init import schema_text


@click.command("schema", epilog="Example: edgeimg schema > edgeimg.schema.json")
def command() -> None:
    """Print the JSON Schema of the project file."""
    click.echo(schema_text(Catalog.beside(None)), nl=False)
