"""Finding and pruning stored runs."""

import shutil
import time
from contextlib import suppress
from pathlib import Path

from selfdebug.journal.log import FILE, Journal, runs_folder
from selfdebug.values.errors import SelfdebugError

_DAY = 24 * 60 * 60


def list_runs(near: Path | None = None) -> list[Journal]:
    """Newest first: the runs of the project that holds `near`, else of those under it. Or all of them."""
    starts = {}
    for journal in (Journal(file.parent) for file in runs_folder().glob(f"*/{FILE}")):
        with suppress(SelfdebugError):  # One run in a later format must not block all the others.
            if journal.started:
                starts[journal] = journal.started
    runs = sorted(starts, key=lambda run: starts[run].time, reverse=True)
    if near is None:
        return runs
    here = near.resolve()
    return [run for run in runs if here.is_relative_to(starts[run].root)] or [
        run for run in runs if Path(starts[run].root).is_relative_to(here)
    ]


def find_run(name: str) -> Journal:
    """The run with this id, or the only one whose id starts or ends so."""
    folders = (file.parent for file in runs_folder().glob(f"*/{FILE}"))
    found = [folder for folder in folders if folder.name.startswith(name) or folder.name.endswith(name)]
    if len(found) != 1:
        cause = f"{len(found)} runs match `{name}`." if found else f"There is no run `{name}`."
        raise SelfdebugError(cause, "`selfdebug runs --all` lists their ids.")
    return Journal(found[0])


def prune_runs(days: float) -> int:
    """Remove the runs to which nothing was added for that many days, and count them."""
    if days < 0:
        raise SelfdebugError(f"No run is {days:g} days old.", "Give --prune a number from 0.")
    files = runs_folder().glob(f"*/{FILE}")
    old = [file.parent for file in files if file.stat().st_mtime < time.time() - days * _DAY]
    for folder in old:
        shutil.rmtree(folder)
    return len(old)
