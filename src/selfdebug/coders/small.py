"""A small model as coder: it rewrites one whole function, the only form that it handles well."""

import ast
import re
import string
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from selfdebug.coders.edits import read_edits
from selfdebug.models import MalformedReplyError, Model, ask_for, render
from selfdebug.settings import Settings
from selfdebug.values.change import Change
from selfdebug.values.chat import Reply, Request
from selfdebug.values.errors import EditError
from selfdebug.values.evidence import Suspect
from selfdebug.values.proposal import Feedback, Proposal
from selfdebug.workspace import Snapshot, assemble, changed_lines, diff, essence, parts

# A Python function has ended when a line starts in the first column.
_FUNCTION_END = tuple(f"\n{first}" for first in string.ascii_letters + "#@")
_BRACED = re.compile(r"(?P<head>.*?\{)[ \t]*\n.*(?P<tail>\n\}[^\n]*)", re.DOTALL)
_DOCSTRINGS = re.compile(r'\A(?:\s*""".*?""")+', re.DOTALL)
_SHORT_DOCSTRING = 700
_SHORT_BODY = 20
_BLANKED_LINES = 3
_MOST_PARTS = 4
_PREDICTED = 6
_CLAIM_LENGTH = 160


class _Claims(BaseModel):
    problem: str
    hypothesis: str
    intent: str
    will_pass: list[str]


class SmallModelCoder:
    def __init__(self, model: Model, settings: Settings) -> None:
        self.name = model.name
        self._model = model
        self._samples = settings.samples
        self._seen = {essence(Change())}

    def propose(self, snapshot: Snapshot, feedback: Feedback) -> Sequence[Proposal]:
        if not feedback.suspects:
            return ()
        suspect = feedback.suspects[0]
        source = textwrap.dedent(suspect.source)
        proposals = self._draw(snapshot, feedback, source, "small.jinja")
        # It often copies the faulty code. With the suspect lines gone there is nothing to copy.
        copied = all(essence(each.change) in self._seen for each in proposals)
        if copied and (blanked := _blanked(source, suspect)):
            proposals = self._draw(snapshot, feedback, blanked, "blank.jinja")
        proposals = [self._explained(proposal, feedback) for proposal in proposals]
        return proposals if feedback.task else [*proposals, *(p for each in proposals for p in _singly(each))]

    def _draw(self, snapshot: Snapshot, feedback: Feedback, shown: str, template: str) -> list[Proposal]:
        suspect = feedback.suspects[0]
        head, docstring = _opening(suspect, pinned=feedback.round % 3 != 0)
        fence = f"```{suspect.language}\n"
        request = Request(
            "revise",
            render(__package__, template, feedback=feedback, suspect=suspect, shown=shown),
            prefill=fence + head + docstring,
            stop=("```", *_ends(suspect)),
            max_tokens=min(len(suspect.source) // 2 + 400, self._model.context_tokens // 3),
            temperature=feedback.temperature,
            samples=self._samples,
            seed=feedback.seed,
        )
        replies = (
            replace(reply, text=_closed(_bare(reply.text, head, docstring), suspect))
            for reply in self._model.ask(request)
        )
        return [self._read(snapshot, suspect, reply) for reply in replies]

    def _read(self, snapshot: Snapshot, suspect: Suspect, reply: Reply) -> Proposal:
        if reply.cut_off:
            return Proposal(self.name, fault="The reply ran on to the token limit.")
        if not suspect.name:
            return Proposal(self.name, _spliced(snapshot, suspect, reply.text))
        try:
            return Proposal(self.name, read_edits(snapshot, reply.text, [suspect]))
        except EditError as error:
            return Proposal(self.name, fault=str(error))

    def _explained(self, proposal: Proposal, feedback: Feedback) -> Proposal:
        """Claims come after the code, which they spoil when they come first, but before any test runs."""
        if (meant := essence(proposal.change)) in self._seen:
            return proposal
        self._seen.add(meant)
        names = {target.rpartition("::")[2]: target for target in feedback.targets[:_PREDICTED]}
        schema = _Claims.model_json_schema()
        for field in ("problem", "hypothesis", "intent"):
            schema["properties"][field]["maxLength"] = _CLAIM_LENGTH
        schema["properties"]["will_pass"] |= {"items": {"enum": [*names] or [""]}, "maxItems": len(names)}
        suspect = feedback.suspects[0]
        edited = [
            line for line in diff(proposal.change).split("\n")[3:] if re.match(r"[-+](?!\+\+|--)", line)
        ]
        prompt = render(
            __package__, "claims.jinja", feedback=feedback, suspect=suspect, edited=edited, names=names
        )
        try:
            claims = ask_for(
                self._model, Request("claims", prompt, schema=schema, max_tokens=400), _Claims, tries=1
            )
        except MalformedReplyError:
            return proposal
        old, new = changed_lines(proposal.change.edits[0])
        lines = ", ".join(map(str, sorted(old or new)[:5]))
        rest = feedback.targets[_PREDICTED:] if set(claims.will_pass) == set(names) else ()
        return replace(
            proposal,
            problem=claims.problem,
            hypothesis=f"{claims.hypothesis} ({suspect.path}:{lines})",
            intents=(claims.intent,),
            prediction=(*(target for name, target in names.items() if name in claims.will_pass), *rest),
        )


def _singly(proposal: Proposal) -> list[Proposal]:
    """A right edit often comes with a wrong one that nobody asked for, so each part is offered alone too."""
    every = parts(proposal.change)
    if not 1 < len(every) <= _MOST_PARTS:
        return []
    return [replace(proposal, change=assemble(proposal.change, [part]), prediction=None) for part in every]


def _function(source: str) -> ast.FunctionDef | ast.AsyncFunctionDef | None:
    try:
        first = ast.parse(source).body[0]
    except (SyntaxError, ValueError, IndexError):
        return None
    if isinstance(first, ast.FunctionDef | ast.AsyncFunctionDef) and first.body[0].lineno > first.lineno:
        return first
    return None


def _opening(suspect: Suspect, *, pinned: bool) -> tuple[str, str]:
    """How the reply must begin: the signature, and the docstring, which it reads faster than it writes.

    The signature itself may be the fault, so some rounds pin only the name.
    """
    source = textwrap.dedent(suspect.source)
    if pinned and (braced := _braced(suspect)):
        return braced["head"], ""
    function = _function(source)
    if not (function and pinned):
        name = re.escape(suspect.name.rpartition(".")[2])
        match = re.search(rf"^.*?\b{name}\b" if name else r"\S+", source, re.MULTILINE)
        return match[0] if match else "", ""
    lines = source.split("\n")
    head = "\n".join(lines[function.lineno - 1 : function.body[0].lineno - 1])
    head = re.sub(r"(\n\s*(#.*)?)+\Z", "", head)
    first, text = function.body[0], ast.get_docstring(function)
    if not text:
        return head, ""
    if len(text) <= _SHORT_DOCSTRING:
        return head, "\n" + "\n".join(lines[first.lineno - 1 : first.end_lineno])
    summary = " ".join(text.partition("\n\n")[0].split()).replace('"', "'").rstrip("\\")
    return head, f'\n{lines[first.lineno - 1][: first.col_offset]}"""{summary}"""'


def _bare(reply: str, head: str, docstring: str) -> str:
    """Without the docstring that was given and any that the model added, so that the project's own stays."""
    if not docstring:
        return reply
    before, _, body = reply.partition(head + docstring)
    return before + head + _DOCSTRINGS.sub("", body, 1)


def _braced(suspect: Suspect) -> re.Match[str] | None:
    is_function = suspect.name and suspect.language != "python"
    return _BRACED.fullmatch(textwrap.dedent(suspect.source)) if is_function else None


def _ends(suspect: Suspect) -> tuple[str, ...]:
    if _braced(suspect):
        return ("\n}",)
    return _FUNCTION_END if suspect.name and suspect.language == "python" else ()


def _closed(reply: str, suspect: Suspect) -> str:
    """With the last brace put back, if that is what the reply stopped at."""
    braced = _braced(suspect)
    return reply + braced["tail"] if braced and reply.count("{") > reply.count("}") else reply


def _blanked(source: str, suspect: Suspect) -> str | None:
    """The function without its body or, if that is long, without its most suspect lines."""
    if (braced := _braced(suspect)) and source.count("\n") <= _SHORT_BODY:
        return f"{braced['head']}\n    ...{braced['tail']}"
    if not (function := _function(source)):
        return None
    lines = source.rstrip("\n").split("\n")
    first = function.body[0]
    start = first.end_lineno or 0 if ast.get_docstring(function) else first.lineno - 1
    if len(lines) - start <= _SHORT_BODY:
        return "\n".join([*lines[:start], " " * first.col_offset + "..."])
    for line in suspect.lines[:_BLANKED_LINES]:
        if start <= (index := line - suspect.start) < len(lines):
            lines[index] = re.sub(r"\S.*", "...", lines[index])
    return "\n".join(lines)


def _spliced(snapshot: Snapshot, suspect: Suspect, reply: str) -> Change:
    """Put the reply's code in the place of a statement outside any function."""
    code = re.sub(r"(?s)\A.*?```\w*\n|```.*", "", reply).strip("\n")
    indent = suspect.source[: len(suspect.source) - len(suspect.source.lstrip(" \t"))]
    lines = snapshot.text(suspect.path).split("\n")
    lines[suspect.start - 1 : suspect.end] = [textwrap.indent(code, indent)]
    return snapshot.rewrite(suspect.path, "\n".join(lines))
