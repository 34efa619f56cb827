"""The loop."""

from collections.abc import Callable
from dataclasses import replace

from selfdebug.coders import Coder, OutOfTimeError
from selfdebug.coders.search import SearchCoder
from selfdebug.journal import Journal
from selfdebug.repair.choice import choose
from selfdebug.repair.context import RoundContext
from selfdebug.repair.history import RepairAttempt, RepairHistory
from selfdebug.repair.stops import SEARCH_TIME, StopRules
from selfdebug.repair.strategies import Strategy
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.events import Held, RoundBegan


def run_rounds(
    coder: Coder,
    strategy: Strategy,
    context_of: Callable[[int], RoundContext],
    history: RepairHistory,
    rules: StopRules,
    journal: Journal,
) -> str:
    """Give one coder its rounds, and return why they ended."""
    first = number = len(history.rounds) + 1
    while True:
        context = context_of(number)
        suspects = context.suspects  # This may fetch the embedded model, which only then has its name.
        journal.add(RoundBegan(number, coder.name, suspects))
        feedback = strategy(context)
        try:
            proposals = coder.propose(context.snapshot, feedback)
        except OutOfTimeError:
            return SEARCH_TIME
        if not proposals:
            return "exhausted"
        history.rounds.append(choose(proposals, feedback, context.gates, history, journal))
        if stop := rules.reason(history, first):
            return stop
        number += 1


def search_first(search: SearchCoder, context: RoundContext, journal: Journal) -> RepairAttempt | None:
    """The search's likeliest edits, before a model is loaded. Returns its edit, if that passes the tests.

    Only an earned one is kept. Any other may be luck, and must not keep the model from finding a better.
    """
    history = context.history
    journal.add(RoundBegan(context.round, search.name, context.suspects))
    feedback = context.bare()
    if not (proposals := search.propose_quickly(context.snapshot, feedback)):
        return None
    earlier = list(history.attempts)
    attempt = choose(proposals, feedback, context.gates, history, journal)
    is_earned = attempt.verdict.grade == "earned"
    history.rounds.append(replace(attempt, kept=is_earned))
    if attempt.kept and not is_earned:
        history.attempts = earlier  # If the model comes to the same edit, that is no repeat.
        journal.note("The search's edit would need review, so it is set aside while the model tries.")
        journal.add(Held(history.change))
    return attempt if attempt.green else None


def ask_about_findings(coder: Coder, context: RoundContext, journal: Journal) -> None:
    """One more round, for a change that passes but needs review. The coder may narrow it, or stand by it."""
    journal.add(RoundBegan(context.round, coder.name, context.suspects))
    feedback = context.with_questions()
    try:
        proposals = coder.propose(context.snapshot, feedback)
    except SelfdebugError as error:
        journal.note(f"The change stays as it is, since the coder gave no answer. {error.cause}")
        return
    answers = []
    for proposal in proposals:
        # A test that is written to agree with the finding would turn the coder into its own judge.
        if change := proposal.change.only(context.gates.may_change):
            answers.append(replace(proposal, change=change, dispute=""))
    if answers:
        context.history.rounds.append(choose(answers, feedback, context.gates, context.history, journal))
    else:
        journal.note("The coder stands by its change.")
