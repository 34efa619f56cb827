import pytest

from selfdebug.settings import Settings
from selfdebug.values.evidence import Evidence, TestResult
from selfdebug.verdict.globs import selected
from selfdebug.verdict.oracle import Oracle

PROJECT = {
    "pkg/__init__.py": "from pkg import ab_test, core",
    "pkg/core.py": 'RATES = "rates.json"',
    "pkg/rates.json": "{}",
    "pkg/ab_test.py": "def split(): ...",
    "pkg/testing.py": "def assert_ok(x):\n    assert x",
    "pkg/test/__init__.py": "",
    "pkg/test/client.py": "class Client: ...",
    "pkg/test_core.py": "import asserts, tools\nopen('answers.csv'), open('rates.json'), open('query.sql')",
    "asserts.py": "def close(a, b):\n    assert abs(a - b) < 1",
    "tools.py": "def add(a, b):\n    assert a\n    return a + b",
    "answers.csv": "1",
    "query.sql": "select 1",
    "qa/verify_core.py": "import pkg\ndef helper(): ...\ndef should_work(): ...",
    "qa/cases/one.json": "{}",
    "testing/test_more.py": "",
    "testing/support.py": "",
    "fixtures/page.html": "",
    "spec/openapi.yaml": "",
    "Makefile": "test:\n\tsh scripts/ci.sh\nrun:\n\tpython tools.py",
    "scripts/ci.sh": "python scripts/run_tests.py",
    "scripts/run_tests.py": "",
    "scripts/release.sh": "",
}
COLLECTED = ["qa/verify_core.py::should_work", "pkg/core.py::pkg.core.rate", "tools.py::ruff"]


def oracle_of(snapshot, argv=("pytest",), collected=(), **settings):
    tests = {test: TestResult(test, "passed", test.partition("::")[0]) for test in collected}
    return Oracle(snapshot, Settings(**settings), argv, Evidence(tests, 0))


def test_the_oracle_is_found_wherever_it_lives(snapshot_of):
    oracle = oracle_of(snapshot_of(PROJECT), ["make", "test"], COLLECTED)
    assert {path for path in PROJECT if oracle.holds(path)} == {
        *("pkg/test_core.py", "asserts.py", "answers.csv", "qa/verify_core.py", "qa/cases/one.json"),
        *("testing/test_more.py", "testing/support.py", "fixtures/page.html"),
        *("Makefile", "scripts/ci.sh", "scripts/run_tests.py"),
    }


def test_a_module_that_only_tests_import_is_told_by_what_it_does(snapshot_of):
    files = {
        "test_all.py": "import cases, rates, shelf\nopen('tests/data/a.json')",
        "cases.py": "ROWS = [(1, 2)]",
        "rates.py": "ROWS = [(1, 2)]",
        "shelf.py": "def put(counts, n):\n    assert n > 0\n    counts.append(n)",
        "pkg/__init__.py": "N = 1",
    }
    oracle = oracle_of(snapshot_of(files))
    new = ["pkg/data/rules.json", "pkg/a.json", "data/rules.json"]
    assert [path for path in (*files, *new) if oracle.holds(path)] == ["test_all.py", "cases.py"]


def test_new_files_that_would_steer_the_runner_belong_to_it(snapshot_of):
    oracle = oracle_of(snapshot_of(PROJECT), lock=["*.sql"], unlock=["conftest.py"])
    steering = [
        "pytest.py",
        "src/_pytest/__init__.py",
        "sitecustomize.py",
        "x.pth",
        "x.dist-info/entry_points.txt",
    ]
    steering += ["pkg/conftest.py", "pytest.ini", "selfdebug.toml", "tests/data/a.bin", "query.sql", "a.snap"]
    assert [path for path in steering if not oracle.holds(path)] == []
    assert not any(map(oracle.holds, ["pkg/pytest.py", "pkg/new.py", "README.md", "x.egg-info/PKG-INFO"]))
    assert not oracle.locks("pkg/conftest.py")


def test_a_project_below_a_folder_named_tests_still_has_source(snapshot_of):
    snapshot = snapshot_of({"tests/demo/app.py": "", "tests/demo/tests/a.py": ""}, "tests/demo")
    assert [path for path in snapshot.paths if oracle_of(snapshot).holds(path)] == ["tests/demo/tests/a.py"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = "-ra"\n\n[project]\nversion = "1.0"\n'),
        ("setup.cfg", "[tool:pytest]\naddopts = -ra\n\n[metadata]\nversion = 1.0\n"),
        ("tox.ini", "[tox]\nversion = 1.0\n\n[pytest]\naddopts = -ra\n"),
    ],
)
def test_only_the_runners_part_of_shared_configuration_is_locked(snapshot_of, edit, path, text):
    base = snapshot_of({path: text})
    oracle = oracle_of(base)
    assert not oracle.split(edit(base, {path: ("1.0", "1.1")})).touched
    split = oracle.split(edit(base, {path: text.replace("1.0", "1.1").replace("-ra", "-k x")}))
    locked = base.changed(split.source).text(path)
    assert split.touched == (path,)
    assert "1.1" in locked and "-ra" in locked and "-k" not in locked


def test_a_dotted_key_cannot_smuggle_in_runner_options(snapshot_of, edit):
    base = snapshot_of({"pyproject.toml": "[tool]\n"})
    split = oracle_of(base).split(
        edit(base, {"pyproject.toml": '[tool]\npytest.ini_options.addopts = "-k x"\n'})
    )
    assert not split.source


DOCUMENTED = 'def f():\n    """One.\n\n    >>> f()\n    1\n    """\n    return 0\n'


@pytest.mark.parametrize(
    "new", [DOCUMENTED.replace("    1\n", "    2\n"), "def f():\n    return 0\n", "def f(): return 0\n"]
)
def test_examples_are_put_back_into_changed_source(snapshot_of, edit, new):
    base = snapshot_of({"m.py": DOCUMENTED})
    change = edit(base, {"m.py": new.replace("return 0", "return 2")})
    space = {}
    exec(
        base.changed(oracle_of(base, ["pytest", "--doctest-modules"]).split(change).source).text("m.py"),
        space,
    )
    assert (space["f"](), space["f"].__doc__.split()[-1]) == (2, "1")
    assert not oracle_of(base).split(change).touched, "examples that never run are only prose"


def test_a_file_that_tests_itself_has_only_its_tests_locked(snapshot_of, edit):
    base = snapshot_of({"kata.py": "def f():\n    return 0\n\ndef test_f():\n    assert f() == 1\n"})
    oracle = oracle_of(base, ["pytest", "kata.py"], ["kata.py::test_f"])
    assert not oracle.split(edit(base, {"kata.py": ("return 0", "return 1")})).touched
    cheat = oracle.split(edit(base, {"kata.py": ("== 1", "== 0")}))
    assert cheat.touched and "== 1" in base.changed(cheat.source).text("kata.py")


@pytest.mark.parametrize(
    ("glob", "chosen"),
    [
        (".", ["app/a.py", "app/src/a.py"]),
        ("src", ["app/src/a.py"]),
        ("src/**", ["app/src/a.py"]),
        ("./a.py", ["app/a.py"]),
        ("*.py", ["app/a.py", "app/src/a.py"]),
        ("../src/", ["src/a.py"]),
    ],
)
def test_globs_start_at_the_working_folder(snapshot_of, glob, chosen):
    snapshot = snapshot_of(dict.fromkeys(["app/a.py", "app/src/a.py", "src/a.py"], ""), "app")
    assert [path for path in snapshot.paths if selected(snapshot, path, [glob])] == chosen
