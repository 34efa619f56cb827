"""What can be done with a stored run. With no id, each takes this project's newest fitting run."""

from collections.abc import Callable
from pathlib import Path

from selfdebug import workspace
from selfdebug.api.changes import explain, fix, verify
from selfdebug.api.projects import build, ingest
from selfdebug.api.run import Listener, resuming
from selfdebug.journal import Journal, find_run, list_runs
from selfdebug.settings import home
from selfdebug.values.change import Change
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.events import Applied, Ended, Held, Started
from selfdebug.values.results import Result

_JOBS: dict[str, Callable[..., Result]] = {job.__name__: job for job in (fix, verify, explain, build, ingest)}


def pick(run: str | None, fits: Callable[[Journal], object] = bool, what: str = "") -> Journal:
    if run:
        return find_run(run)
    if journal := next(filter(fits, list_runs(Path.cwd())), None):
        return journal
    raise SelfdebugError(
        f"This project has no run{what}.", "`selfdebug runs --all` lists those of every project."
    )


def apply(run: str | None = None) -> tuple[str, ...]:
    """Make a run's held change, wholly or not at all, and return the files that changed."""
    return _write(pick(run, _held, " that holds a change"), undo=False)


def undo(run: str | None = None) -> tuple[str, ...]:
    """Take a run's change back, wholly or not at all, and return the files that changed."""
    return _write(pick(run, _in_place, " whose change is applied"), undo=True)


def unfinished(run: str | None) -> Journal:
    journal = pick(run, lambda each: not each.last(Ended), " that is unfinished")
    if journal.last(Ended):
        raise SelfdebugError(f"Run {journal.id} has ended.", f"`selfdebug show {journal.id}` shows how.")
    return journal


def resume(run: str | None = None, *, on_event: Listener | None = None) -> Result:
    """Make the run's call again. Replies that its journal holds are used, not paid for a second time."""
    journal = unfinished(run)
    started = _started(journal)
    if started.command not in _JOBS:
        raise SelfdebugError(f"Run {journal.id} is a {started.command}.", "`selfdebug resume` carries it on.")
    with resuming(journal, started):
        return _JOBS[started.command](**started.arguments, on_event=on_event)


def _write(journal: Journal, *, undo: bool) -> tuple[str, ...]:
    if not (change := _held(journal)):
        raise SelfdebugError(
            f"Run {journal.id} holds no change.", f"`selfdebug show {journal.id}` shows why."
        )
    wanted = change.reversed() if undo else change
    try:
        workspace.apply(Path(_started(journal).root), wanted, home())
    except SelfdebugError:
        if not _is_made(journal, wanted):
            raise
        state, opposite = ("not", "apply") if undo else ("already", "undo")
        raise SelfdebugError(
            f"The change of run {journal.id} is {state} in place.",
            f"There is nothing to do, unless you meant `selfdebug {opposite}`.",
        ) from None
    journal.add(Applied(undone=undo))
    return change.paths


def _held(journal: Journal) -> Change:
    held = journal.last(Held)
    return held.change if held and _started(journal).command in ("fix", "explain") else Change()


def _in_place(journal: Journal) -> bool:
    """A run killed just after applying never said so, but its files do."""
    if applied := journal.last(Applied):
        return not applied.undone
    return _is_made(journal, _held(journal))


def _is_made(journal: Journal, change: Change) -> bool:
    files = [(Path(_started(journal).root, edit.path), edit.after) for edit in change.edits]
    return bool(files) and all(
        (p.read_bytes() if p.is_file() else None) == (new and new.data) for p, new in files
    )


def _started(journal: Journal) -> Started:
    if not journal.started:
        raise SelfdebugError(f"Run {journal.id} was ended before it recorded anything.", "Start it again.")
    return journal.started
