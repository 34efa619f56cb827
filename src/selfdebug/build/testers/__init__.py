"""Whoever writes a unit's tests. No method takes the Coder's code or output, so none reaches a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from selfdebug.build.cases import Arguments, UnitCase
from selfdebug.build.lock import UnitTest
from selfdebug.build.plan import BuildPlan, Unit


@dataclass(frozen=True)
class UnitBrief:
    """All that a Tester is told."""

    plan: BuildPlan
    unit: Unit
    samples: Sequence[Arguments] = ()
    """Real inputs, whose results are not known."""
    known: Sequence[UnitCase] = ()
    """The user's examples."""
    own_tests: str = ""
    seed: int = 0


@dataclass(frozen=True)
class Ruling:
    outcome: Literal["upheld", "corrected", "withdrawn", "unsettled"]
    reason: str
    replacement: UnitTest | None = None


class Tester(Protocol):
    @property
    def doubtful(self) -> Sequence[UnitTest]:
        """Tests that may be right, with too little behind them to lock. No code may be bent to fit them."""
        ...

    def write(self) -> Sequence[UnitTest]: ...

    def reconsider(self, test: UnitTest) -> Ruling:
        """Work a disputed test out again from the contract."""
        ...

    def extend(self, tests: Sequence[UnitTest], calls: Sequence[str]) -> Sequence[UnitTest]:
        """Further tests for calls on which the present ones would accept more than one answer."""
        ...


class NoTester:
    """For `--tester none`: only the user's tests count."""

    doubtful: Sequence[UnitTest] = ()

    def write(self) -> Sequence[UnitTest]:
        return ()

    def reconsider(self, test: UnitTest) -> Ruling:
        return Ruling("unsettled", "There is no Tester.")

    def extend(self, tests: Sequence[UnitTest], calls: Sequence[str]) -> Sequence[UnitTest]:
        return ()
