"""One round's edits from a small model, each checked as it is written."""

from collections.abc import Sequence

from selfdebug.coders.second_look import Contender
from selfdebug.experiments.screen import Screen
from selfdebug.runners.suite import Suite
from selfdebug.syntax.normalize import normalized_change
from selfdebug.values.change import Change
from selfdebug.values.proposal import Feedback
from selfdebug.workspace import Snapshot, assemble, parts

_MOST_PARTS = 6
_QUICK_CHECKS = 3
"""An edit must pass one of this many targets to get a fuller run."""
_TIME_FACTOR = 10
"""A repaired test may run for much longer than it took to fail."""


class Screening:
    def __init__(self, suite: Suite, snapshot: Snapshot, feedback: Feedback, seen: set[object]) -> None:
        """`seen` has the edits of earlier rounds, which are not run again. It grows."""
        self._suite, self._feedback, self._seen = suite, feedback, seen
        self.screen = Screen(suite, snapshot, feedback.evidence, feedback.targets)
        self.passing: list[Contender] = []
        """The edits that repair the most targets, and break no test."""
        self.repaired: tuple[str, ...] = ()
        self.first_miss: Change | None = None

    @property
    def best_weight(self) -> float:
        """Of an edit that repairs every target, if there is one."""
        is_whole = len(self.repaired) == len(self._feedback.targets)
        return max(each.weight for each in self.passing) if is_whole and self.passing else 0.0

    @property
    def is_enough(self) -> bool:
        """In a repair, each bug has its round. New code that passes only some tests has misread its task."""
        return self.best_weight > 0 if self._feedback.task else bool(self.passing)

    def try_readings(self, readings: Sequence[Change], weight: float) -> None:
        """Of several ways to read one reply, the first that repairs the most counts."""
        unseen = []
        for change in readings:
            if (meaning := normalized_change(change)) and meaning not in self._seen:
                self._seen.add(meaning)
                unseen.append(change)
        if not unseen:
            return
        repairs = self._suite.each(self._repairs, unseen)
        change, repaired = max(zip(unseen, repairs, strict=True), key=lambda pair: len(pair[1]))
        if len(repaired) > len(self.repaired):
            self.passing, self.repaired = [], repaired
        if repaired and repaired == self.repaired:
            self.passing.append(Contender(change, weight))
        self.first_miss = self.first_miss or change

    def try_with_parts(self, change: Change, weight: float) -> None:
        """A right edit often comes with a wrong one that nobody asked for, so each part goes first."""
        every = [line for part in parts(change) for line in part.by_line()]
        # The parts of new code make no sense alone.
        is_divisible = 1 < len(every) <= _MOST_PARTS and not self._feedback.task
        alone = [assemble(change, [part]) for part in every] if is_divisible else []
        if alone and normalized_change(change) not in self._seen:
            self.first_miss = self.first_miss or change
        self.try_readings([*alone, change], weight)

    def _repairs(self, change: Change) -> tuple[str, ...]:
        for test in self._feedback.targets[:_QUICK_CHECKS]:
            if self.screen.sift(change, test, _TIME_FACTOR) == "passed":
                return self.screen.repairs(change)
        return ()
