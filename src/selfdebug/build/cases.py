"""Tests as data. A model's text becomes a value through `literal_eval`, and source again through `repr`."""

import ast
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from selfdebug.syntax.python import parse_expression

Arguments = tuple[Any, ...]

_LONGEST = 2000
_TOLERANCE = 1e-3
"""Whoever works a number out in their head rounds it."""
_TYPES: dict[str, tuple[type, ...]] = {
    **{kind.__name__: (kind,) for kind in (bool, bytes, dict, int, list, set, str, tuple)},
    **dict.fromkeys(("Sequence", "Iterable"), (list, tuple, str)),
    "float": (float, int),
    "Mapping": (dict,),
    "None": (type(None),),
}


@dataclass(frozen=True)
class UnitCase:
    arguments: Arguments
    expected: Any = None
    raises: str = ""
    """The name of a built-in exception, in place of an expected value."""

    def assertion(self, name: str) -> str:
        made, expected = call(name, self.arguments), self.expected
        if self.raises:
            return f"with pytest.raises({self.raises}):\n    {made}"
        if expected is None or isinstance(expected, bool):
            return f"assert {made} is {expected}"
        return f"assert {made} == {_with_tolerance(expected)}"

    def agrees(self, other: "UnitCase") -> bool:
        return self.raises == other.raises and _is_close(self.expected, other.expected)


def _with_tolerance(value: Any) -> str:
    """Its source, with `approx` around the floats. That cannot take nested data whole."""
    items = value if isinstance(value, list | tuple) else [value]
    if {*map(type, items)} in ({float}, {int, float}):
        return f"pytest.approx({value!r}, rel={_TOLERANCE})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_with_tolerance(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        inner = ", ".join(map(_with_tolerance, value))
        return f"[{inner}]" if isinstance(value, list) else f"({inner}{',' * (len(value) == 1)})"
    return repr(value)


def _is_close(one: Any, other: Any) -> bool:
    kinds = {type(one), type(other)}
    if kinds in ({float}, {int, float}):
        return math.isclose(one, other, rel_tol=_TOLERANCE)
    if kinds == {dict}:
        return one.keys() == other.keys() and all(_is_close(one[key], other[key]) for key in one)
    if kinds in ({list}, {tuple}):
        return len(one) == len(other) and all(map(_is_close, one, other))
    return bool(one == other)


def call(name: str, arguments: Arguments) -> str:
    return f"{name}({', '.join(map(repr, arguments))})"


def literal(text: str) -> Any:
    """The value that the text spells. A ValueError if it spells none, or one that `repr` cannot write."""
    try:
        value = ast.literal_eval(text.strip()[: _LONGEST + 1])
        if len(text) <= _LONGEST and ast.literal_eval(repr(value)) == value and "Ellipsis" not in repr(value):
            return value
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        pass
    raise ValueError(f"{text[:40]!r} is not a literal")


def arguments_in(text: str, function: ast.FunctionDef) -> Arguments | None:
    """Those of a call that the text begins with, if they are literals that fit the function."""
    # The call ends at the first closing bracket up to which the text can be read.
    for bracket in re.finditer(r"\)", text[:_LONGEST]):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
            return _arguments_of(parse_expression(text[: bracket.end()]), function)
    return None


def _arguments_of(made: ast.expr, function: ast.FunctionDef) -> Arguments | None:
    if not isinstance(made, ast.Call) or ast.unparse(made.func) != function.name:
        return None
    parameters = function.args.args
    nodes = [*made.args, *(keyword.value for keyword in made.keywords)]
    values = tuple(literal(ast.unparse(node)) for node in nodes)
    # The test passes them all by position, so keywords must come in the parameters' order.
    next_names = [parameter.arg for parameter in parameters[len(made.args) : len(nodes)]]
    if [keyword.arg for keyword in made.keywords] != next_names:
        return None
    if not len(parameters) - len(function.args.defaults) <= len(values) <= len(parameters):
        return None
    for value, parameter in zip(values, parameters, strict=False):
        if not fits(value, parameter.annotation):
            return None
    return values


def fits(value: Any, hint: ast.expr | None) -> bool:
    """Whether the value is of that type. A plain name that is not known here accepts anything."""
    if isinstance(hint, ast.BinOp):
        return fits(value, hint.left) or fits(value, hint.right)
    if not isinstance(hint, ast.Subscript):
        kinds = hint and _TYPES.get(ast.unparse(hint))
        return not kinds or type(value) in kinds
    if not fits(value, hint.value) or not isinstance(value, list | tuple | set | dict | str):
        return False
    inner = hint.slice.elts if isinstance(hint.slice, ast.Tuple) else [hint.slice]
    if isinstance(value, dict):
        return all(fits(key, inner[0]) and fits(item, inner[-1]) for key, item in value.items())
    if len(inner) > 1 and ast.unparse(inner[-1]) != "...":
        return len(value) == len(inner) and all(map(fits, value, inner))
    return all(fits(item, inner[0]) for item in value)
