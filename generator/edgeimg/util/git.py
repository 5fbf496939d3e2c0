"""GitPython, with its commands in the debug log. Importing it needs the git program."""

import shlex
from typing import Any

import git

from edgeimg.util.debug_log import logged


class Git(git.Git):
    def execute(self, command: Any, *arguments: Any, **options: Any) -> Any:
        with logged("local", shlex.join(map(str, command))) as entry:
            try:
                output = super().execute(command, *arguments, **options)
            except git.GitCommandError as error:
                entry.status = str(error.status)
                raise
            # GitPython tells the status only where it checks it.
            is_checked = options.get("with_exceptions", True) and not options.get("as_process")
            entry.status = 0 if is_checked else "not checked"
            return output


class Repo(git.Repo):
    GitCommandWrapperType = Git
