"""Which of the passing edits to offer, and which of the others count against it."""

from collections.abc import Sequence

from selfdebug.coders.second_look import doubts
from selfdebug.coders.second_look.comparison import Comparison, EquivalentEdits, compare, crashed, differ
from selfdebug.coders.second_look.contender import Contender
from selfdebug.experiments.screen import Screen
from selfdebug.runners.suite import Suite
from selfdebug.values.change import Change
from selfdebug.values.verdict import Finding
from selfdebug.workspace import Snapshot, size

_MOST_OFFERED, _MOST_TESTS = 3, 30
_CRASHING, _CHANGING = 0.9, 0.3
"""The share of its support that an edit loses by crashing, or by changing the answer, on every input."""
_SECONDED = 0.25
"""The share of its weight that the next edit with the same answers adds."""
_CREDIBLE = 0.25
"""A rival with less than this share of the winner's support raises no doubt."""
_CONVINCING = 0.25
"""A model that comes to one of the search's passing edits with this weight has settled which is meant."""


class SecondLook:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self.offered: dict[Change, tuple[Finding, ...]] = {}

    def choose(
        self, snapshot: Snapshot, screen: Screen, contenders: Sequence[Contender], repaired: Sequence[str]
    ) -> tuple[list[Contender], tuple[Finding, ...]]:
        """Edits that behave alike, best first, and the reasons to doubt them."""
        ranked = sorted(contenders, key=lambda each: -each.weight)
        known = screen.evidence.tests
        ids = dict.fromkeys([*repaired, *screen.covering(ranked[0].change)])
        tests = [known[test] for test in ids if test in known][:_MOST_TESTS]
        comparison = compare(self._suite, snapshot, ranked, tests)
        winner = _winner(comparison)
        findings = (*self._inherited(snapshot), *_findings(comparison, winner, repaired))
        chosen = winner.edits[:1]
        for each in () if findings else winner.edits[1:_MOST_OFFERED]:
            # The loop takes the smallest earned proposal, so no stand-in may be smaller than the best.
            if each.weight and size(each.change) >= size(chosen[0].change):
                chosen.append(each)
        self.offered.update({each.change: findings for each in chosen})
        return chosen, findings

    def _inherited(self, snapshot: Snapshot) -> list[Finding]:
        """The doubts about a partial repair that was kept, which hold for whatever is built on it."""
        inherited: list[Finding] = []
        for change, findings in self.offered.items():
            was_kept = all(snapshot.get(edit.path) == edit.after for edit in change.edits)
            if was_kept:
                inherited += findings
        return list(dict.fromkeys(inherited))


def _winner(comparison: Comparison) -> EquivalentEdits:
    # A coder's own edits have no weight either, where no suspect has a score.
    own = [group for group in comparison.groups if group.edits[0].weight] or comparison.groups
    return min(own, key=lambda group: (_refutations(comparison, group), -_support(comparison, group)))


def _findings(comparison: Comparison, winner: EquivalentEdits, repaired: Sequence[str]) -> list[Finding]:
    rivalry = ""
    for group in sorted(comparison.groups, key=lambda each: -_support(comparison, each)):
        if not rivalry and group is not winner and _is_credible(comparison, group, winner):
            rivalry = doubts.rivalry(comparison, winner, group)
    messages = {
        "example": "".join(doubts.refuted_examples(comparison, winner)[:1]),
        "ambiguous": rivalry,
        "loosened": doubts.loosened_check(comparison, winner),
        "coincidence": doubts.lucky_test(comparison, winner, repaired),
    }
    return [Finding(kind, text, *winner.edits[0].place, "review") for kind, text in messages.items() if text]


def _is_credible(comparison: Comparison, rival: EquivalentEdits, winner: EquivalentEdits) -> bool:
    if _refutations(comparison, rival) > _refutations(comparison, winner):
        return False
    if rival.edits[0].weight:
        return _support(comparison, rival) >= _CREDIBLE * _support(comparison, winner)
    # The search's priors and a model's probabilities have no common scale.
    both_found_it = not winner.edits[-1].weight
    return not (both_found_it and winner.edits[0].weight >= _CONVINCING)


def _refutations(comparison: Comparison, group: EquivalentEdits) -> int:
    return len(doubts.refuted_examples(comparison, group))


def _support(comparison: Comparison, group: EquivalentEdits) -> float:
    first, *seconds = (edit.weight for edit in group.edits)
    support = first + _SECONDED * max(seconds, default=0)
    crashes = []
    for number, answer in enumerate(group.answers):
        if any(each.answers[number].outcome == "returned" for each in comparison.groups):
            crashes.append(crashed(answer))
    changes = list(map(differ, group.answers, comparison.before))
    return support * (1 - _CRASHING * _share(crashes)) * (1 - _CHANGING * _share(changes))


def _share(facts: Sequence[bool]) -> float:
    return sum(facts) / len(facts) if facts else 0.0
