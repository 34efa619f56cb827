"""The examples in a task's own words, as in "turn seconds into h:mm:ss, e.g. 3725 -> '1:02:05'"."""

import ast
import re
from contextlib import suppress

from selfdebug.build import cases
from selfdebug.build.cases import UnitCase
from selfdebug.build.plan import BuildPlan, Unit
from selfdebug.syntax.python import parse_expression
from selfdebug.values.errors import UNPARSABLE

_ARROW = re.compile(r"\s*(?:->|=>|→|==|\b(?:gives|becomes|returns|is)\b)\s*")
# An example opens its clause. After any other word the value is part of a rule: "below 3 gives 0".
_VALUE_START = re.compile(r"(?:^|[,;:(.]\s+|\(|\b(?:so|like|example|eg|as|and|or|but|while)\s+)(?=\S)")
_VALUE_END = re.compile(r"""(?<=['"\])}\w])(?=[\s,;)]|\.(?!\d)|$)""")
_LAST_OF_LIST = re.compile(r"""(?<=[\d'"\])}]),? and (?=[-\d'"\[({])""")
_LONGEST = 200


def task_examples(plan: BuildPlan, unit: Unit) -> list[UnitCase]:
    """Those made of literals of the unit's types. Where there are several units, one must name its own."""
    function = unit.definition
    if not isinstance(function, ast.FunctionDef):
        return []
    found = []
    for arrow in _ARROW.finditer(plan.task):
        before, after = plan.task[: arrow.start()], plan.task[arrow.end() :][:_LONGEST]
        calls = [f"{unit.name}({before.rpartition(f'{unit.name}(')[2]}"] if f"{unit.name}(" in before else []
        for start in (
            _VALUE_START.finditer(before, max(len(before) - _LONGEST, 0)) if len(plan.units) == 1 else ()
        ):
            given = before[start.end() :]
            calls += [f"{unit.name}({given})", f"{unit.name}{given}"]
            calls.append(f"{unit.name}({_LAST_OF_LIST.sub(', ', given)})")
        fitting = (cases.arguments_in(call, function) for call in calls if _is_one_call(call))
        if arguments := next(filter(None, fitting), None):
            found += [
                UnitCase(arguments, value)
                for value in _first_value(after)
                if cases.fits(value, function.returns)
            ]
    return found


def _is_one_call(text: str) -> bool:
    with suppress(*UNPARSABLE):
        return isinstance(parse_expression(text), ast.Call)
    return False


def _first_value(text: str) -> list[object]:
    """The literal that the text begins with, if its clause ends there: `5 minutes` is none."""
    for end in _VALUE_END.finditer(text):
        with suppress(ValueError):
            value = cases.literal(text[: end.start()])
            is_whole = re.match(r"\s*(?:[;)]|[.,](?!\d)|(?:and|or|but|while)\b|$)", text[end.start() :])
            return [value] if is_whole else []
    return []
