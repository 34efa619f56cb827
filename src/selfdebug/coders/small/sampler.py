"""Asking a small model for a whole function, with the faulty code shown or hidden.

It tends to copy the fault when it sees it, and lacks a lead when it does not.
"""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from selfdebug.coders.edits import read_edits
from selfdebug.coders.edits.indentation import indent_of
from selfdebug.coders.small import prompt_text
from selfdebug.coders.small.definitions import with_definitions
from selfdebug.models import Model, render
from selfdebug.values.change import Change
from selfdebug.values.chat import Request
from selfdebug.values.errors import EditError
from selfdebug.values.evidence import Suspect
from selfdebug.values.proposal import Feedback, Proposal
from selfdebug.workspace import Snapshot

_NEW_TOKENS = 400
"""The room for new code. A reply that rambles takes minutes."""
_DRAFTS, _DRAFT_TEMPERATURE = 3, 0.7
_FRAME_LINES = 3
"""The fences and the file's name."""


class EditSampler:
    def __init__(self, model: Model, snapshot: Snapshot, feedback: Feedback, samples: int) -> None:
        self._model = model
        self._snapshot = snapshot
        self._feedback = feedback
        self._suspect = feedback.suspects[0]
        self._samples = samples

    def whole_functions(self) -> Iterator[list[Proposal]]:
        yield self._whole_function(shown=True)
        if self._feedback.task:
            yield from self.new_drafts()
        elif prompt_text.is_short(self._suspect):
            yield self._whole_function(shown=False)

    def likeliest_draft(self) -> list[Proposal]:
        return self._whole_function(shown=False)

    def new_drafts(self) -> Iterator[list[Proposal]]:
        """Several at once, since a model that has misread a task in its likeliest draft may not in others."""
        varied = replace(self._feedback, temperature=_DRAFT_TEMPERATURE)
        sampler = EditSampler(self._model, self._snapshot, varied, _DRAFTS * self._samples)
        yield sampler._whole_function(shown=False)

    def _whole_function(self, *, shown: bool) -> list[Proposal]:
        feedback, suspect = self._feedback, self._suspect
        # The signature may be the fault, so every third round leaves it open.
        free = prompt_text.is_miscalled(suspect, feedback.symptom) or (shown and feedback.round % 3 == 0)
        opening = prompt_text.opening(suspect, pinned=not free)
        room = prompt_text.tokens_to_rewrite(prompt_text.abridged(suspect)[len(opening) :])
        template = "shown.jinja" if shown else "hidden.jinja"
        request = Request(
            "revise" if shown else "afresh",
            render(
                __package__, template, feedback=feedback, suspect=suspect, rest=self._code_without(suspect)
            ),
            prefill=f"```{suspect.language}\n{opening}",
            stop=prompt_text.stop_sequences(suspect),
            max_tokens=max(room, _NEW_TOKENS) if feedback.task else room,
        )
        return self._proposals(request)

    def _code_without(self, suspect: Suspect) -> str:
        """The round's code with the suspect taken out, or nothing if there is no other."""
        own = re.sub(r"\n{3,}", "\n\n", "\n".join(text for _, text in prompt_text.numbered_lines(suspect)))
        rest = self._feedback.code.replace(own, "")
        return rest if own in self._feedback.code and rest.count("\n") > _FRAME_LINES else ""

    def _proposals(self, request: Request) -> list[Proposal]:
        request = replace(
            request,
            max_tokens=min(request.max_tokens, self._model.context_tokens // 3),
            temperature=self._feedback.temperature,
            samples=self._samples,
            seed=self._feedback.seed,
            banned=prompt_text.comment_marks(self._suspect),
        )
        proposals = []
        for reply in self._model.ask(request):
            try:
                if reply.cut_off:
                    raise EditError("The reply ran on to the token limit.", "")
                change = self._read_function(reply.text)
                change = with_definitions(self._model, self._snapshot, change, request.prompt, reply.text)
                proposals.append(Proposal(self._model.name, change))
            except EditError as error:
                proposals.append(Proposal(self._model.name, fault=str(error)))
        return proposals

    def _read_function(self, reply: str) -> Change:
        suspect = self._suspect
        text = "\n".join(
            prompt_text.without_comments(prompt_text.completed(reply, suspect).split("\n"), suspect)
        )
        if suspect.name:
            return read_edits(self._snapshot, text, [suspect])
        code = re.sub(r"(?s)\A.*?```\w*\n|```.*", "", text).strip("\n")
        lines = self._snapshot.text(suspect.path).split("\n")
        lines[suspect.start - 1 : suspect.end] = [textwrap.indent(code, indent_of(lines[suspect.start - 1]))]
        return self._snapshot.rewrite(suspect.path, "\n".join(lines))
