"""Running a job in front of a person: progress on standard error, then the result on standard output."""

import json
import os
import sys
from collections.abc import Callable
from typing import TypeVar

from rich.prompt import Confirm

from selfdebug.report import terminal
from selfdebug.report.record import of_run
from selfdebug.sandbox import NoSandboxError, remember_unconfined
from selfdebug.values.events import Event, RoundBegan
from selfdebug.values.results import Result

Outcome = TypeVar("Outcome", bound=Result)


def watch(job: Callable[..., Outcome], *, as_json: bool) -> Outcome:
    try:
        result = _live(job)
    except NoSandboxError as error:
        if not confirm(f"{error.cause}\nRun project code unconfined on this machine, now and from now on?"):
            raise
        remember_unconfined()
        result = _live(job)
    print_run(result.run, as_json=as_json)
    return result


def print_run(run: str, *, as_json: bool) -> None:
    fields = of_run(run)
    if as_json:
        print(json.dumps(fields, indent=2))
    else:
        terminal.console().print(*terminal.result_lines(fields), sep="\n")


def confirm(question: str) -> bool:
    """No, without waiting, unless a person is at the terminal."""
    if os.environ.get("CI") or not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    try:
        return Confirm.ask(terminal.text(question), console=terminal.console(stderr=True), default=False)
    except EOFError:
        return False


def _live(job: Callable[..., Outcome]) -> Outcome:
    console = terminal.console(stderr=True)
    status = console.status("", refresh_per_second=4)

    def draw(event: Event) -> None:
        for line in terminal.event_lines(event):
            console.print(line)
        # Before the first round the model may be downloading, with a progress bar of its own.
        if isinstance(event, RoundBegan) and console.is_terminal:
            status.update(terminal.text(f"Round {event.round}: {event.coder} is at work"))
            status.start()

    try:
        return job(on_event=draw)
    finally:
        status.stop()
