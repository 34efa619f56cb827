"""Opening a project: its snapshot, its base, and the settings that the base holds."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from selfdebug import settings as configuration
from selfdebug.settings import Settings
from selfdebug.workspace import Snapshot, recover

Opened = tuple[Snapshot, Settings]


@contextmanager
def opened(
    path: Path, flags: Mapping[str, Any], base_of: Callable[[Snapshot], Snapshot] = lambda tree: tree
) -> Iterator[Opened]:
    """The working tree, and the base's settings, so that no change can loosen its own judge."""
    state = configuration.home()
    recover(state)
    with ExitStack() as stack:
        tree = stack.enter_context(Snapshot.take(path, hide=[state]))
        settings = _settings(base_of(tree), flags)
        folder = tree.root / tree.folder
        reveal = [folder / Path(name).expanduser() for name in settings.read]
        # The judge takes tracked holdouts out itself. An ignored one would be linked into every copy.
        hide = [place for name in settings.holdout if _ignored(place := (folder / name).resolve(), tree)]
        if hide or any(place.resolve().is_relative_to(tree.root) for place in reveal):
            tree = stack.enter_context(Snapshot.take(path, hide=[state, *hide], reveal=reveal))
        yield tree, settings


def settings_in(folder: Path, flags: Mapping[str, Any]) -> Settings:
    """For the jobs that have no project yet."""
    return configuration.load(
        flags, lambda name: (folder / name).read_bytes() if (folder / name).is_file() else None
    )


def _settings(base: Snapshot, flags: Mapping[str, Any]) -> Settings:
    return configuration.load(
        flags, lambda path: file.data if (file := base.get(path)) else None, base.folder
    )


def _ignored(place: Path, tree: Snapshot) -> bool:
    ignored = (tree.root / path for path in tree.ignored)
    return any(place.is_relative_to(each) or each.is_relative_to(place) for each in ignored)
