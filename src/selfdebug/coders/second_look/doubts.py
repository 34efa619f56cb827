"""The reasons to doubt a passing edit, each as a message for a person. An empty one means no doubt."""

from collections.abc import Sequence

from selfdebug.coders.second_look.comparison import Comparison, EquivalentEdits, crashed, differ
from selfdebug.experiments.calls import Call

_FEWEST_CHANGED, _CHANGED_SHARE = 4, 0.5
"""How many of the inputs near a passing test's must get a new answer, for that test to pass by chance."""


def refuted_examples(comparison: Comparison, group: EquivalentEdits) -> list[str]:
    messages = []
    for example, answer in zip(comparison.examples, group.answers, strict=False):
        if example.refutes(answer):
            promise = f"The docstring says that {example.call} gives {example.expected!r}"
            messages.append(f"{promise}, but with this edit it {answer}.")
    return messages


def rivalry(comparison: Comparison, best: EquivalentEdits, rival: EquivalentEdits) -> str:
    """With the shortest input on which the rival gives another answer. A crash is no answer."""
    other = rival.edits[0].quoted(comparison.snapshot)
    rows = zip(comparison.calls, best.answers, rival.answers, strict=True)
    differing = [row for row in rows if differ(row[1], row[2])]
    if not differing:
        return f"The tests cannot tell this edit from another ({other}), so either may pass by chance."
    telling = [row for row in differing if not crashed(row[2])]
    if not telling:
        return ""
    call, ours, theirs = min(telling, key=lambda row: len(str(row[0])))
    instead = theirs if str(theirs) != str(ours) else "leaves its arguments or its output different"
    return (
        f"The tests cannot tell this edit from another: {call} {ours} with this one, but {instead} with "
        f"the other ({other}). A test of that call would settle it."
    )


def loosened_check(comparison: Comparison, group: EquivalentEdits) -> str:
    """A value that an edited check refused, and that it now lets through though no test has it."""
    checks = group.edits[0].edited_checks(comparison.snapshot)
    rows = list(zip(comparison.calls, comparison.before, group.answers, strict=True))
    # The old code took another value in the same place, so it was this value that it refused.
    deciding = set()
    accepted = {call.key for call, old, _ in rows if not crashed(old)}
    for call in comparison.calls:
        if call.seed and len(call.varied) == 1 and accepted & {call.key, call.seed.key}:
            deciding.add((call.seed.key, call.varied[0][0]))
    tested = {atom.value for _, atom in deciding}
    admitted = []
    for call, old, new in rows:
        if call.seed and len(call.varied) == 1 and old.origin in checks and new.outcome == "returned":
            atom, value = call.varied[0]
            if (call.seed.key, atom) in deciding and value not in tested:
                admitted.append(f"{call} {new}, where the old code {old}.")
    if not admitted:
        return ""
    return f"A check now admits an input that no test mentions: {min(admitted, key=len)}"


def lucky_test(comparison: Comparison, group: EquivalentEdits, repaired: Sequence[str]) -> str:
    """A call of a passing test that keeps its answer, though new data changes most of those near it.

    Data can be bent to fit any one test. In a function, a right fix often changes most answers too.
    """
    if not group.edits[0].rewrites_data(comparison.snapshot):
        return ""
    rows_by_seed: dict[Call, list[str]] = {}
    for call, old, new in zip(comparison.calls, comparison.before, group.answers, strict=True):
        if call.seed and call.seed.test not in repaired and old.outcome == "returned" and new.known:
            is_changed = differ(old, new) and str(old) != str(new)
            row = f"{call} {new}, where the old code {old}" if is_changed else ""
            rows_by_seed.setdefault(call.seed, []).append(row)
    for seed, rows in rows_by_seed.items():
        changed = list(filter(None, rows))
        if len(changed) >= max(_FEWEST_CHANGED, _CHANGED_SHARE * len(rows)):
            shown = min(changed, key=len)
            return f"{seed.test} may pass only by chance, since most inputs near its own change: {shown}."
    return ""
