"""Edits of a line or a few, from the points at which a small model is tempted to depart from the code.

The model is led through a copy of the lines that the failing test ran, and its runners-up are noted (see
`models/local/departures.py`). Each is then written out to the end of its line or block. That gives distinct
edits in the order of the model's belief, for a dozen tokens each, where samples would mostly be copies:

    "teaspoon": "tsp",
    }                         0.15 for `"`, which it goes on as `"tablespoon": "tbsp",`

The new lines may be meant in place of the old line or before it, so both readings are offered.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selfdebug.coders.edits.indentation import indent_of
from selfdebug.coders.small import prompt_text
from selfdebug.models import Model, render
from selfdebug.values.chat import Reply, Request
from selfdebug.values.evidence import Suspect
from selfdebug.values.proposal import Feedback

_MOST_DEPARTURES = 40
_MOST_LINES_READ = 25
_MOST_NEW_LINES, _LINE_TOKENS = 5, 48
_JUMP = re.compile(r"(return|raise|throw|break|continue)\b")
_NO_CODE = re.compile(r"#|//\s*$|/\*|\"\"\"|'''|``|\n\s*\n")
"""A departure that opens a comment or a docstring, ends the reply, or leaves an empty line."""


@dataclass(frozen=True)
class Departure:
    written: str
    """The suspect's code, up to and with the token that departs from it."""
    index: int
    """Of the first line that differs, among the suspect's `numbered_lines`."""
    probability: float


@dataclass(frozen=True)
class Splice:
    """New lines in the place of `count` lines of the file, from line `number` on."""

    number: int
    count: int
    lines: Sequence[str]


class LineEditor:
    def __init__(self, model: Model, feedback: Feedback, suspect: Suspect) -> None:
        self._model, self._suspect = model, suspect
        self._prompt = render(__package__, "find.jinja", feedback=feedback)
        self._lead = f"The bug is in {prompt_text.subject(suspect)}. Here is the corrected code:\n"
        self._lead += f"```{suspect.language}\n"
        numbered = prompt_text.numbered_lines(suspect)
        self._numbers = [number for number, _ in numbered]
        self._lines = [text for _, text in numbered]
        self._editable = prompt_text.editable_lines(suspect, feedback.symptom)[:_MOST_LINES_READ]

    def departures(self) -> list[Departure]:
        """Likeliest first."""
        code = "\n".join([*self._lines, "```"])
        found = []
        for start, end in self._stretches():
            request = Request(
                "copy",
                self._prompt,
                prefill=self._lead + code[:start],
                copy=code[start:end],
                samples=_MOST_DEPARTURES,
            )
            for reply in self._model.ask(request)[1:]:
                found += self._departure(reply, code)
        return sorted(found, key=lambda each: -each.probability)

    def written_out(self, departure: Departure) -> tuple[str, list[Splice]]:
        """The reply so far, and the ways to read it, likelier first."""
        text = self._lead + departure.written
        index = departure.index
        readings: list[Splice] = []
        for _ in range(_MOST_NEW_LINES):
            reply = self._go_on("line", text, ("\n",), _LINE_TOKENS)
            text = reply.text
            new = self._new_lines(text, departure)
            if reply.cut_off or not new or not all(map(str.strip, new)) or "```" in new[-1]:
                break
            if len(new) > 1 and new[-1] in self._lines[index + 1 : index + 2]:
                # It is back on the old code, after the line that it has replaced.
                return text, [each for each in readings if each.count]
            readings = self._readings(index, new)
            if not self._is_open(index, new):
                break
            text += "\n" + indent_of(new[0])[:1]
        return text, readings

    def to_the_end(self, departure: Departure) -> tuple[str, list[Splice]]:
        """For a fix that takes more than one line: the rest of the suspect, as the model would go on."""
        stop = prompt_text.stop_sequences(self._suspect, indent_of(self._lines[0]))
        tokens = prompt_text.tokens_to_rewrite("\n".join(self._lines[departure.index :]))
        reply = self._go_on("rest", self._lead + departure.written, stop, tokens)
        if reply.cut_off:
            return reply.text, []
        new = self._new_lines(prompt_text.with_closing_brace(reply.text.rstrip(), self._suspect), departure)
        number, old = self._number(departure.index), [line.strip() for line in self._lines[departure.index :]]
        # What it goes on to change after it has met an old line again is seldom needed, so it may end there.
        splices = []
        for length, line in enumerate(new[:-1], 1):
            if line.strip() and line.strip() in old:
                end = self._number(departure.index + old.index(line.strip()) + 1)
                splices.append(Splice(number, end - number, new[:length]))
        return reply.text, [*splices[:_MOST_NEW_LINES], Splice(number, self._suspect.end + 1 - number, new)]

    def _new_lines(self, reply: str, departure: Departure) -> list[str]:
        lines = reply.removeprefix(self._lead).split("\n")[departure.index :]
        return prompt_text.without_comments(lines, self._suspect)

    def _go_on(self, purpose: str, text: str, stop: tuple[str, ...], tokens: int) -> Reply:
        banned = prompt_text.comment_marks(self._suspect)
        request = Request(purpose, self._prompt, prefill=text, stop=stop, max_tokens=tokens, banned=banned)
        return self._model.ask(request)[0]

    def _stretches(self) -> Iterator[tuple[int, int]]:
        """The spans to follow. Each takes in the first word after it, where a line may be missing."""
        ends = [0]
        for line in self._lines:
            ends.append(ends[-1] + len(line) + 1)
        start = None
        for index, number in enumerate(self._numbers):
            if number not in self._editable:
                continue
            if start is None:
                # A first line is followed only after its name, which the lead has fixed.
                start = (
                    ends[index] - 1 if index else len(prompt_text.up_to_name(self._lines[0], self._suspect))
                )
            if self._number(index + 1) not in self._editable:
                following = [*self._lines, "```"][index + 1]
                yield start, ends[index + 1] + len(re.split(r"(?<=\S)\b|(?<=\S)\s", following)[0])
                start = None

    def _departure(self, reply: Reply, code: str) -> list[Departure]:
        written = reply.text.removeprefix(self._lead)
        shared = os.path.commonprefix([written, code])  # noqa: RUF071 (they are no paths)
        index, token = shared.count("\n"), written[len(shared) :]
        stops_short = not token and not written[-1:].isspace()
        if not (token.strip(" ") or stops_short) or _NO_CODE.search(written[len(shared.rstrip()) :]):
            return []
        line = written.split("\n")[index]
        only_wraps = "\n" in token and _depth([line]) > max(_depth(self._lines[index : index + 1]), 0)
        follows_a_statement = index == len(self._lines) and not self._suspect.name
        if only_wraps or follows_a_statement or prompt_text.has_comment(line, self._suspect):
            return []
        if "\n" in token and line in self._lines[index : index + 1]:
            index += 1
        return [Departure(written.rstrip("\n"), index, reply.probability)]

    def _is_open(self, index: int, new: Sequence[str]) -> bool:
        """Whether the new lines begin a block or a bracket, and have yet to finish it."""
        lacks_handler = new[0].strip() == "try:" and not any("except" in line for line in new)
        if new[-1].endswith(":") or lacks_handler:
            return True
        return _depth(new) > max(_depth(self._lines[index : index + 1]), 0)

    def _readings(self, index: int, new: list[str]) -> list[Splice]:
        number = self._number(index)
        before = Splice(number, 0, new)
        if index == len(self._lines):
            return [before]
        old, later = self._lines[index], self._lines[index + 1 : index + _MOST_NEW_LINES]
        if new[0] in later:  # It has skipped lines, or moves one up.
            return [Splice(number, self._number(index + 1 + later.index(new[0])) - number, ()), before]
        # The old line may now stand inside a new block, and its comment goes where it does.
        kept = next((at for at, line in enumerate(new) if at and old.strip().startswith(line.strip())), 0)
        commented = prompt_text.with_old_comment(new[kept], old, self._suspect)
        instead = Splice(number, 1, [*new[:kept], commented, *new[kept + 1 :]])
        if _JUMP.match(new[0].strip()) and indent_of(new[0]) == indent_of(old):
            return [instead]  # After a jump, the old line would be dead.
        is_rewritten = len(new) == 1 and _target(new[0]) == _target(old)
        is_wrapped = "try:" in new[0] or kept > 0
        # If both readings pass, no test needs the old line gone, and none shows that it may go.
        return [instead, before] if is_rewritten or is_wrapped else [before, instead]

    def _number(self, index: int) -> int:
        return self._numbers[index] if index < len(self._numbers) else self._suspect.end + 1


def _target(line: str) -> str:
    """What a line assigns to, calls or begins with."""
    return re.split(r"[\s(:=]", line.strip())[0]


def _depth(lines: Sequence[str]) -> int:
    code = re.sub(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", "", "\n".join(lines))
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
