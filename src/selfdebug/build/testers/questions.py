"""The ways to ask a small model what a call gives, and how its answers are read."""

import ast
from contextlib import suppress
from dataclasses import dataclass

from selfdebug.build import cases
from selfdebug.build.cases import Arguments, UnitCase
from selfdebug.build.testers.arithmetic import worked_out
from selfdebug.syntax.python import parse_or_raise
from selfdebug.values.errors import UNPARSABLE


@dataclass(frozen=True)
class QuestionForm:
    wording: str
    prefill: str
    stop: str = "\n"
    is_formula: bool = False
    working: str = ""
    """How a paragraph of working begins, which the model writes before the `prefill`."""

    def texts(self, function: ast.FunctionDef, arguments: Arguments) -> tuple[str, str]:
        """The question, and how the answer begins."""
        assignments = "\n".join(f"{name} = {value!r}" for name, value in _named(function, arguments).items())
        fields = {"call": cases.call(function.name, arguments), "assignments": assignments}
        return self.wording.format(**fields), self.prefill.format(**fields)

    def read(self, function: ast.FunctionDef, arguments: Arguments, text: str) -> UnitCase | None:
        text = text.strip()
        if self.working and text[:1] not in "'\"":
            if function.returns and ast.unparse(function.returns) == "str":
                return UnitCase(arguments, text)  # In a sentence it leaves the quotes out.
            text = text.rpartition(" = ")[2]  # As in `3 + 3 + 0 = 6`.
        with suppress(*UNPARSABLE):
            if self.is_formula:
                return UnitCase(arguments, worked_out(_asserted(text), _named(function, arguments)))
            return _case(function, arguments, _asserted(text))
        return None


_ASSERTION = QuestionForm("Write a test for this function.", "```python\nassert {call} ==")
# It keeps to a value that it knows through such a table, and seldom to one that it guessed.
_TABLE = QuestionForm(
    "Work out `{call}` by hand, one item at a time, in a short table. Write no code.",
    "\n\nSo `{call} ==",
    stop="`",
    working="|",
)
_FORMULA = QuestionForm(
    "Compute the expected result with a formula, without calling the function.",
    "```python\n{assignments}\nexpected =",
    is_formula=True,
)
_ARITHMETIC = QuestionForm(
    "Which arithmetic expression gives the result?",
    "```python\n{assignments}\n# by the formula\nresult =",
    is_formula=True,
)


def at_first(function: ast.FunctionDef) -> QuestionForm:
    return _FORMULA if _calculates(function) else _ASSERTION


def in_dispute(function: ast.FunctionDef) -> QuestionForm:
    return _ARITHMETIC if _calculates(function) else _TABLE


def listed(function: ast.FunctionDef, arguments: Arguments, line: str) -> UnitCase | None:
    """What a line after `assert` says of its call, unless it was cut off."""
    if "\n" not in line:
        return None
    with suppress(*UNPARSABLE):
        match _asserted(line.partition("\n")[0]):
            case ast.Compare(ast.Call(), [ast.Eq()], [ast.Call(ast.Attribute(attr="approx"), [value])]):
                return _case(function, arguments, value)
            case ast.Compare(ast.Call(), [ast.Eq() | ast.Is()], [value]):
                return _case(function, arguments, value)
            case ast.UnaryOp(ast.Not(), ast.Call()):
                return _case(function, arguments, ast.Constant(False))
            case ast.Call():
                return _case(function, arguments, ast.Constant(True))
    return None


def _asserted(text: str) -> ast.expr:
    """As in an assertion, a message may follow."""
    statement = parse_or_raise(f"assert {text}").body[0]
    assert isinstance(statement, ast.Assert)
    return statement.test


def _case(function: ast.FunctionDef, arguments: Arguments, node: ast.expr) -> UnitCase | None:
    value = cases.literal(ast.unparse(node))
    return UnitCase(arguments, value) if cases.fits(value, function.returns) else None


def _calculates(function: ast.FunctionDef) -> bool:
    hints = [function.returns, *(each.annotation for each in function.args.args)]
    types = [ast.unparse(hint) for hint in hints if hint]
    return types[0] == "float" and "str" not in types


def _named(function: ast.FunctionDef, arguments: Arguments) -> dict[str, object]:
    return {each.arg: value for each, value in zip(function.args.args, arguments, strict=False)}
