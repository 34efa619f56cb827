"""The examples in a docstring, as calls with the answers that they should give."""

import ast
import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from selfdebug.experiments.calls import Answer, Call
from selfdebug.experiments.calls.trees import node, tree_of
from selfdebug.syntax.python import parse

# What stands between a call and its result: a new line, as in a doctest, or an arrow or a word.
_GIVES = re.compile(r"[ \t]*(?:\n|#?[ \t]*(?:==?>|-+>|==?|[→➞⇒]|(?:should )?returns?:?|gives))\s*(.+)")
_UNREADABLE = object()


@dataclass(frozen=True)
class Example:
    call: Call
    expected: object

    def refutes(self, answer: Answer) -> bool:
        if answer.outcome != "returned":
            return answer.known
        value = literal(answer.text)
        return value is not _UNREADABLE and not close(value, self.expected)


def examples(text: str, like: Call) -> Iterator[Example]:
    """Those in the file `text` for the function that `like` calls. They must be made of literals."""
    for docstring in _docstrings(text, like.name):
        for start in re.finditer(rf"\b{re.escape(like.name)}\(", docstring):
            if example := _example(docstring[start.end() :], like):
                yield example


def _example(text: str, like: Call) -> Example | None:
    """`text` follows a call's opening bracket, as `3, 4) -> 12` does."""
    # The call ends at the first closing bracket up to which the arguments can be read.
    for bracket in re.finditer(r"\)", text):
        arguments = literal(f"[{text[: bracket.start()]}]")
        if isinstance(arguments, list):
            gives = _GIVES.match(text, bracket.end())
            expected = literal(gives[1].rstrip(" .,")) if gives else _UNREADABLE
            return None if expected is _UNREADABLE else Example(_call(like, arguments), expected)
    return None


def literal(text: str) -> object:
    """The value that `text` spells out in full, or else a thing that equals no value."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _UNREADABLE if "..." in text else ast.literal_eval(text)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return _UNREADABLE


def close(one: object, other: object) -> bool:
    """Equal but for the rounding of floats."""
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)
    if isinstance(one, list | tuple) and isinstance(other, type(one)):
        return len(one) == len(other) and all(map(close, one, other))
    return one is not _UNREADABLE and one == other


def _docstrings(text: str, name: str) -> list[str]:
    tree = parse(text)
    body = tree.body if tree else []
    named = (node for node in body if isinstance(node, ast.FunctionDef) and node.name == name)
    return [ast.get_docstring(node) or "" for node in named]


def _call(like: Call, arguments: list[Any]) -> Call:
    parts = [node("arguments", list(map(tree_of, arguments))), node("fields", [])]
    step = {**like.steps[-1], "parts": parts, "names": [""] * len(arguments), "omitted": {}}
    return replace(like, script=node("script", [step]), seen="")
