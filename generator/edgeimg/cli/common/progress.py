"""The terminal during a flash: the progress line, the messages and the question."""

import contextlib
import sys
import time
from collections.abc import Iterator

import click

from edgeimg.cli.common import output, ssh
from edgeimg.errors import Fault, InputError, Where
from edgeimg.flash.progress import Progress, size_text
from edgeimg.flash.request import FlashCallbacks


class ProgressLine:
    """One line that changes in place on a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._step = ""
        self._started = self._shown = 0.0
        self._done_at_start = 0

    def __call__(self, progress: Progress) -> None:
        step, done, total = progress
        now = time.monotonic()
        if step != self._step:
            self._step, self._started, self._done_at_start = step, now, done
        elif done != total and now - self._shown < (0.2 if self._on_terminal else 10):
            return
        self._shown = now
        text = f"{step} {size_text(done)}"
        if total:
            text += f" of {size_text(total)} ({100 * done // total}%)"
        if now > self._started and done > self._done_at_start:
            rate = (done - self._done_at_start) / (now - self._started)
            text += f", {size_text(rate)}/s"
            if total and done < total:
                minutes, seconds = divmod(round((total - done) / rate), 60)
                text += f", {minutes}:{seconds:02} left"
        if self._on_terminal:
            click.echo(f"\033[K{text}\r", nl=False, err=True)
        else:
            click.echo(text, err=True)

    def close(self) -> None:
        if self._on_terminal and self._step:
            click.echo("\033[K", nl=False, err=True)
        self._step = ""


@contextlib.contextmanager
def flash_callbacks(*, yes: bool, as_json: bool) -> Iterator[FlashCallbacks]:
    line = ProgressLine()

    def show(text: str, err: bool = True) -> None:
        line.close()
        (output.status if err else output.say)(text)

    def confirm(question: str, where: Where) -> bool:
        if not (yes or ssh.has_terminal()):
            message = "all that it holds would be lost, and there is no terminal to ask on"
            raise InputError(Fault(message, "pass --yes", where))
        line.close()
        return yes or click.confirm(question, err=True)

    with contextlib.closing(line):
        yield FlashCallbacks(
            confirm=confirm,
            on_progress=line,
            on_status=show,
            on_summary=lambda text: show(text, err=as_json),
            on_warning=lambda fault: show(f"{output.label('warning')}: {fault}"),
            on_board_status=output.board_status,
        )
