from dataclasses import replace
from types import SimpleNamespace

import pytest

from selfdebug.verdict.probes import reach, run_probes, running

OLD, NEW = "def size(file): return 0", "def size(file): return len(file.read())"
TESTS = "from unit import size\ndef test(): assert size(open(__file__))"


@pytest.fixture
def case(changed):
    return changed(OLD, NEW, TESTS)


def test_a_probe_that_cannot_copy_the_calls_says_so(case):
    findings, reports = run_probes(case)
    by_name = {report.name: report for report in reports}
    assert findings == ()
    assert (by_name["can fail"].status, by_name["reach"].status) == ("held", "not run")
    assert "no call into the source that can be copied" in by_name["reach"].note


def test_with_nothing_repaired_no_experiment_is_claimed(case):
    reports = run_probes(replace(case, repaired=()))[1]
    assert {(report.status, report.note) for report in reports} == {("not run", "No test was repaired.")}


def test_another_runner_is_named_as_the_reason(case):
    suite = SimpleNamespace(runner=SimpleNamespace(name="command"), each=case.suite.each)
    reports = run_probes(replace(case, suite=suite))[1]
    assert (
        next(report.note for report in reports if report.name == "reach")
        == "It needs the test command to be pytest itself."
    )


def test_a_crashed_probe_sends_the_change_to_review(case, monkeypatch):
    monkeypatch.setattr(running, "PROBES", (reach,))
    monkeypatch.setattr(reach, "examine", lambda lab: {}["key"])
    (finding,), (report,) = run_probes(case)
    assert (finding.grade, report.status, report.note) == ("review", "crashed", "KeyError: 'key'")
