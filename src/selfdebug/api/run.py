"""What every job is given: a journal, a sandbox and its models, from its start to its recorded end."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from selfdebug.journal import Journal
from selfdebug.models import Recorded, open_model
from selfdebug.sandbox import Sandbox, choose
from selfdebug.settings import Settings
from selfdebug.values.chat import Usage
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.events import Ended, Event, Failed, Started
from selfdebug.values.results import Result

PathLike = str | os.PathLike[str]
Listener = Callable[[Event], None]
Outcome = TypeVar("Outcome", bound=Result)

_resumed: ContextVar[Journal | None] = ContextVar("resumed", default=None)


class Run:
    def __init__(self, journal: Journal, settings: Settings) -> None:
        self.journal = journal
        self.settings = settings
        self._models: dict[str, Recorded] = {}

    @cached_property
    def sandbox(self) -> Sandbox:
        return choose(self.settings.sandbox)

    def model(self, spec: str) -> Recorded:
        if spec == "none":
            raise SelfdebugError("This needs a model, and the model is `none`.", "Name one with --model.")
        if spec not in self._models:
            self._models[spec] = Recorded(open_model(spec, self.settings.base_url), self.journal)
        return self._models[spec]

    def end(self, result: Outcome) -> Outcome:
        result = dataclasses.replace(
            result, usage=sum((model.usage for model in self._models.values()), Usage())
        )
        self.journal.add(Ended(_plain(dataclasses.asdict(result))))
        return result

    def close(self) -> None:
        for model in self._models.values():
            model.close()


@contextmanager
def running(
    command: str,
    root: Path,
    folder: str,
    arguments: Mapping[str, Any],
    settings: Settings,
    on_event: Listener | None,
) -> Iterator[Run]:
    """`arguments` are those of the library call, from which `resume` makes the call again."""
    given = {key: value for key, value in arguments.items() if value is not None}
    if "env" in given:
        given["env"] = [item.partition("=")[0] for item in settings.env]  # A value may be a secret.
    if "base_url" in given:
        given["base_url"] = re.sub(r"(?<=//)[^/]*@", "", given["base_url"])  # So may its login.
    resumed = _resumed.get()
    journal = resumed or Journal.start(command, root, folder, _plain(given))
    journal.listeners += [on_event] if on_event else []
    run = Run(journal, settings)
    try:
        with nullcontext() if resumed else journal.going():
            yield run
    except SelfdebugError as error:
        # The cause may quote an agent or a test, and goes on into reports.
        stored = journal.add(Failed(error.cause, error.cure))
        error.run, error.cause, error.cure = journal.id, stored.cause, stored.cure
        raise
    finally:
        run.close()


@contextmanager
def resuming(journal: Journal, started: Started) -> Iterator[None]:
    """The job that starts inside carries this journal on, in place of a new one."""
    with journal.going():
        journal.add(started)
        token = _resumed.set(journal)
        try:
            yield
        finally:
            _resumed.reset(token)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
