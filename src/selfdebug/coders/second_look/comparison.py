"""Run passing edits side by side: on the docstrings' examples, and on calls near those of the tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from selfdebug.coders.second_look.contender import Contender
from selfdebug.coders.second_look.docstring_examples import Example, close, examples, literal
from selfdebug.experiments.calls import Answer, Call, Domain, in_turns, record, replay, vary
from selfdebug.runners.suite import Suite
from selfdebug.values.change import Change
from selfdebug.values.evidence import TestResult
from selfdebug.workspace import Snapshot

_MOST_SEEDS, _MOST_VARIATIONS, _MOST_INPUTS = 30, 120, 300


@dataclass(frozen=True)
class EquivalentEdits:
    """One fix in several wordings, likeliest first."""

    edits: list[Contender]
    answers: Sequence[Answer]


@dataclass(frozen=True)
class Comparison:
    snapshot: Snapshot
    examples: Sequence[Example]
    calls: Sequence[Call]
    """The examples' calls come first."""
    before: Sequence[Answer]
    groups: Sequence[EquivalentEdits]


def compare(
    suite: Suite, snapshot: Snapshot, contenders: Sequence[Contender], tests: Sequence[TestResult]
) -> Comparison:
    """`contenders` come likeliest first."""
    made = _calls_made(suite, snapshot, contenders, tests)
    one_each = {call.target: call for call in made if snapshot.get(call.path)}.values()
    shown = [example for call in one_each for example in examples(snapshot.text(call.path), call)]
    calls = [example.call for example in shown]
    if contenders[0].edited_checks(snapshot):
        # A check is there for the inputs that are unlike those of the tests.
        seeds = made[:_MOST_SEEDS]
        variations = in_turns(vary(seed, limit=_MOST_VARIATIONS) for seed in seeds)
        calls += [*seeds, *islice(variations, _MOST_INPUTS)]
    elif len(contenders) > 1 or contenders[0].rewrites_data(snapshot):
        calls += nearby(list({call.key: call for call in (*made, *calls)}.values()))

    def answers(change: Change) -> list[Answer]:
        return replay(suite, snapshot.changed(change), calls)

    changes = [each.change for each in contenders]
    if len(calls) > len(shown):
        changes.append(Change())
    given = suite.each(answers, changes)
    groups: list[EquivalentEdits] = []
    for contender, own in zip(contenders, given, strict=False):
        for group in groups:
            answers_alike = not any(map(differ, group.answers, own))
            if answers_alike and contender.may_be_one_fix_with(group.edits[0], snapshot):
                group.edits.append(contender)
                break
        else:
            groups.append(EquivalentEdits([contender], own))
    return Comparison(snapshot, shown, calls, given[-1], groups)


def nearby(known: Sequence[Call]) -> list[Call]:
    """Inputs near those of the tests, and of the same sort."""
    domain = Domain(known)
    seen = {call.key for call in known}
    found: list[Call] = []
    for call in in_turns(vary(seed, limit=_MOST_VARIATIONS) for seed in known[:_MOST_SEEDS]):
        if call.key not in seen and domain.holds(call) and len(found) < _MOST_INPUTS:
            seen.add(call.key)
            found.append(call)
    return found


def differ(one: Answer, other: Answer) -> bool:
    if crashed(one) and crashed(other):
        return False
    # An edit that gives 2.0 where another gives 2 is no rival of it.
    return any(aspect != "result" or not _equal_numbers(one, other) for aspect in one.differences(other))


def crashed(answer: Answer) -> bool:
    return answer.known and answer.outcome != "returned"


def _equal_numbers(one: Answer, other: Answer) -> bool:
    return close(literal(one.text), literal(other.text))


def _calls_made(
    suite: Suite, snapshot: Snapshot, contenders: Sequence[Contender], tests: Sequence[TestResult]
) -> list[Call]:
    """The calls that the tests make themselves, since edits in different helpers may come to the same."""
    functions: dict[str, list[str]] = {}
    for contender in contenders:
        path, name = contender.function(snapshot)
        functions.setdefault(path, []).append(name)
    oracle = sorted({test.path for test in tests} - functions.keys())
    repaired = snapshot.changed(contenders[0].change)
    calls = record(suite, repaired, [test.id for test in tests], functions, oracle) if suite.forks else []
    return [call for call in calls if call.direct] or calls
