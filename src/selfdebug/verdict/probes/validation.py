"""Is a check gone, so that all that it used to refuse now passes? Does a new one refuse only -1?"""

import ast
from collections import defaultdict
from collections.abc import Iterator

from selfdebug.values.verdict import Finding
from selfdebug.verdict.probes.edited import Edited
from selfdebug.verdict.probes.lab import Lab, Pair, Trial
from selfdebug.verdict.probes.refusals import is_check

NAME = "validation"
_ENOUGH = 3


def examine(lab: Lab) -> Iterator[Finding]:
    refused: dict[tuple[str, int], list[Pair]] = defaultdict(list)
    telling: dict[tuple[str, int], list[Pair]] = defaultdict(list)
    for trial in lab.trials():
        yield from _only_minus_one(lab, trial)
        for pair in trial.varied:
            if pair.old.origin and is_check(lab, pair.old):
                refused[pair.old.origin].append(pair)
                telling[pair.old.origin] += [pair] if _is_for_its_new_value(pair, trial) else []
    tested = {trial.tested.old.origin for trial in lab.trials()}
    for origin, pairs in refused.items():
        # A check that the tests run into may fairly give way to code that deals with the case.
        if origin in tested and any(map(_computes, lab.files)):
            continue
        passed = [pair for pair in telling[origin] if pair.new.outcome == "returned"]
        if len({pair.call.varied[0][1] for pair in passed}) >= _ENOUGH and not any(
            map(_still_refused, pairs)
        ):
            message = f"None of the {len(pairs)} inputs that this check refused is refused now: {passed[-1]}."
            yield Finding("validation-removed", message, *origin, grade="review")


def _only_minus_one(lab: Lab, trial: Trial) -> Iterator[Finding]:
    """To `reach`, -1 is a base case. For a refusal it stands for every negative number."""
    tested = trial.tested
    if (tested.old.outcome, tested.new.outcome) != ("returned", "raised") or "== -1" not in lab.added_text():
        return
    changes = [(pair, *pair.call.varied[0]) for pair in trial.varied if len(pair.call.varied) == 1]
    others = [(pair, new) for pair, atom, new in changes if atom.value == -1]
    lower = [pair for pair, new in others if not isinstance(new, str) and new < -1]
    if lower and all(pair.is_as_before for pair, _ in others):
        message = f"`{tested.call}` is now refused, but `{lower[0].call}` {lower[0].new} as before."
        yield Finding(
            "special-case", message, *lab.blame([*filter(None, [tested.new.origin])]), grade="review"
        )


def _is_for_its_new_value(pair: Pair, trial: Trial) -> bool:
    """Whether the varied atom is one that the check looks at, and not a bystander."""
    if len(pair.call.varied) != 1:
        return False
    atom = pair.call.varied[0][0]
    others = [other for other in trial.varied if [atom] == [each for each, _ in other.call.varied]]
    return any(other.old.outcome == "returned" for other in (trial.tested, *others))


def _still_refused(pair: Pair) -> bool:
    return pair.new.outcome == "raised" and pair.new.value == pair.old.value


def _computes(file: Edited) -> bool:
    """Whether the change works anything out, as against only dropping, skipping or giving a default."""
    old = {ast.dump(node) for node in ast.walk(file.old) if isinstance(node, ast.stmt)}
    return any(
        node.value and any(isinstance(part, ast.Name) for part in ast.walk(node.value))
        for node in file.fresh()
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return)
        and ast.dump(node) not in old
    )
