"""Which forms a small model is asked for in a round, and which of its edits go to the judge."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from selfdebug.coders.second_look import Contender, SecondLook
from selfdebug.coders.small import prompt_text
from selfdebug.coders.small.claims import with_claims
from selfdebug.coders.small.definitions import with_definitions
from selfdebug.coders.small.line_edits import Departure, LineEditor, Splice
from selfdebug.coders.small.sampler import EditSampler
from selfdebug.coders.small.screening import Screening
from selfdebug.models import Model, render
from selfdebug.runners.suite import Suite
from selfdebug.syntax.python import parse
from selfdebug.values.change import Change
from selfdebug.values.errors import EditError
from selfdebug.values.evidence import Suspect
from selfdebug.values.proposal import Feedback, Proposal
from selfdebug.workspace import Snapshot

_LINES_A_ROUND = 24
"""How many lines of new suspects the model is led through in one round."""
_EDITS_A_ROUND, _EDITS_A_VISIT = 20, 6
_LEAST_LIKELY = 0.01
"""A departure below this is nearly always noise, and one that passes the tests does so by luck."""
_RIVAL_SHARE = 0.25
"""Once an edit has passed, those with less than this share of its weight are not written."""
_LEAST_AGAINST_SEARCH = 0.1
"""An edit with less weight is no better a guess than one that the search has in hand."""
_REWRITE_WEIGHT = 0.5
_STUB = "NotImplementedError"
_QUICK_SUITE_SECONDS = 5
"""The seconds that a run may take, if each of some thirty edits needs one."""


_Key = tuple[str, str, str]
"""Some code, and the failure that it was asked about."""


@dataclass
class _Departures:
    """Those from one suspect, likeliest first."""

    waiting: list[Departure]
    written: list[Departure] = field(default_factory=list)


class SmallModelCoder:
    def __init__(
        self, model: Model, suite: Suite, rivals: Sequence[Change], budget_spent: Callable[[], bool]
    ) -> None:
        """`rivals` are the search's edits that pass the same tests."""
        self._model, self._rivals = model, rivals
        self._suite = suite
        self._budget_spent = budget_spent
        self._seen: set[object] = set()
        self._departures: dict[_Key, _Departures] = {}
        self._second_look = SecondLook(suite)

    @property
    def name(self) -> str:
        return self._model.name

    def propose(self, snapshot: Snapshot, feedback: Feedback) -> Sequence[Proposal]:
        """The best edits that repair a test, or else the first that it wrote, for the judge to refuse."""
        if not feedback.suspects:
            return ()
        screening = Screening(self._suite, snapshot, feedback, self._seen)
        sampler = EditSampler(self._model, snapshot, feedback, self._suite.settings.samples)
        rivals = []
        for change in self._rivals:
            if all(snapshot.get(edit.path) == edit.before for edit in change.edits):
                rivals.append(Contender(change, 0.0))
        is_stub = _STUB in (feedback.symptom or feedback.suspects[0].source)
        batches: Iterator[list[Proposal]] = iter(())
        if is_stub or not feedback.symptom:
            batches = sampler.whole_functions()
        else:
            _Round(
                self._model,
                self._suite,
                snapshot,
                feedback,
                screening,
                self._departures,
                rivals,
                self._budget_spent,
            ).edit_lines()
            if feedback.task:
                batches = sampler.new_drafts()
        fault = ""
        while not screening.is_enough and (batch := next(batches, None)) is not None:
            for proposal in batch:
                screening.try_with_parts(proposal.change, _REWRITE_WEIGHT)
                fault = proposal.fault or fault
        if not screening.passing:
            return [
                Proposal(
                    self.name, screening.first_miss or Change(), fault="" if screening.first_miss else fault
                )
            ]
        if feedback.task:
            proposal = Proposal(self.name, max(screening.passing, key=lambda each: each.weight).change)
            # A stub has no fault to explain.
            return [proposal if is_stub else with_claims(self._model, proposal, feedback)]
        contenders = [*screening.passing, *rivals]
        chosen, doubts = self._second_look.choose(snapshot, screening.screen, contenders, screening.repaired)
        first, *spare = (Proposal(self.name, each.change, doubts=doubts) for each in chosen)
        # Claims cost as much as several edits, so only the one that is judged first gets them.
        return [with_claims(self._model, first, feedback), *spare]


def _key(suspect: Suspect, feedback: Feedback) -> _Key:
    return suspect.path, suspect.source, feedback.symptom


@dataclass
class _Round:
    model: Model
    suite: Suite
    snapshot: Snapshot
    feedback: Feedback
    screening: Screening
    known: dict[_Key, _Departures]
    """The departures that any round has found."""
    rivals: Sequence[Contender]
    budget_spent: Callable[[], bool]
    edits_left: int = _EDITS_A_ROUND

    def edit_lines(self) -> None:
        """New suspects come first, and then the less likely departures from those that were read."""
        lines_left = _LINES_A_ROUND
        for suspect in sorted(self.feedback.suspects, key=lambda each: not self._has_rival(each)):
            if (
                _key(suspect, self.feedback) not in self.known
                and lines_left > 0
                and self._is_worth_asking(suspect, 1.0)
            ):
                lines_left -= len(prompt_text.editable_lines(suspect, self.feedback.symptom))
                editor = LineEditor(self.model, self.feedback, suspect)
                self.known[_key(suspect, self.feedback)] = _Departures(
                    [each for each in editor.departures() if each.probability >= _LEAST_LIKELY]
                )
                self._visit(suspect)
        read = [suspect for suspect in self.feedback.suspects if _key(suspect, self.feedback) in self.known]
        if not self.screening.is_enough:
            self._go_on_from_the_likeliest(read)
        for suspect in read:
            if not self.screening.is_enough and self.edits_left > 0:
                self._visit(suspect)

    def _visit(self, suspect: Suspect) -> None:
        departures = self.known[_key(suspect, self.feedback)]
        is_quick = self.suite.forks or self.feedback.evidence.seconds < _QUICK_SUITE_SECONDS
        chosen = departures.waiting[: _EDITS_A_VISIT if is_quick else 1]
        editor = LineEditor(self.model, self.feedback, suspect)
        # From the bottom up, so that each request only cuts short what a local model has read.
        for departure in sorted(chosen, key=lambda each: -len(each.written)):
            departures.waiting.remove(departure)
            if self._is_worth_asking(suspect, departure.probability):
                self.edits_left -= 1
                departures.written.append(departure)
                readings = self._changes(suspect, *editor.written_out(departure))
                self.screening.try_readings(readings, self._weight(suspect, departure.probability))

    def _go_on_from_the_likeliest(self, suspects: Sequence[Suspect]) -> None:
        """An edit that failed alone may be the start of a longer fix."""
        options = []
        for suspect in suspects:
            for departure in self.known[_key(suspect, self.feedback)].written:
                options.append((self._weight(suspect, departure.probability), suspect, departure))
        for weight, suspect, departure in sorted(options, key=lambda option: -option[0])[:2]:
            if self._must_end():
                return
            self.known[_key(suspect, self.feedback)].written.remove(departure)
            editor = LineEditor(self.model, self.feedback, suspect)
            self.screening.try_readings(self._changes(suspect, *editor.to_the_end(departure)), weight)

    def _changes(self, suspect: Suspect, reply: str, splices: list[Splice]) -> list[Change]:
        old = self.snapshot.text(suspect.path).split("\n")
        prompt = render(__package__, "find.jinja", feedback=self.feedback)
        changes = []
        for splice in splices:
            text = "\n".join(
                [*old[: splice.number - 1], *splice.lines, *old[splice.number - 1 + splice.count :]]
            )
            if suspect.language == "python" and not parse(text):
                continue
            with suppress(EditError):
                change = self.snapshot.rewrite(suspect.path, text)
                changes.append(with_definitions(self.model, self.snapshot, change, prompt, reply))
        return changes

    def _must_end(self) -> bool:
        """An edit that has passed gets its rivals whatever they cost, or a budget could earn it its green."""
        return self.budget_spent() and not self.screening.passing

    def _is_worth_asking(self, suspect: Suspect, probability: float) -> bool:
        if self._must_end():
            return False
        least = _LEAST_AGAINST_SEARCH if self.rivals else 0.0
        return self._weight(suspect, probability) >= max(least, _RIVAL_SHARE * self.screening.best_weight)

    def _has_rival(self, suspect: Suspect) -> bool:
        """The search has shown that an edit there can pass."""
        places = (each.place for each in self.rivals)
        return any(path == suspect.path and suspect.start <= line <= suspect.end for path, line in places)

    def _weight(self, suspect: Suspect, probability: float) -> float:
        top = max(each.score for each in self.feedback.suspects)
        return probability * (suspect.score / top if top else 1.0)
