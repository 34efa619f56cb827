"""A small model as coder: it rewrites one whole function, the only form that it handles well."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from selfdebug.coders import sketch
from selfdebug.coders.edits import read_edits
from selfdebug.models import MalformedReplyError, Model, ask_for, render
from selfdebug.settings import Settings
from selfdebug.values.change import Change
from selfdebug.values.chat import Reply, Request
from selfdebug.values.errors import EditError
from selfdebug.values.evidence import Suspect
from selfdebug.values.proposal import Feedback, Proposal
from selfdebug.workspace import Snapshot, assemble, changed_lines, diff, essence, parts

_MOST_PARTS = 6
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
        proposals = self._draw(snapshot, feedback, "small.jinja")
        # It often copies the faulty code. With the suspect lines gone there is nothing to copy.
        copied = all(essence(each.change) in self._seen for each in proposals)
        if copied and (blanked := sketch.blanked(suspect)):
            proposals = self._draw(snapshot, feedback, "blank.jinja", blanked)
        proposals = [self._explained(proposal, feedback) for proposal in proposals]
        return proposals if feedback.task else [*proposals, *(p for each in proposals for p in _singly(each))]

    def _draw(self, snapshot: Snapshot, feedback: Feedback, template: str, shown: str = "") -> list[Proposal]:
        suspect = feedback.suspects[0]
        opening = sketch.opening(suspect, pinned=feedback.round % 3 != 0)
        request = Request(
            "revise",
            render(__package__, template, feedback=feedback, suspect=suspect, shown=shown),
            prefill=f"```{suspect.language}\n{opening}",
            stop=sketch.ends(suspect),
            max_tokens=min(len(suspect.source) // 2 + 400, self._model.context_tokens // 3),
            temperature=feedback.temperature,
            samples=self._samples,
            seed=feedback.seed,
        )
        replies = (
            replace(each, text=sketch.completed(each.text, suspect)) for each in self._model.ask(request)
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
    every = [line for part in parts(proposal.change) for line in part.by_line()]
    if not 1 < len(every) <= _MOST_PARTS:
        return []
    return [replace(proposal, change=assemble(proposal.change, [part]), prediction=None) for part in every]


def _spliced(snapshot: Snapshot, suspect: Suspect, reply: str) -> Change:
    """Put the reply's code in the place of a statement outside any function."""
    code = re.sub(r"(?s)\A.*?```\w*\n|```.*", "", reply).strip("\n")
    indent = suspect.source[: len(suspect.source) - len(suspect.source.lstrip(" \t"))]
    lines = snapshot.text(suspect.path).split("\n")
    lines[suspect.start - 1 : suspect.end] = [textwrap.indent(code, indent)]
    return snapshot.rewrite(suspect.path, "\n".join(lines))
