"""A whole repair, from where the developer starts to the held-out tests. It changes no file of the user's."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from selfdebug.coders import Coder
from selfdebug.coders.agent import AgentCoder
from selfdebug.coders.revert import RevertCoder
from selfdebug.coders.search import SearchCoder
from selfdebug.coders.small import SmallModelCoder
from selfdebug.coders.tools import ToolCoder
from selfdebug.journal import Journal
from selfdebug.models import Recorded
from selfdebug.repair import strategies
from selfdebug.repair.bisection import find_regressions, first_commit
from selfdebug.repair.context import RoundContext
from selfdebug.repair.gates import Gates
from selfdebug.repair.guard import guarded
from selfdebug.repair.history import RepairHistory
from selfdebug.repair.leads import Leads, read_logs
from selfdebug.repair.loop import ask_about_findings, run_rounds, search_first
from selfdebug.repair.outcome import Repair, conclude, not_reproduced, with_reproduction
from selfdebug.repair.reproduction import BugReport, Reproduction, reproduce, writer_for
from selfdebug.repair.stops import StopRules
from selfdebug.runners.installed import check_imports
from selfdebug.runners.suite import Suite
from selfdebug.sandbox import Sandbox
from selfdebug.settings import Settings
from selfdebug.values.change import Change
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.events import Held
from selfdebug.values.evidence import WHOLE_COMMAND
from selfdebug.values.regression import Regression
from selfdebug.verdict import Base
from selfdebug.workspace import Snapshot

_FINAL = ("green", "dispute", "time")
"""After any other stop, the next coder gets its turn."""
_ContextOf = Callable[..., RoundContext]


def repair(
    base: Snapshot,
    settings: Settings,
    journal: Journal,
    sandbox: Sandbox,
    *,
    model: Recorded | None,
    tester: Recorded | None = None,
    leads: Leads = Leads(),  # noqa: B008 (it is frozen)
    task: str = "",
) -> Repair:
    """`task` describes new code, where there is more to go by than the tests."""
    if leads.since:
        first_commit(base.root, leads.since)  # A misspelt revision should not cost a run of the tests.
    leads = replace(leads, logs=read_logs(base.root / base.folder, settings.log))
    job = _Job(journal, sandbox, model, leads, task, StopRules(settings, model))
    if not leads.issue:
        with job.open_gates(base, settings) as gates:
            if gates.targets or gates.existing_security_findings:
                return job.run_coders(gates)
            if not leads.logs:
                return Repair(Change(), gates.with_holdout(Change(), gates.verdict(Change())), "green")

    # No failing test shows the bug yet, so a Tester writes one. From then on it is locked like any other.
    reproduction = job.reproduce(base, settings, tester or model)
    if not reproduction.tests:
        return not_reproduced(reproduction)
    named = [test for test in reproduction.failing if test != WHOLE_COMMAND]
    narrowed = settings.model_copy(update={"only": (*settings.only, *named)})
    with job.open_gates(base.changed(reproduction.tests), narrowed) as gates:
        if not gates.targets:
            return not_reproduced(Reproduction(objections=("Its tests failed once, and never again.",)))
        return with_reproduction(job.run_coders(gates), reproduction)


@dataclass(frozen=True)
class _Job:
    journal: Journal
    sandbox: Sandbox
    model: Recorded | None
    leads: Leads
    task: str
    rules: StopRules

    @contextmanager
    def open_gates(self, base: Snapshot, settings: Settings) -> Iterator[Gates]:
        """Run the tests and the checks on the base. Raises if they fail for want of an installation."""
        with ExitStack() as stack:
            suite = stack.enter_context(Suite(base, settings, self.sandbox))
            gates = Gates(suite, base, self.journal)
            failures = [test for test in gates.baseline.failing if test.id in gates.targets]
            if not (self.leads.hint or self.leads.issue or self.task):
                check_imports(suite, gates.snapshot, failures)
            if gates.targets and settings.command and not gates.baseline.itemised:
                gates.expect_passing(stack.enter_context(guarded(suite, gates.snapshot, self.journal)))
            yield gates

    def reproduce(self, base: Snapshot, settings: Settings, model: Recorded | None) -> Reproduction:
        report = BugReport("\n\n".join(filter(None, [self.leads.issue, self.leads.logs])))
        with Suite(base, settings, self.sandbox) as suite:
            tester: Recorded | AgentCoder
            if model:
                tester = model
            elif settings.agent:
                tester = AgentCoder(settings.agent, suite, self.journal)
            else:
                raise SelfdebugError(
                    "No test shows this bug, and it takes a model or an agent to write one.",
                    "Name a --model or an --agent, write the test yourself, "
                    "or give a command that shows the bug with --also.",
                )
            old = Base(suite, base, self.journal, lines=True)
            before = old.run_tests()
            nothing_passes = not any(test.passed for test in before.tests.values())
            if nothing_passes and not self.leads.hint and "ModuleNotFoundError" not in report.errors():
                check_imports(suite, old.snapshot, before.failing)
            return reproduce(old, report, writer_for(old, report, self.leads.hint, tester), self.journal)

    def run_coders(self, gates: Gates) -> Repair:
        leads = self.leads
        if leads.since and gates.targets:
            leads = replace(leads, regressions=find_regressions(gates, leads.since, self.journal))
        history = RepairHistory(gates.baseline, gates.targets)
        suite = gates.base.suite
        context = partial(
            RoundContext, gates=gates, suite=suite, history=history, model=None, task=self.task, leads=leads
        )
        stops = self._take_turns(gates, history, context, leads.regressions)
        return conclude(history, gates, stops or ["exhausted"], context(0))

    def _take_turns(
        self, gates: Gates, history: RepairHistory, context: _ContextOf, regressions: Sequence[Regression]
    ) -> list[str]:
        """The cheapest coder goes first. Returns why each one stopped."""
        suite = gates.base.suite
        settings, model = suite.settings, self.model
        search = SearchCoder(suite, settings) if settings.search and not settings.agent else None
        if not (model or search or settings.agent or regressions):
            raise SelfdebugError(
                "With no model and no search there is no coder.", "Name a --model, or drop --no-search."
            )

        def turn(
            coder: Coder,
            strategy: strategies.Strategy,
            thinker: Recorded | None = None,
            rules: StopRules = self.rules,
        ) -> str:
            first_round = len(history.rounds) + 1
            context_of = partial(context, model=thinker)
            stop = run_rounds(coder, strategy, context_of, history, rules, self.journal)
            if stop == "green" and self._may_ask(coder, history, first_round):
                ask_about_findings(coder, context_of(len(history.rounds) + 1), self.journal)
            return stop

        # Taking a commit back is only a shortcut, so if it fails the next coder's stop is the one to report.
        if regressions and (stop := turn(RevertCoder(regressions, suite), RoundContext.bare)) in _FINAL:
            return [stop]
        strategy = strategies.named(settings.strategy)
        if settings.agent:
            return [turn(AgentCoder(settings.agent, suite, self.journal), strategy)]

        stops, found = [], None
        if model and model.small:
            found = search and search_first(search, context(len(history.rounds) + 1), self.journal)
            if found and found.verdict.grade == "earned":
                return ["green"]
            coder = SmallModelCoder(model, suite, search.passing if search else (), self.rules.budget_spent)
            # With an edit in hand, only the model's likeliest ideas are worth the wait.
            rules = self.rules.with_one_round() if found else self.rules
            stops.append(turn(coder, strategy, model, rules))
        elif model:
            with closing(
                ToolCoder(model, suite, self.journal, gates.may_change, self.rules.budget_spent)
            ) as tools:
                stops.append(turn(tools, strategy, model))
        if found and stops != ["green"]:
            history.go_back_to(found)
            self.journal.add(Held(history.change))
            return ["green"]
        if search and not (stops and stops[-1] in _FINAL):
            stops.append(turn(search, RoundContext.bare))
        return stops

    def _may_ask(self, coder: Coder, history: RepairHistory, first_round: int) -> bool:
        """Only a capable coder can weigh a finding. New code has no old behaviour to keep."""
        if self.task or not isinstance(coder, AgentCoder | ToolCoder):
            return False
        if self.rules.settings.withholds_feedback:
            return False
        return bool(history.questions) and self.rules.allows_another_round(history, first_round)
