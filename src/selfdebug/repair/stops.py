"""When a coder's rounds end."""

import time
from dataclasses import dataclass, field, replace

from selfdebug.models import Recorded
from selfdebug.repair.history import RepairHistory, still_failing
from selfdebug.settings import Settings
from selfdebug.values.chat import Usage

SEARCH_TIME = "search time"
"""Reported as `time`, but with the setting to raise."""
REASONS = {
    "green": "The tests pass.",
    "dispute": "The coder disputes a test.",
    "rounds": "The rounds are spent.",
    "stalled": "The same test failed the same way, round after round.",
    "time": "The time budget is spent.",
    "tokens": "The token budget is spent.",
    "cost": "The money budget is spent.",
    "exhausted": "The coder has nothing left to try.",
    SEARCH_TIME: "The search's time budget is spent, with edits still untried: --search-seconds raises it.",
    "unreproduced": "The report could not be reproduced, so nothing was changed.",
}


@dataclass(frozen=True)
class StopRules:
    settings: Settings
    model: Recorded | None
    began: float = field(default_factory=time.monotonic)

    def reason(self, history: RepairHistory, first_round: int) -> str | None:
        """A key of REASONS, or None to go on. Rounds and stalls count from this coder's first round."""
        last, settings = history.rounds[-1], self.settings
        usage = self.model.usage if self.model and last.proposal.coder == self.model.name else Usage()
        rules = {
            "dispute": bool(last.proposal.dispute),
            "green": last.green,
            **self._budgets(usage),
            "stalled": self._stalled(history, first_round),
            "rounds": last.round - first_round + 1 >= settings.rounds,
        }
        return next((name for name, holds in rules.items() if holds), None)

    def with_one_round(self) -> "StopRules":
        return replace(self, settings=self.settings.model_copy(update={"rounds": 1}))

    def allows_another_round(self, history: RepairHistory, first_round: int) -> bool:
        return len(history.rounds) - first_round + 1 < self.settings.rounds and not self.budget_spent()

    def budget_spent(self) -> bool:
        """Whether a model may take no further step."""
        usage = self.model.usage if self.model else Usage()
        return any(self._budgets(usage).values())

    def _budgets(self, usage: Usage) -> dict[str, bool]:
        return {
            "time": _spent(time.monotonic() - self.began, self.settings.max_seconds),
            "tokens": _spent(usage.tokens, self.settings.max_tokens),
            "cost": _spent(usage.cost, self.settings.max_cost),
        }

    def _stalled(self, history: RepairHistory, first_round: int) -> bool:
        recent = [attempt for attempt in history.since_progress if attempt.round >= first_round]
        if len(recent) < self.settings.stall:
            return False
        failures = []
        for attempt in recent[-self.settings.stall :]:
            # A proposal that was refused unrun leaves the tests failing as they did.
            run = attempt.verdict.evidence or history.evidence
            failures.append({test.signature for test in still_failing(run, history.base_targets)})
        return bool(set.intersection(*failures))


def _spent(used: float, budget: float | None) -> bool:
    return budget is not None and used >= budget
