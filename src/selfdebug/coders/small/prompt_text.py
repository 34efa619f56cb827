"""How a suspect is shown to a small model, and how the reply to it begins and ends."""

import ast
import re
import string
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from selfdebug.coders.edits.indentation import indent_of
from selfdebug.syntax.python import parse, parse_or_raise
from selfdebug.values.errors import UNPARSABLE
from selfdebug.values.evidence import Suspect

PYTHON_COMMENT_MARKS = (" #", " ##", " ###")
"""The tokens that open a comment. Comments would be a third of what it writes, and often false."""

_STATEMENT_STARTS = string.ascii_letters + "#@_"
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*(:[^=\n]+)?=")
# A function in a language with braces: up to the opening one, and from the closing one.
_BRACED = re.compile(r"(?P<head>.*?\{)[ \t]*\n.*\n\}[^\n]*", re.DOTALL)
_DOCSTRINGS = re.compile(r"""(:[ \t]*)(?:\n\s*r?("{3}|'{3}).*?\2)+""", re.DOTALL)
# The start of a line, with each string taken whole so that a `#` in it opens no comment.
_CODE = r"""(?>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.)*?"""
_SHORT_DOCSTRING = 300
_SHORT_BODY = 20
_ADDED_TOKENS = 120


def numbered_lines(place: Suspect) -> list[tuple[int, str]]:
    """Its lines by their numbers in the file. A long docstring, which would take minutes to read, is cut."""
    lines = dict(enumerate(place.source.split("\n"), place.start))
    tree = parse(textwrap.dedent(place.source)) if place.language == "python" else None
    for node in ast.walk(tree) if tree else ():
        if not isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            continue
        if len(text := ast.get_docstring(node) or "") > _SHORT_DOCSTRING:
            first, last = (
                place.start - 1 + (each or 0) for each in (node.body[0].lineno, node.body[0].end_lineno)
            )
            summary = " ".join(text.partition("\n\n")[0].split())[:_SHORT_DOCSTRING]
            quoted = summary.replace('"', "'").rstrip("\\")
            lines[first] = f'{indent_of(lines[first])}"""{quoted}"""'
            for number in range(first + 1, last + 1):
                del lines[number]
    return list(lines.items())


def abridged(suspect: Suspect) -> str:
    return textwrap.dedent("\n".join(text for _, text in numbered_lines(suspect)))


def subject(suspect: Suspect) -> str:
    """What to call it in a sentence."""
    assigned = _ASSIGNMENT.match(suspect.source)
    name = suspect.name.rpartition(".")[2] or (assigned[1] if assigned else "")
    return f"`{name}`" if name else suspect.path


def up_to_name(line: str, suspect: Suspect) -> str:
    """A suspect's first line, as far as its name or else its first word."""
    name = re.escape(suspect.name.rpartition(".")[2])
    match = re.match(rf".*?\b{name}\b", line) if name else None
    return (match or re.match(r"\s*\w*", line) or [""])[0]


def editable_lines(suspect: Suspect, symptom: str) -> list[int]:
    """The lines that can hold the fault, most suspect first: those that the failing tests depend on."""
    body = _body(suspect)
    if not body:
        return list(range(suspect.start, suspect.end + 1))
    ran = [number for number in suspect.lines if number in body] or list(body)
    numbers: list[int] = []
    for number in ran:
        numbers += _statement_around(number, suspect)
    # A signature matters for its defaults, and when a call does not fit it.
    signature = [number for number, _ in numbered_lines(suspect) if number < min(body)][:1]
    if "=" in suspect.source.partition("\n")[0] or is_miscalled(suspect, symptom):
        numbers = signature + numbers
    return [number for number in dict.fromkeys(numbers) if body.get(number, "def").strip()]


def tokens_to_rewrite(code: str) -> int:
    """Two characters a token leaves room to spare. A reply that rambles takes minutes."""
    return len(code) // 2 + _ADDED_TOKENS


def is_short(suspect: Suspect) -> bool:
    """Whether it is a function that could be written afresh."""
    return 0 < len(_body(suspect)) <= _SHORT_BODY


def is_miscalled(suspect: Suspect, symptom: str) -> bool:
    """Whether Python says that a call does not fit its signature."""
    name = re.escape(suspect.name.rpartition(".")[2])
    return bool(re.search(rf"TypeError: .*\b{name}\(\) (takes|missing|got) ", symptom))


def opening(suspect: Suspect, *, pinned: bool) -> str:
    """How the reply must begin: with the signature and the docstring, which it reads faster than it writes.

    The signature itself may be the fault, so some rounds pin only the name.
    """
    if pinned and (braced := _braced(suspect)):
        return braced["head"]
    source = abridged(suspect)
    function = _function(source)
    if not (function and pinned):
        name = re.escape(suspect.name.rpartition(".")[2])
        match = re.search(rf"^.*?\b{name}\b" if name else r"\S+", source, re.MULTILINE)
        return match[0] if match else ""
    head = source.split("\n")[function.lineno - 1 : _body_start(function)]
    return re.sub(r"(\n\s*(#.*)?)+\Z", "", "\n".join(head))


def stop_sequences(suspect: Suspect, margin: str = "") -> tuple[str, ...]:
    """`margin` is the indentation at which the reply writes the suspect."""
    if _braced(suspect):
        return ("\n```", f"\n{margin}}}")
    if suspect.language != "python" or not (suspect.name or _ASSIGNMENT.match(suspect.source)):
        return ("\n```",)
    # A function or a table has ended when a name starts in its own column, or in the first.
    return ("\n```", *(f"\n{each}{first}" for each in sorted({"", margin}) for first in _STATEMENT_STARTS))


def with_closing_brace(reply: str, suspect: Suspect) -> str:
    """With the brace that it stopped at."""
    if not _braced(suspect) or reply.count("{") <= reply.count("}"):
        return reply
    return reply + "\n" + suspect.source.rpartition("\n")[2]


def completed(reply: str, suspect: Suspect) -> str:
    """A whole function, with no docstring in place of the project's own."""
    source = textwrap.dedent(suspect.source)
    if _braced(suspect):
        return with_closing_brace(reply, replace(suspect, source=source))
    function = _function(source)
    return _DOCSTRINGS.sub(r"\1", reply, 1) if function and ast.get_docstring(function) else reply


def comment_marks(suspect: Suspect) -> tuple[str, ...]:
    return PYTHON_COMMENT_MARKS if suspect.language == "python" else (" //",)


def has_comment(line: str, suspect: Suspect) -> bool:
    return _commented(f" {line}", suspect) is not None


def without_comments(lines: Sequence[str], suspect: Suspect) -> list[str]:
    """A reply's lines, less the comments and trailing spaces that the old code does not have."""
    old = {line.strip() for line in suspect.source.split("\n")}
    kept = []
    for line in lines:
        commented = None if line.strip() in old else _commented(f" {line}", suspect)
        if not commented:
            kept.append(line if line.strip() in old else line.rstrip())
        elif commented[1].strip():
            kept.append(commented[1][1:])
    return kept


def with_old_comment(line: str, old_line: str, suspect: Suspect) -> str:
    """A new line with the comment that ended the old one."""
    old = _commented(old_line, suspect)
    return line + old[2] if old and not has_comment(line, suspect) else line


def _commented(line: str, suspect: Suspect) -> re.Match[str] | None:
    ending = r"#.*" if suspect.language == "python" else r"//.*|/\*(?:(?!\*/).)*\*/"
    return re.fullmatch(rf"({_CODE})(\s++(?:{ending}))", line)


def _statement_around(number: int, suspect: Suspect) -> range:
    """The lines of the simple statement that holds this one. A tracer sees only some of them run."""
    function = _function(textwrap.dedent(suspect.source))
    for node in ast.walk(function) if function else ():
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not isinstance(node, ast.Match):
            lines = range(suspect.start + node.lineno - 1, suspect.start + (node.end_lineno or 0))
            if number in lines:
                return lines
    return range(number, number + 1)


def _body(suspect: Suspect) -> dict[int, str]:
    """A function's lines after its signature and docstring, dedented, by their numbers in the file."""
    source = textwrap.dedent(suspect.source)
    lines = [*enumerate(source.rstrip("\n").split("\n"), suspect.start)]
    if braced := _braced(suspect):
        return dict(lines[braced["head"].count("\n") + 1 : -1])
    function = _function(source)
    return dict(lines[_body_start(function) :]) if function else {}


def _body_start(function: ast.FunctionDef | ast.AsyncFunctionDef) -> int:
    first = function.body[0]
    if ast.get_docstring(function):
        return first.end_lineno or 0
    return first.lineno - 1


def _function(source: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    try:
        first = parse_or_raise(source).body[0]
    except (*UNPARSABLE, IndexError):
        return None
    if isinstance(first, ast.FunctionDef | ast.AsyncFunctionDef) and first.body[0].lineno > first.lineno:
        return first
    return None


def _braced(suspect: Suspect) -> re.Match[str] | None:
    is_function = suspect.name and suspect.language != "python"
    return _BRACED.fullmatch(textwrap.dedent(suspect.source)) if is_function else None
