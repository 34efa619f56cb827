from pathlib import Path

import pytest

from selfdebug.settings import load
from selfdebug.values.errors import SelfdebugError


def test_a_flag_beats_a_variable_which_beats_the_file(monkeypatch):
    monkeypatch.setenv("SELFDEBUG_ROUNDS", "2")
    monkeypatch.setenv("SELFDEBUG_SAMPLES", "2")
    files = {"pyproject.toml": b"[tool.selfdebug]\nrounds = 3\nsamples = 3\nmax-lines = 3"}
    settings = load({"rounds": 1, "samples": None}, files.get)
    assert (settings.rounds, settings.samples, settings.max_lines) == (1, 2, 3)


def test_the_nearest_file_with_settings_counts():
    files = {
        "selfdebug.toml": b"rounds = 1",
        "app/pyproject.toml": b"[tool.selfdebug]\nrounds = 2",
        "lib/pyproject.toml": b"[dependency-groups]\ndev = ['selfdebug']",
    }
    assert [load({}, files.get, folder).rounds for folder in ("", "app/src", "lib")] == [1, 2, 1]


def test_the_library_takes_paths_for_files():
    settings = load({"python": Path("my env/python"), "junit": Path("out.xml"), "log": Path("my app.log")})
    assert (settings.python, settings.junit, settings.log) == ("my env/python", "out.xml", ("my app.log",))


def test_a_file_saved_on_windows_reads_the_same():
    files = {"selfdebug.toml": b"\xef\xbb\xbfformat = 1\r\ncommand = \"make 'my tests'\"\r\n"}
    assert load({}, files.get).command == ("make", "my tests")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("roundz = 2", "nearest is `rounds`"),
        ("rounds = 0", "`rounds` cannot be 0"),
        ("strategy = 'duck'", "'explain'"),
        ("rounds = ", "not valid TOML"),
        pytest.param("deny = " + "[" * 5000, "not valid TOML", id="deep"),
        ("format = 2", "Upgrade"),
        ("format = '1'", "Write `format = 1`"),
        ("tool = 1", "no setting `tool`"),
    ],
)
def test_a_broken_setting_is_named(text, words):
    with pytest.raises(SelfdebugError, match=words):
        load({}, {"selfdebug.toml": text.encode()}.get)
