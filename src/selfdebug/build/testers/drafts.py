"""Drafts of a unit, against which a small Tester's values are checked before they are locked.

A small model writes a function more reliably than it works one out in its head, and it errs in other ways.
Each draft is written alone, from the contract, and sees no test. None reaches a later prompt.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from selfdebug.build import cases
from selfdebug.build.cases import Arguments, UnitCase
from selfdebug.build.testers import UnitBrief
from selfdebug.build.unit_project import UnitProject
from selfdebug.coders.small import EditSampler
from selfdebug.experiments.calls import Answer, Call, replay
from selfdebug.experiments.source import Source
from selfdebug.models import Model, render
from selfdebug.values.evidence import Evidence
from selfdebug.values.proposal import Feedback

_MOST_BATCHES, _FEWEST = 3, 2

Results = Sequence[UnitCase | None]
"""What each draft gave for one input: nothing if it hung, or its value cannot be written down."""


class Drafts:
    def __init__(self, model: Model, brief: UnitBrief, project: UnitProject) -> None:
        self._model, self._brief, self._project = model, brief, project

    def results(self, inputs: Sequence[Arguments]) -> list[Results]:
        """One entry for each input."""
        columns = self._run(self.sources, inputs)
        return [[column[index] for column in columns] for index in range(len(inputs))]

    @cached_property
    def sources(self) -> list[str]:
        """Those that give the user's examples, likeliest first. Any other has misread the task."""
        known = self._brief.known
        sources: list[str] = []
        for batch in range(_MOST_BATCHES):
            written = self._write(batch)
            for source, results in zip(
                written, self._run(written, [each.arguments for each in known]), strict=True
            ):
                if all(result and result.agrees(case) for result, case in zip(results, known, strict=True)):
                    sources.append(source)
            if len(sources) >= _FEWEST:
                break
        return sources

    def _write(self, batch: int) -> list[str]:
        project, brief = self._project, self._brief
        snapshot = project.snapshot(project.stub, ())
        (stub,) = Source(snapshot).functions(project.path)
        task = render(__package__, "draft.jinja", brief=brief).strip()
        seed = brief.seed * _MOST_BATCHES + batch
        feedback = Feedback(1, (), Evidence({}, 0), (stub,), task=task, seed=seed)
        sampler = EditSampler(self._model, snapshot, feedback, 1)
        proposals = [] if batch else sampler.likeliest_draft()
        proposals += next(sampler.new_drafts())
        return [snapshot.changed(each.change).text(project.path) for each in proposals if each.change]

    def _run(self, sources: Sequence[str], inputs: Sequence[Arguments]) -> list[Results]:
        project = self._project
        if not inputs or not sources:
            return [[] for _ in sources]
        target = f"{project.plan.package}:{project.unit.name}"
        calls = [Call.of_literals(project.path, target, "src", arguments) for arguments in inputs]
        with project.suite(project.snapshot(project.stub, ())) as suite:
            answers = suite.each(lambda source: replay(suite, project.snapshot(source, ()), calls), sources)
        return [list(map(_case, inputs, row)) for row in answers]


def _case(arguments: Arguments, answer: Answer) -> UnitCase | None:
    if answer.outcome == "raised":
        return UnitCase(arguments, raises=answer.value)
    # A long value is shown cut, with dots.
    if answer.outcome == "returned" and "..." not in answer.text:
        with suppress(ValueError):
            return UnitCase(arguments, cases.literal(answer.text))
    return None
