"""Find small edits that make failing tests pass, by trying candidates until the likely ones are spent.

Each candidate first meets one failing test, which turns nearly all of them away. The few that pass it meet
the other targets, and then the passing tests that run the changed code.

The first edit that passes is often right, but tests seldom leave only one. For `return a - b` under
`area(2, 2) == 4`, both `a + b` and `a * b` pass. So the search goes on among edits that are nearly as likely,
and returns them all, to be compared on other inputs.
"""

import math
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from selfdebug.coders import OutOfTimeError
from selfdebug.coders.search.candidates import Candidate, candidates
from selfdebug.experiments.screen import Screen, Sifted
from selfdebug.mutation import Mutant
from selfdebug.runners.suite import Suite
from selfdebug.values.change import Change
from selfdebug.values.errors import EditError
from selfdebug.values.proposal import Feedback
from selfdebug.workspace import Snapshot

_BATCH = 12
"""Candidates for each worker between two looks at what was found."""
_MOST_PASSING = 8
_MOST_FIRST_TESTS = 3
_RIVAL_SHARE = 0.2
"""After an edit that repairs every target, the search goes on down to this share of its weight."""
_FULLER_REPAIR_SHARE = 0.1
"""The same, after an edit that repairs only some."""
_MOST_AFTER_PASSING = 600
_MOST_RETRIED, _RETRY_TIME_FACTOR = 6, 15
"""A failing test may end early, so its time says little about how long a right edit needs."""


@dataclass(frozen=True)
class PassingEdit:
    candidate: Candidate
    change: Change
    repaired: tuple[str, ...]


Misses = dict[tuple[str, int, str, Mutant], Sifted]
"""How each edit that did not pass fared, by the test, the factor on its time, the file and the edit."""


class EditSearch:
    """One round's search. Its result does not depend on the number of workers, or on which is quicker."""

    def __init__(
        self,
        suite: Suite,
        snapshot: Snapshot,
        feedback: Feedback,
        seconds: float,
        already_offered: Collection[Change],
        misses: Misses,
        most_misses: float = math.inf,
    ) -> None:
        """`misses` come from earlier searches of this snapshot. They are not run again, and grow.

        With `most_misses` of them and no edit that passes, the search gives up.
        """
        self._most_misses = most_misses
        self._misses = misses
        self._suite = suite
        self._snapshot = snapshot
        self._feedback = feedback
        self._already_offered = already_offered
        self._deadline = time.monotonic() + seconds
        self.screen = Screen(suite, snapshot, feedback.evidence, feedback.targets)
        self._passing: list[PassingEdit] = []
        self._too_slow: list[Candidate] = []
        self._tries_left = _MOST_AFTER_PASSING
        self._is_cut_short = False

    def run(self) -> list[PassingEdit]:
        """Edits that repair the same targets, as many as any does, and break no test. Likeliest first.

        Raises OutOfTimeError if there are none, and the time ended before the candidates did.
        """
        for test in self._first_tests():
            self._too_slow = []
            waiting = candidates(self._snapshot, self._feedback, self.screen.coverage, test, self._deadline)
            self._try_all(waiting, test, time_factor=1)
            if not self._passing:
                self._try_all(self._too_slow[:_MOST_RETRIED], test, _RETRY_TIME_FACTOR)
            if self._passing:
                break
            if self._is_cut_short:
                raise OutOfTimeError
        return self._passing

    def _first_tests(self) -> list[str]:
        """The targets that candidates meet first. The less code a test runs, the fewer bugs it can meet."""
        by_lines: dict[frozenset[tuple[str, int]], str] = {}
        for target in self._feedback.targets:
            by_lines.setdefault(self._source_lines(target), target)
        ordered = [by_lines[lines] for lines in sorted(by_lines, key=len)]
        return list(dict.fromkeys([*ordered, *self._feedback.targets]))[:_MOST_FIRST_TESTS]

    def _source_lines(self, target: str) -> frozenset[tuple[str, int]]:
        """The lines that the test runs, outside its own file."""
        test = self._feedback.evidence.tests.get(target)
        lines: set[tuple[str, int]] = set()
        for path, numbers in self.screen.coverage.of(target).items():
            if not test or path != test.path:
                lines.update((path, number) for number in numbers)
        return frozenset(lines)

    def _try_all(self, waiting: Iterable[Candidate], test: str, time_factor: int) -> None:
        try_one = partial(self._try, test=test, time_factor=time_factor)
        for batch in self._batches(waiting):
            # Outcomes count in the candidates' order, as if they had been tried one by one.
            for candidate, outcome in zip(batch, self._suite.each(try_one, batch), strict=True):
                if not self._is_worth_trying(candidate):
                    return
                if self._passing:
                    self._tries_left -= 1
                if isinstance(outcome, PassingEdit):
                    self._keep(outcome)
                elif outcome:
                    self._too_slow.append(outcome)

    def _batches(self, waiting: Iterable[Candidate]) -> Iterator[list[Candidate]]:
        batch: list[Candidate] = []
        try:
            for candidate in waiting:
                if not self._is_worth_trying(candidate):
                    break
                batch.append(candidate)
                if len(batch) == _BATCH * self._suite.workers:
                    yield batch
                    batch = []
        except OutOfTimeError:
            self._is_cut_short = True
        yield batch

    def _try(self, candidate: Candidate, test: str, time_factor: int) -> PassingEdit | Candidate | None:
        """A passing edit, nothing, or the candidate itself if its test was too slow to tell."""
        key = (test, time_factor, candidate.suspect.path, candidate.mutant)
        if key in self._misses:
            return candidate if self._misses[key] == "slow" else None
        if time.monotonic() > self._deadline:
            self._is_cut_short = True
            return None
        try:
            change = self._snapshot.rewrite(candidate.suspect.path, candidate.mutant.apply(candidate.text))
        except EditError:
            return None
        if change in self._already_offered:
            return None
        outcome = self.screen.sift(change, test, time_factor)
        if outcome == "passed" and (repaired := self.screen.repairs(change)):
            return PassingEdit(candidate, change, repaired)
        self._misses[key] = "slow" if outcome == "slow" else "failed"
        return candidate if outcome == "slow" else None

    def _keep(self, edit: PassingEdit) -> None:
        best: Sequence[str] = self._passing[0].repaired if self._passing else ()
        if len(edit.repaired) > len(best):
            self._passing = [edit]
            self._tries_left = _MOST_AFTER_PASSING
        elif edit.repaired == best and all(edit.change != other.change for other in self._passing):
            ranked = sorted([*self._passing, edit], key=lambda each: -each.candidate.weight)
            self._passing = ranked[:_MOST_PASSING]

    def _is_worth_trying(self, candidate: Candidate) -> bool:
        """Once an edit has passed, only those nearly as likely are."""
        if not self._passing:
            return len(self._misses) < self._most_misses
        if self._tries_left <= 0:
            return False
        first = self._passing[0]
        if len(first.repaired) < len(self._feedback.targets):
            return candidate.urgency >= _FULLER_REPAIR_SHARE * first.candidate.weight
        if len(self._passing) == _MOST_PASSING and candidate.urgency <= self._passing[-1].candidate.weight:
            return False
        return candidate.urgency >= _RIVAL_SHARE * first.candidate.weight
