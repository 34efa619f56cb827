"""The search, as a coder."""

import math
from collections.abc import Sequence
from contextlib import suppress

from selfdebug.coders import OutOfTimeError
from selfdebug.coders.search.search import EditSearch, Misses, PassingEdit
from selfdebug.coders.second_look import Contender, SecondLook
from selfdebug.runners.suite import Suite
from selfdebug.settings import Settings
from selfdebug.values.change import Change
from selfdebug.values.proposal import Feedback, Proposal
from selfdebug.values.verdict import Finding
from selfdebug.workspace import Snapshot

_LIKELY_EDITS = 600
"""A right edit is seldom further down the list, and these cost less than one round of a small model."""


class SearchCoder:
    name = "search"

    def __init__(self, suite: Suite, settings: Settings) -> None:
        self._suite = suite
        self._seconds = settings.search_seconds
        self._searched: Snapshot | None = None
        self._misses: Misses = {}
        self._second_look = SecondLook(suite)
        self.passing: list[Change] = []
        """The edits that its last offer was chosen from."""

    def propose(self, snapshot: Snapshot, feedback: Feedback) -> Sequence[Proposal]:
        """Edits that behave alike, best first. If all are rejected, the next round offers their rivals.

        A call that follows one on the same files goes on where that one ended.
        """
        search = self._search(snapshot, feedback)
        return self._offer(snapshot, search, search.run())

    def propose_quickly(self, snapshot: Snapshot, feedback: Feedback) -> Sequence[Proposal]:
        """Only the likeliest edits, and only those that repair every target. A model may do better."""
        search = self._search(snapshot, feedback, _LIKELY_EDITS)
        with suppress(OutOfTimeError):
            finds = [find for find in search.run() if len(find.repaired) == len(feedback.targets)]
            return self._offer(snapshot, search, finds)
        return ()

    def _search(self, snapshot: Snapshot, feedback: Feedback, most_misses: float = math.inf) -> EditSearch:
        if self._searched is None or self._searched.difference(snapshot):
            self._searched, self._misses = snapshot, {}
        offered = self._second_look.offered
        return EditSearch(self._suite, snapshot, feedback, self._seconds, offered, self._misses, most_misses)

    def _offer(
        self, snapshot: Snapshot, search: EditSearch, finds: Sequence[PassingEdit]
    ) -> Sequence[Proposal]:
        if not finds:
            return ()
        by_change = {find.change: find for find in finds}
        self.passing = list(by_change)
        contenders = [Contender(find.change, find.candidate.weight) for find in finds]
        chosen, doubts = self._second_look.choose(snapshot, search.screen, contenders, finds[0].repaired)
        return [self._proposal(by_change[each.change], doubts) for each in chosen]

    def _proposal(self, find: PassingEdit, doubts: tuple[Finding, ...]) -> Proposal:
        suspect, mutant = find.candidate.suspect, find.candidate.mutant
        return Proposal(
            self.name,
            find.change,
            hypothesis=f"The fault is a slip at {suspect.path}:{mutant.line}.",
            intents=(f"{mutant.intent}.",),
            prediction=find.repaired,
            doubts=doubts,
        )
