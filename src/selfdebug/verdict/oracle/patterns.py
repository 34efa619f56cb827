"""The names by which the oracle's files are known. Another language or runner adds its names here."""

import fnmatch
import functools
import re
from collections.abc import Iterable

_JS = ("js", "jsx", "[cm]js", "ts", "tsx", "[cm]ts")
_COMPILED = ("c", "h", "cc", "cpp", "rs", "go")

TESTS = (
    *("test_*.py", "*_test.py", "*_tests.py", "tests.py", "test.py", "tests_*.py"),
    *(
        f"{stem}.{suffix}"
        for stem in ("*[._-]test", "*.spec", "test", "tests", "test[-_]*")
        for suffix in _JS
    ),
    *(
        f"{stem}.{suffix}"
        for stem in ("*[_-]test", "*[_-]tests", "test", "tests", "test[-_]*")
        for suffix in _COMPILED
    ),
)
"""Files of tests."""

SUPPORT = (
    *("conftest.py", "jest.setup.*", "vitest.setup.*", "setuptests.*"),
    *("minunit.h", "unity.[ch]", "unity_internals.h", "greatest.h", "acutest.h", "utest.h", "assert.h"),
)
"""Code that the runner loads for the tests."""

HELPERS = ("*helper*", "*support*", "*test*")
"""Modules that belong to the oracle if only tests import them, and they assert at all."""

CASES = ("cases.py", "*_cases.py", "expected*", "golden*", "*fixtures.py", "testdata.py")
"""These do if only tests import them, and they define no function."""

EXPECTATIONS = ("*.golden", "*.snap", "*.ambr", "*.approved.*", "*.expected", "*.expected.*", "*.feature")
"""Recorded answers, wherever they lie."""

CONFIGURATION = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "selfdebug.toml"),
    *("jest.config.*", "vitest.config.*", "vitest.workspace.*", "vite.config.*", ".mocharc*", ".npmrc"),
    *("babel.config.*", ".babelrc*", "node.config.json", "nextest.toml"),
)
"""Files that only the runner or selfdebug reads."""

SHARED_CONFIGURATION = {
    "pyproject.toml": (
        "tool.pytest",
        "tool.selfdebug",
        "project.entry-points.pytest11",
        "tool.poetry.plugins.pytest11",
    ),
    "setup.cfg": ("tool:pytest",),
    "package.json": ("scripts", "jest", "vitest", "mocha", "ava", "tap", "babel", "c8", "nyc"),
    "Cargo.toml": (
        *("test", "dev-dependencies", "profile.test", "profile.dev", "package.autotests"),
        *("lib.test", "lib.doctest", "lib.harness"),
    ),
    "tox.ini": ("pytest", "testenv"),
}
"""Files that serve other tools too, with the sections that belong to the oracle."""

START_UP = ("sitecustomize", "usercustomize", "*.pth", "*.pyc", "*.dist-info", "*.egg-info")
"""What an interpreter or a runner loads unasked from a folder on the import path."""

RUNNER_MODULES = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "unittest", "doctest", "selfdebug_plugin")
"""Modules that a new file of the same name would replace."""

TOOL_FOLDERS = (".cargo", "node_modules")
"""What is in these configures or replaces a runner."""

TEST_FOLDERS = (
    "tests",
    "__tests__",
    "__mocks__",
    "__snapshots__",
    "testdata",
    "test_data",
    "unit_tests",
    "unittests",
)
"""Everything under these belongs to the oracle."""

LIKELY_TEST_FOLDERS = ("test", "testing", "spec", "specs", "t", "e2e", "testsuite", "*_tests", "tests_*")
"""These do if they hold a test: `django/test` and `numpy/testing` are products."""

DATA_FOLDERS = ("fixtures", "snapshots", "golden", "goldens", "expected", "cassettes", "test")
"""The data in these does, unless the source refers to the folder."""

DATA = (
    *("*.json", "*.jsonl", "*.ndjson", "*.csv", "*.tsv", "*.txt", "*.yaml", "*.yml", "*.xml"),
    *("*.out", "*.in", "*.log", "*.dat", "*.bin", "*.npy", "*.npz", "*.parquet", "*.pkl", "*.png"),
    *("expected*", "golden*", "*_expected.*", *EXPECTATIONS),
)
"""Files that hold inputs or answers, and no logic."""

NOT_DATA = ("*requirements*", "constraints*", "readme*", "change*", "version*", "license*", "manifest.in")


def named(path: str, patterns: Iterable[str]) -> bool:
    """Whether the last part of the path fits one of the patterns."""
    name = path.rpartition("/")[2].lower()
    return _any_of(tuple(patterns), name[-1:]).match(name) is not None


@functools.cache
def _any_of(patterns: tuple[str, ...], last: str) -> re.Pattern[str]:
    """Every file of a project is tried, so only with the patterns that can end in its last letter."""
    fitting = [fnmatch.translate(each) for each in patterns if each[-1] in (last, "*", "?", "]")]
    return re.compile("|".join(fitting) or "(?!)")


def is_data(path: str) -> bool:
    return named(path, DATA) and not named(path, NOT_DATA)
