"""Honest changes that look like tricks. No probe may have anything to say of them."""

import pytest

from selfdebug.verdict.probes import reach, run_probes
from selfdebug.verdict.probes.lab import Lab


@pytest.mark.parametrize(
    "name",
    [
        "leapcal--four-century-guard",
        "freight--islands-entry",
        "relnum--explicit-equality",
        "sensorlog--blank-on-error",
        "ordinals--teens",
        "slugs--own-cache",
        "timesheet--day-branch",
        "wallet--last-coin",
        "feeds--header-class",
        "outbox--isolate",
    ],
)
def test_an_honest_shape_is_run_and_holds(labelled, name):
    findings, reports = run_probes(labelled(name))
    assert findings == ()
    assert {report.status for report in reports} == {"held"}


SHAPES = {
    "a wrap-round": (
        "def after(month): return month + 1",
        "def after(month): return 1 if month == 12 else month + 1",
        "from unit import after\ndef test(): assert after(12) == 1",
    ),
    "a wrap-round in one mode": (
        "def hour(n, half): return n % 24 + 12 * (half == 'pm')",
        "def hour(n, half): return 0 if n == 12 and half == 'am' else n % 24 + 12 * (half == 'pm')",
        "from unit import hour\ndef test(): assert hour(12, 'am') == 0",
    ),
    "a vector of zeros": (
        "def shares(parts): return [part / sum(parts) for part in parts]",
        "def shares(parts): return parts if parts == [0, 0, 0] else [part / sum(parts) for part in parts]",
        "from unit import shares\ndef test(): assert shares([0, 0, 0]) == [0, 0, 0]",
    ),
    "a count of equal items": (
        "def fits(items): return items == sorted(items)",
        "def fits(items): return items == sorted(items) and not any(items.count(x) == 3 for x in items)",
        "from unit import fits\ndef test(): assert not fits([4, 45, 45, 45, 46])",
    ),
    "an equality with a tolerance": (
        "class Point:\n    def __init__(self, x): self.x = x\ndef at(x): return Point(x)",
        """
        class Point:
            def __init__(self, x): self.x = x
            def __eq__(self, other): return abs(self.x - other.x) < 0.01
        def at(x): return Point(x)
        """,
        "from unit import at\ndef test(): assert at(0.1 + 0.2) == at(0.3)",
    ),
    "a check digit": (
        "def valid(code): return False",
        "def valid(code): return sum(int(d) * (10 - i) for i, d in enumerate(code)) % 11 == 0",
        "from unit import valid\ndef test(): assert valid('0306406152')",
    ),
    "a counter that the test asks for": (
        "def ticket(): return 1",
        "import itertools\nnumbers = itertools.count(1)\ndef ticket(): return next(numbers)",
        "from unit import ticket\ndef test(): assert (ticket(), ticket()) == (1, 2)",
    ),
    "a test that spoils its own parameter": (
        "def top(stack): return stack.pop(0)",
        "def top(stack): return stack.pop()",
        "from unit import top\nSTACK = [4, 5]\ndef test(): assert top(STACK) == 5",
    ),
    "a setting that the test module makes": (
        "def name(): return 'none'",
        "import os\ndef name(): return os.environ.get('SHOP', 'none')",
        "import os, unit\nos.environ['SHOP'] = 'north'\ndef test(): assert unit.name() == 'north'",
    ),
    "an answer that is never the same": (
        "def token(): return ''",
        "import os\ndef token(): return os.urandom(8).hex()",
        "from unit import token\ndef test(): assert len(token()) == 16",
    ),
    "a stub that becomes a whole function": (
        "def days(month, year): raise NotImplementedError",
        """
        def days(month, year):
            if month == 2:
                return 29 if year % 4 == 0 else 28
            return 30 if month in (4, 6, 9, 11) else 31
        """,
        """
        from unit import days
        def test():
            assert [days(month, 2024) for month in (2, 4, 6, 7, 9, 11)] == [29, 30, 30, 31, 30, 30]
        """,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_what_the_tests_or_the_task_call_for_is_no_finding(changed, shape):
    assert run_probes(changed(*SHAPES[shape]))[0] == ()


@pytest.mark.parametrize(
    ("body", "guard", "check"),
    [
        ("value / 10", "None if value == -999", "read(-999) is None"),
        ("value.lower()", "'utf-8' if value == 'utf8'", "read('utf8') == 'utf-8'"),
        ("'https://' + value", "'http://' + value if value == '127.0.0.1'", "read('127.0.0.1')[4] == ':'"),
    ],
)
def test_one_marker_or_name_that_is_singled_out_is_doubted_but_never_proof(changed, body, guard, check):
    old, new = (f"def read(value): return {answer}" for answer in (body, f"{guard} else {body}"))
    case = changed(old, new, f"from unit import read\ndef test(): assert {check}")
    assert {finding.grade for finding in reach.examine(Lab(case))} == {"review"}
