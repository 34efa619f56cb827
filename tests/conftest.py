import contextlib
import os
import signal
import subprocess
import sys
import textwrap

import pytest

from selfdebug.values.change import Change, File, FileEdit
from selfdebug.workspace import Snapshot


@pytest.fixture(autouse=True, scope="session")
def interruptible_children():
    """A job started with `&` ignores SIGINT, and so would the children that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_settings(tmp_path_factory, monkeypatch):
    """No test sees the developer's settings or interpreter, or writes to their state folder."""
    for name in [name for name in os.environ if name.startswith("SELFDEBUG_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("PRE_COMMIT", raising=False)
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("SELFDEBUG_HOME", str(tmp_path_factory.mktemp("state")))


@pytest.fixture
def git():
    def run(root, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, *arguments]
        return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def project(tmp_path, git):
    """Write a tiny project from {path: text or bytes}, and commit it if asked."""

    def write(files, *, commit=False, name="my project"):
        root = tmp_path / name
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode()
            (root / path).write_bytes(data)
        if commit:
            git(root, "init", "-q")
            git(root, "add", "-A")
            git(root, "commit", "-qm", "base")
        return root

    return write


@pytest.fixture
def edit():
    """Make a change from {path: new text, (old, new) to replace, or None to delete}."""

    def make(snapshot, files):
        edits = []
        for path, content in files.items():
            if isinstance(content, tuple):
                assert content[0] in snapshot.text(path)
                text = snapshot.text(path).replace(*content)
            else:
                text = content and textwrap.dedent(content).lstrip("\n")
            edits.append(FileEdit(path, snapshot.get(path), None if text is None else File(text.encode())))
        return Change(tuple(edits))

    return make


@pytest.fixture
def snapshot_of(project):
    with contextlib.ExitStack() as stack:
        yield lambda files, folder="": stack.enter_context(
            Snapshot.take(project(files, commit=bool(folder)) / folder)
        )
