"""Claude Code's Stop hook: what it judges, and its entry in a project's settings."""

import hashlib
import json
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from selfdebug import workspace
from selfdebug.api.changes import verify
from selfdebug.settings import home
from selfdebug.values.change import Change, File, FileEdit
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.results import VerifyResult
from selfdebug.workspace.history import merge_base

_FOLDER = ".claude"
_OURS = re.compile(r"""\bselfdebug["']? hook\b""")
_SECONDS = 1800
"""Claude Code ends a hook at its limit and lets the agent stop, so this leaves room for several runs."""


def verify_new_work(path: Path, *, base: str | None = None, **settings: Any) -> VerifyResult | None:
    """Verify the working tree, unless it equals the base or the tree that was last earned here."""
    revision = base or "HEAD"
    with workspace.Snapshot.take(path, hide=[home()]) as tree:
        change = tree.since(revision).only(lambda name: _FOLDER not in name.split("/"))
        if not change:
            return None
        state = _digest((merge_base(tree.root, revision), change, settings))
    mark = home() / "earned" / _digest(path.resolve())
    if mark.is_file() and mark.read_text() == state:
        return None
    result = verify(path, base=base, **settings)
    if result.verdict == "earned":
        mark.parent.mkdir(exist_ok=True)
        mark.write_text(state)
    return result


def install(project: Path, words: Sequence[str] = ()) -> tuple[Path, bool]:
    """Add the hook, with these further words, to the settings. Returns the file and whether it changed."""
    file = (project / _FOLDER / "settings.json").resolve()
    before = File(file.read_bytes(), file.stat().st_mode) if file.exists() else None
    try:
        document = json.loads(
            before.data if before and before.data.strip() else "{}", object_pairs_hook=_once
        )
        groups = document.setdefault("hooks", {}).setdefault("Stop", [])
        hooks = [hook for group in groups for hook in group.get("hooks", ())]
        if any(_OURS.search(" ".join([hook.get("command", ""), *hook.get("args", ())])) for hook in hooks):
            return file, False
        groups.append({"hooks": [{"type": "command", "command": _command(words), "timeout": _SECONDS}]})
    except (ValueError, RecursionError) as error:
        raise _unreadable(file, f"is not valid JSON ({error})") from None
    except (AttributeError, TypeError):
        raise _unreadable(file, "does not have the shape of Claude Code's settings") from None
    data = (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")
    file.parent.mkdir(exist_ok=True)
    edit = FileEdit(file.name, before, File(data, before.mode) if before else File(data))
    workspace.apply(file.parent, Change((edit,)), home())
    return file, True


def _command(words: Sequence[str]) -> str:
    """The bare name suits settings that a team shares, but only if the shell can find it."""
    program = ["selfdebug"] if shutil.which("selfdebug") else [sys.executable, "-Pm", "selfdebug"]
    return shlex.join([*program, "hook", *words])


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Writing the file back would drop one value of a repeated key."""
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return members


def _unreadable(file: Path, fault: str) -> SelfdebugError:
    return SelfdebugError(f"{file} {fault}, so it was left as it is.", "Correct it and install again.")


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
