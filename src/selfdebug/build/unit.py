"""One unit, from its tests to its verdict: Tester, lock, Coder, disputes, mutants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from selfdebug.build import standards
from selfdebug.build.admission import admitted
from selfdebug.build.coder_turns import CoderTurns
from selfdebug.build.disputes import Disputes
from selfdebug.build.lock import LockedTests, UnitTest
from selfdebug.build.result import UnitResult
from selfdebug.build.strength import Strength, measure
from selfdebug.build.testers import Tester
from selfdebug.build.unit_project import UnitProject
from selfdebug.journal import Journal
from selfdebug.values.verdict import Finding, grade_of

_MOST_SHOWN = 3


@dataclass(frozen=True)
class FinishedUnit:
    source: str
    tests: Sequence[UnitTest]
    findings: tuple[Finding, ...]
    result: UnitResult


def write_tests(
    project: UnitProject, tester: Tester, given: Sequence[UnitTest], journal: Journal
) -> LockedTests:
    """The user's examples, and those of the Tester's tests that are admitted."""
    taken = {test.name for test in given}
    written = [test for test in tester.write() if test.name not in taken]
    return LockedTests([*given, *admitted(project, written, journal)], journal)


class UnitBuilder:
    def __init__(
        self,
        project: UnitProject,
        tester: Tester,
        coder: CoderTurns,
        tests: LockedTests,
        spare_drafts: Sequence[str],
        journal: Journal,
    ) -> None:
        self._project, self._tester, self._coder, self._journal = project, tester, coder, journal
        self._lock, self._spare_drafts = tests, spare_drafts
        self._disputes = Disputes(project, self._lock, tester, journal)
        self._failing = project.ids(self._lock.tests)

    def build(self) -> FinishedUnit:
        name, lock = self._project.unit.name, self._lock
        if not self._failing:
            message = f"The Tester wrote no test of `{name}` that could be admitted. {standards.BRING_TESTS}"
            return self._finish([Finding("few-tests", message, self._project.path, grade="red")], Strength())
        hidden = sum(test.held_out for test in lock.tests)
        self._journal.note(f"Locked {len(self._failing)} tests of {name}, {hidden} of them held out.")
        self._converge()
        self._take_in_doubtful()
        strength = self._measure_strength()
        if strength.survivors and self._extend(strength):
            self._converge()
            strength = self._measure_strength()
        self._take_in_doubtful()
        return self._finish([*self._findings(strength)], strength)

    def _converge(self) -> None:
        """The Coder and the Tester take turns, until the visible tests pass or neither can do more."""
        complaint = ""
        while True:
            is_new_dispute = self._hear_disputes(complaint)
            if complaint and not is_new_dispute:
                return  # The Tester has ruled on it before, so a person must decide.
            if not self._visible_failures() or not self._coder.may_go_on:
                return
            complaint = self._coder.take_turn(self._lock.tests, self._disputes.upheld).dispute
            self._run_tests()
            if self._visible_failures():
                self._try_spare_drafts()

    def _try_spare_drafts(self) -> None:
        """A small model seldom gets away from its first mistake, which an earlier draft may not have."""
        visible = [test for test in self._lock.tests if not test.held_out]
        drafts, self._spare_drafts = self._spare_drafts, ()
        for source in drafts:
            if not self._run(source, visible):
                self._journal.note("An earlier draft passes the visible tests, and is taken instead.")
                self._coder.source = source
                self._run_tests()
                return

    def _hear_disputes(self, complaint: str) -> bool:
        """Whether there was a new dispute."""
        before = self._lock.tests
        failing = [test for test in before if self._project.id_of(test) in self._failing]
        heard = self._disputes.hear(failing, complaint) if self._coder.rounds else False
        if self._lock.tests != before:
            self._run_tests()
        return heard

    def _run_tests(self) -> None:
        self._failing = self._run(self._coder.source, self._lock.tests)

    def _run(self, source: str, tests: Sequence[UnitTest]) -> list[str]:
        """The ids of those that the code fails, with the user's."""
        ids = self._project.ids(tests)
        if source == self._project.stub or not ids:
            return ids
        snapshot = self._project.snapshot(source, tests)
        with self._project.suite(snapshot) as suite:
            evidence = suite.run(snapshot, ids)
        return [test for test in ids if not evidence.passes(test)]

    def _doubtful(self) -> list[UnitTest]:
        locked = {test.name for test in self._lock.tests}
        return [test for test in self._tester.doubtful if test.name not in locked]

    def _take_in_doubtful(self) -> None:
        """The Coder never saw these tests, so code that passes one bears it out."""
        if self._is_green and (doubtful := self._doubtful()):
            failing = self._run(self._coder.source, doubtful)
            for test in doubtful:
                if self._project.id_of(test) not in failing:
                    reason = "Its value was in doubt, and the finished code gives it."
                    self._lock.add(replace(test, held_out=True), reason)

    @property
    def _is_green(self) -> bool:
        return not self._failing and self._coder.source != self._project.stub

    def _visible_failures(self) -> list[str]:
        hidden = {self._project.id_of(test) for test in self._lock.tests if test.held_out}
        return [test for test in self._failing if test not in hidden]

    def _measure_strength(self) -> Strength:
        if not self._is_green:
            return Strength()
        strength = measure(self._project, self._coder.source, self._lock.tests)
        self._journal.note(f"The tests kill {strength.killed} of {strength.mutants} mutants.")
        return strength

    def _extend(self, strength: Strength) -> bool:
        """The Tester may only add: a test under a name in use is dropped."""
        taken = {test.name for test in self._lock.tests} | self._disputes.rulings.keys()
        offered = self._tester.extend(self._lock.tests, strength.telling_calls)
        added = admitted(self._project, [test for test in offered if test.name not in taken], self._journal)
        for test in added:
            self._lock.add(test, f"{len(strength.survivors)} of {strength.mutants} mutants passed the tests.")
        if added:
            self._run_tests()
        return bool(added)

    def _findings(self, strength: Strength) -> Iterator[Finding]:
        project, tests = self._project, self._lock.tests
        failing = {project.id_of(test): test for test in tests if project.id_of(test) in self._failing}
        contested = {test_id: test for test_id, test in failing.items() if self._disputes.is_open(test)}
        for test_id, test in contested.items():
            message = f"{test_id} is disputed, so read it beside the code. {self._disputes.reason(test)}"
            yield Finding("dispute", message.strip(), test_id.partition("::")[0], grade="review")
        if disputed := [test.case.assertion(project.unit.name) for test in self._doubtful() if test.case]:
            shown = "`, `".join(sorted(disputed, key=len)[:_MOST_SHOWN])
            more = f" and {len(disputed) - _MOST_SHOWN} more" if len(disputed) > _MOST_SHOWN else ""
            message = (
                f"The code fails `{shown}`{more}. The Tester and the separate drafts do not agree on that, "
                "so no test pins it. Say which is right with an example in the task."
            )
            yield Finding("dispute", message, project.path, grade="review")
        if visible := self._visible_failures():
            yield from self._coder.shortfall([test for test in visible if test not in contested])
            return
        if self._coder.source != project.stub:
            yield from self._coder.verdict([test for test in tests if test not in failing.values()]).findings
        yield from standards.findings_on_code(project, self._coder.source)
        yield from standards.findings_on_tests(project, tests, strength)
        for test_id in self._failing:
            message = f"The held-out {test_id} fails, so the code may fit only the visible tests."
            yield Finding("holdout", message, test_id.partition("::")[0], grade="review")

    def _finish(self, findings: Sequence[Finding], strength: Strength) -> FinishedUnit:
        grade, tests = grade_of(findings), self._lock.tests
        result = UnitResult(
            self._project.unit.name,
            grade,
            frozen=grade in ("earned", "review") and self._is_green,
            rounds=self._coder.rounds,
            tests=len(tests),
            held_out=sum(test.held_out for test in tests),
            mutants=strength.mutants,
            killed=strength.killed,
            amendments=self._lock.amendments,
        )
        return FinishedUnit(self._coder.source, tests, tuple(findings), result)
