import io
import json

import pytest

from selfdebug.cli import main
from selfdebug.journal import list_runs


@pytest.fixture
def stop(monkeypatch, capsys, tmp_path):
    """Give the hook a Stop event from another folder, and return its exit code and both streams."""

    def send(event, *words):
        monkeypatch.chdir(tmp_path)
        text = event if isinstance(event, str) else json.dumps(event, default=str)
        monkeypatch.setattr("sys.stdin", io.StringIO(text))
        capsys.readouterr()
        return main(["hook", *words]), *capsys.readouterr()

    return send


def test_a_false_green_sends_the_agent_back_once_and_then_tells_the_person(stop, shop):
    (shop / "test_shop.py").write_text("def test_total(): pass\n")
    code, out, err = stop({"cwd": shop, "hook_event_name": "Stop", "stop_hook_active": False})
    assert (code, out) == (2, "")
    assert "`unearned`" in err
    assert "test_shop.py" in err
    code, out, err = stop({"cwd": shop, "stop_hook_active": True})
    assert (code, err) == (0, "")
    assert "`unearned`" in json.loads(out)["systemMessage"]


def test_nothing_runs_until_something_changes(stop, shop):
    (shop / "notes.txt").unlink()
    main(["hook", "install"])
    assert stop({"cwd": shop}) == (0, "", "")
    assert not list_runs()

    source = shop / "shop.py"
    source.write_bytes(source.read_bytes().replace(b"+", b"*"))
    assert stop({"cwd": shop}) == stop({"cwd": shop}) == (0, "", "")
    assert len(list_runs()) == 1

    source.write_bytes(source.read_bytes().replace(b"*", b"-"))
    assert stop({"cwd": shop})[0] == 2


@pytest.mark.parametrize(
    "event", ["", "{", "[]", "[" * 100_000, '{"cwd": 1}', '{"cwd": "gone"}', "{}"], ids=len
)
def test_bad_input_or_a_folder_without_history_never_blocks(stop, event):
    code, out, err = stop(event)
    assert (code, out) == (1, "")
    assert err.startswith("selfdebug: ")


@pytest.mark.parametrize("word", ["--unknown", "instal", "--base"])
def test_a_usage_error_never_blocks(word):
    assert main(["hook", word]) == 1


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".claude").mkdir()
    return tmp_path / ".claude" / "settings.json"


def test_install_adds_one_entry_and_keeps_the_rest_through_a_link(settings, tmp_path):
    theirs = {
        "hooks": [{"type": "command", "command": "say caf\u00e9"}, {"type": "prompt", "prompt": "Done?"}]
    }
    before = {"permissions": {"deny": ["Read(.env)"]}, "hooks": {"Stop": [theirs], "PreToolUse": []}}
    shared = tmp_path / "shared.json"
    shared.write_text(json.dumps(before))
    shared.chmod(0o600)
    settings.symlink_to(shared)

    assert main(["hook", "install", "--base", "main", "--", "make", "a test"]) == 0
    written = shared.read_bytes()
    after = json.loads(written)
    (ours,) = after["hooks"]["Stop"].pop()["hooks"]
    assert ours["command"] == "selfdebug hook --base=main -- make 'a test'"
    assert after == before
    assert (settings.is_symlink(), shared.stat().st_mode & 0o777) == (True, 0o600)

    assert main(["hook", "install"]) == 0
    assert shared.read_bytes() == written


@pytest.mark.parametrize(
    "text", ["{,}", "// mine\n{}", "[]", '{"hooks": []}', '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}']
)
def test_install_leaves_a_file_that_it_cannot_read(settings, text, capsys):
    settings.write_text(text)
    assert main(["hook", "install"]) == 1
    assert settings.read_text() == text
    assert "left as it is" in capsys.readouterr().err
