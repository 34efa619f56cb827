"""How a suspect is shown to a small model, and how the reply to it begins and ends."""

import ast
import re
import string
import textwrap

from selfdebug.values.errors import UNPARSABLE
from selfdebug.values.evidence import Suspect

# A Python function or table has ended when a name starts in the first column.
_NEXT_STATEMENT = tuple(f"\n{first}" for first in string.ascii_letters + "#@_")
_ASSIGNMENT = re.compile(r"\s*\w+\s*(:[^=\n]+)?=")
_BRACED = re.compile(r"(?P<head>.*?\{)[ \t]*\n.*(?P<tail>\n\}[^\n]*)", re.DOTALL)
_DOCSTRINGS = re.compile(r"""(:[ \t]*)(?:\n\s*r?("{3}|'{3}).*?\2)+""", re.DOTALL)
_SHORT_DOCSTRING = 700
_SHORT_BODY = 20
_BLANKED_LINES = 3


def abridged(source: str) -> str:
    """Dedented, and with only the first paragraph of a long docstring, which would take minutes to read."""
    source = textwrap.dedent(source)
    function = _function(source)
    if not function or len(text := ast.get_docstring(function) or "") <= _SHORT_DOCSTRING:
        return source
    first, lines = function.body[0], source.split("\n")
    summary = " ".join(text.partition("\n\n")[0].split())[:_SHORT_DOCSTRING].replace('"', "'").rstrip("\\")
    indent = lines[first.lineno - 1][: first.col_offset]
    lines[first.lineno - 1 : first.end_lineno] = [f'{indent}"""{summary}"""']
    return "\n".join(lines)


def blanked(suspect: Suspect) -> str | None:
    """The function without its body or, if that is long, without its most suspect lines."""
    source = textwrap.dedent(suspect.source)
    if (braced := _braced(suspect)) and source.count("\n") <= _SHORT_BODY:
        return f"{braced['head']}\n    ...{braced['tail']}"
    if not (function := _function(source)):
        return None
    lines = source.rstrip("\n").split("\n")
    first = function.body[0]
    start = first.end_lineno or 0 if ast.get_docstring(function) else first.lineno - 1
    if len(lines) - start <= _SHORT_BODY:
        return abridged("\n".join([*lines[:start], " " * first.col_offset + "..."]))
    body = [line - suspect.start for line in suspect.lines if start <= line - suspect.start < len(lines)]
    # A line that opens a block stays, or the rest would lose its place.
    for index in [index for index in body if not lines[index].rstrip().endswith(":")][:_BLANKED_LINES]:
        lines[index] = re.sub(r"\S.*", "...", lines[index])
    return abridged("\n".join(lines))


def opening(suspect: Suspect, *, pinned: bool) -> str:
    """How the reply must begin: with the signature and the docstring, which it reads faster than it writes.

    The signature itself may be the fault, so some rounds pin only the name.
    """
    if pinned and (braced := _braced(suspect)):
        return braced["head"]
    source = abridged(suspect.source)
    function = _function(source)
    if not (function and pinned):
        name = re.escape(suspect.name.rpartition(".")[2])
        match = re.search(rf"^.*?\b{name}\b" if name else r"\S+", source, re.MULTILINE)
        return match[0] if match else ""
    first = function.body[0]
    end = first.end_lineno if ast.get_docstring(function) else first.lineno - 1
    return re.sub(r"(\n\s*(#.*)?)+\Z", "", "\n".join(source.split("\n")[function.lineno - 1 : end]))


def ends(suspect: Suspect) -> tuple[str, ...]:
    if _braced(suspect):
        return ("\n```", "\n}")
    is_whole = suspect.language == "python" and (suspect.name or _ASSIGNMENT.match(suspect.source))
    return ("\n```", *(_NEXT_STATEMENT if is_whole else ()))


def completed(reply: str, suspect: Suspect) -> str:
    """With the brace that it stopped at, and with no docstring in place of the project's own."""
    if braced := _braced(suspect):
        return reply + braced["tail"] if reply.count("{") > reply.count("}") else reply
    function = _function(textwrap.dedent(suspect.source))
    return _DOCSTRINGS.sub(r"\1", reply, 1) if function and ast.get_docstring(function) else reply


def _function(source: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    try:
        first = ast.parse(source).body[0]
    except (*UNPARSABLE, IndexError):
        return None
    if isinstance(first, ast.FunctionDef | ast.AsyncFunctionDef) and first.body[0].lineno > first.lineno:
        return first
    return None


def _braced(suspect: Suspect) -> re.Match[str] | None:
    is_function = suspect.name and suspect.language != "python"
    return _BRACED.fullmatch(textwrap.dedent(suspect.source)) if is_function else None
