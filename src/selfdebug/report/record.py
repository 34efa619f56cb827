"""The one JSON object that stands for a run."""

from collections.abc import Sequence
from typing import Any

from selfdebug.journal import find_run
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.events import Applied, Ended, Event, Failed, Started

FORMAT = 1


def latest(events: Sequence[Event]) -> Sequence[Event]:
    """A resumed run starts over in the same journal. This is its last pass."""
    starts = [index for index, event in enumerate(events) if isinstance(event, Started)]
    return events[starts[-1] :] if starts else events


def record(run: str | None, events: Sequence[Event]) -> dict[str, Any]:
    """A run that failed or was killed has no verdict."""
    fields: dict[str, Any] = {"format": FORMAT, "run": run, "verdict": None, "findings": []}
    for event in latest(events):
        match event:
            case Started():
                fields["command"] = event.command
            case Ended():
                fields.update(event.result)
            case Applied():
                fields["applied"] = not event.undone
            case Failed():
                fields["error"] = {"cause": event.cause, "cure": event.cure}
    return fields


def of_run(run: str) -> dict[str, Any]:
    return record(run, find_run(run).events)


def of_error(error: SelfdebugError) -> dict[str, Any]:
    return record(error.run, [Failed(error.cause, error.cure)])
