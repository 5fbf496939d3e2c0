"""An SSH connection that knows no boards. `connection.py` runs every remote command."""
