"""A wrong variable, attribute, function or method."""

import ast
import builtins
import difflib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from selfdebug.mutation.mutant import Mutant, Splice
from selfdebug.mutation.scope import Scope
from selfdebug.mutation.source import SourceFile, quote
from selfdebug.syntax.python import Function, unparse

_CHOICE_LIMIT = 12
# Each line is a family of names that are taken for one another.
_FUNCTIONS = (
    "min max",
    "any all",
    "min max sum len",
    "int float round abs",
    "int float str bool",
    "list set tuple sorted reversed",
    "floor ceil round int",
    "ord chr",
    "bin hex oct",
    "map filter",
    "ValueError TypeError KeyError IndexError",
)
_METHODS = (
    "lower upper",
    "lower upper title capitalize swapcase casefold",
    "strip lstrip rstrip",
    "lstrip removeprefix",
    "rstrip removesuffix",
    "startswith endswith",
    "find rfind index count",
    "index rindex",
    "split rsplit splitlines",
    "partition rpartition",
    "ljust rjust center zfill",
    "isupper islower",
    "isdigit isalpha isalnum isspace isupper islower",
    "append extend",
    "append appendleft remove",
    "add update remove discard",
    "pop popleft",
    "get pop setdefault",
    "sort reverse",
    "keys values items",
    "union intersection difference symmetric_difference",
    "issubset issuperset",
    "match search fullmatch",
    "floor ceil trunc",
    "min max",
    "any all",
    "sin cos tan",
    "log log2 log10",
    "mean median",
    "bisect_left bisect_right",
    "combinations permutations",
    "copy deepcopy",
    "weekday isoweekday",
    "start end",
    "days seconds",
    "seconds total_seconds()",
    "year month day",
    "hour minute second",
    "name stem suffix",
)


def wrong_variable(source: SourceFile, scope: Scope, node: ast.AST) -> Iterator[Mutant]:
    if not isinstance(node, ast.Name | ast.Constant) or _is_called(source, node):
        return
    local = scope.variables(node)
    if isinstance(node, ast.Constant):
        for name in local[:_CHOICE_LIMIT]:
            yield source.replace(node, name, 0.12 * scope.chance(name, scope.kind(node)), "Use a variable")
        return
    if node.id in ("self", "cls") or (hasattr(builtins, node.id) and node.id not in local):
        return
    kind = scope.kind(node)
    is_read = isinstance(node.ctx, ast.Load)
    others = [(name, 0.6) for name in _closest(node.id, local)]
    if is_read:
        global_prior = 0.5 if node.id in scope.globals else 0.1
        others += [(name, global_prior) for name in _closest(node.id, scope.globals)]
    for name, prior in others:
        fit = 0.7 if kind == "unknown" else max(scope.chance(name, kind), 0.1)
        share = 1 if is_read else 0.4  # Assigning to the wrong variable is the rarer slip.
        yield source.replace(node, name, prior * fit * share, "Use another variable")
    if is_read:
        for code in ("0", "1"):
            yield source.replace(node, code, 0.06 * scope.chance(node, "number"), "Use a constant")


def confused_variables(source: SourceFile, scope: Scope, node: ast.AST) -> Iterator[Mutant]:
    """Two variables in each other's place, or one for another, throughout an expression."""
    if not isinstance(node, ast.expr) or not isinstance(source.parents[node], ast.stmt):
        return
    local = scope.variables(node)
    uses: dict[str, list[ast.Name]] = {}
    for each in ast.walk(node):
        if isinstance(each, ast.Name) and each.id in local and not source.in_f_string(each):
            uses.setdefault(each.id, []).append(each)

    def renamed(old: str, new: str) -> list[Splice]:
        return [Splice(*source.span(use), new) for use in uses[old]]

    where = quote(source.code(node))
    for one, other in combinations(list(uses)[:_CHOICE_LIMIT], 2):
        prior = 0.4 * scope.chance(one, scope.kind(other))
        splices = (*renamed(one, other), *renamed(other, one))
        yield source.mutant(f"Swap `{one}` and `{other}` in {where}", prior, *splices)
    repeated = [name for name in uses if len(uses[name]) > 1]
    for old in repeated:
        for new in _closest(old, local):
            prior = 0.25 * scope.chance(new, scope.kind(old))
            yield source.mutant(f"Use `{new}` for every `{old}` in {where}", prior, *renamed(old, new))


def wrong_function(source: SourceFile, scope: Scope, node: ast.AST) -> Iterator[Mutant]:
    if not isinstance(node, ast.Name) or not isinstance(node.ctx, ast.Load):
        return
    if node.id not in scope.variables(node):
        for name, prior in _relatives(node.id, _FUNCTIONS):
            if hasattr(builtins, name) or name in _defined(source):
                yield source.replace(node, name, prior, "Use another function")
    if _is_called(source, node) and (node.id in _defined(source) or not hasattr(builtins, node.id)):
        for name in _closest(node.id, _defined(source)):
            yield source.replace(node, name, 0.3, "Use another function")


def wrong_attribute(source: SourceFile, scope: Scope, node: ast.AST) -> Iterator[Mutant]:
    if not isinstance(node, ast.Attribute):
        return
    end = source.span(node)[1]
    seen = _attributes(source).get((unparse(node.value), _is_called(source, node)), ())
    others = list(_relatives(node.attr, _METHODS))
    others += [(name, 0.4) for name in _closest(node.attr, seen)]
    for name, prior in others:
        intent = f"Use `{name}` instead of `{node.attr}` in {quote(source.code(node))}"
        yield source.mutant(intent, prior, Splice(end - len(node.attr), end, name))


def _is_called(source: SourceFile, node: ast.AST) -> bool:
    parent = source.parents[node]
    return isinstance(parent, ast.Call) and parent.func is node


def _relatives(name: str, families: Iterable[str]) -> Iterator[tuple[str, float]]:
    """The smaller a family, the likelier each of its members."""
    for family in map(str.split, families):
        if name not in family:
            continue
        prior = 0.9 if len(family) == 2 else 0.5
        for other in family:
            if other != name:
                yield other, prior


def _closest(name: str, others: Iterable[str]) -> list[str]:
    choices = [other for other in others if other != name]
    if len(choices) <= _CHOICE_LIMIT:
        return choices
    return difflib.get_close_matches(name, choices, n=_CHOICE_LIMIT, cutoff=0)


@lru_cache(maxsize=8)
def _defined(source: SourceFile) -> list[str]:
    """The functions and classes that a bare name can call."""
    names = []
    for node, parent in source.parents.items():
        if isinstance(node, Function | ast.ClassDef) and not isinstance(parent, ast.ClassDef):
            names.append(node.name)
        elif isinstance(node, ast.alias) and isinstance(parent, ast.ImportFrom):
            is_callable = node.name != "*" and parent.module not in ("typing", "__future__")
            if is_callable:
                names.append(node.asname or node.name)
    return list(dict.fromkeys(names))


@lru_cache(maxsize=8)
def _attributes(source: SourceFile) -> dict[tuple[str, bool], dict[str, None]]:
    """The attributes that the file uses or defines, by their owner's code and by whether they are called."""
    found: dict[tuple[str, bool], dict[str, None]] = {}
    for node, parent in source.parents.items():
        match node:
            case ast.Attribute(value=ast.Name() | ast.Attribute() as owner, attr=name):
                found.setdefault((unparse(owner), _is_called(source, node)), {})[name] = None
            case ast.FunctionDef(name=name):
                if isinstance(parent, ast.ClassDef) and not name.startswith("__"):
                    found.setdefault(("self", True), {})[name] = None
            case ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]):
                if isinstance(parent, ast.ClassDef):
                    for holder in ("self", parent.name):
                        found.setdefault((holder, False), {})[name] = None
    return found
