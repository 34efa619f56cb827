"""A small model as Tester. It states one value a call, which is weak evidence, so each is checked first.

It writes a function far better than it works one out in its head. Asked often enough, it gives any answer.
So only its first value is locked, and only if the leading one of the `Drafts` gives it too. Other values are
`doubtful`: the Coder never sees them, and a person decides if the finished code fails one. A value is dropped
only if no draft gives it, the leading one does not crash, and the Tester takes it back.
"""

import builtins
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from selfdebug.build import cases, signatures
from selfdebug.build.cases import Arguments, UnitCase
from selfdebug.build.lock import UnitTest
from selfdebug.build.testers import Ruling, UnitBrief, inputs, properties, questions
from selfdebug.build.testers.drafts import Drafts, Results
from selfdebug.build.testers.questions import QuestionForm
from selfdebug.coders.small import PYTHON_COMMENT_MARKS
from selfdebug.journal import Journal
from selfdebug.models import Model, render
from selfdebug.values.chat import Reply, Request

_OWN_INPUTS, _MOST_INPUTS, _MOST_USER_EXAMPLES = 6, 10, 3
_TOKENS_A_CASE = 25
_ENOUGH_CASES, _ENOUGH_TELLING, _MOST_TURNS = 4, 2, 3
_MOST_SHOWN = 3
_SAMPLES, _SAMPLING_TEMPERATURE = 3, 0.7
_WORKING_TOKENS = 130


@dataclass(frozen=True)
class _Input:
    arguments: Arguments
    is_ordinary: bool = True
    """Otherwise code made it up, and the contract may say nothing of it."""
    listed: UnitCase | None = None
    """What the Tester wrote beside it, if it thought of the input itself."""


class SmallModelTester:
    def __init__(self, model: Model, brief: UnitBrief, drafts: Drafts, journal: Journal) -> None:
        self._model, self._brief, self._drafts, self._journal = model, brief, drafts, journal
        (self._function,) = signatures.functions(brief.unit.definition)
        self._first, self._again = questions.at_first(self._function), questions.in_dispute(self._function)
        self._numbers = itertools.count(1)
        self._asked = [each.arguments for each in brief.known]
        self._checked: list[UnitCase] = []
        self._telling_cases = len(brief.known)
        """How many cases on which it agrees with the drafts are not trivial, with the user's examples."""
        self._unlocked: list[UnitTest] = []
        """Values that may be right, with too little behind them to lock."""
        self._taken_back: list[UnitTest] = []
        """First values for which it then gave another."""

    @property
    def doubtful(self) -> list[UnitTest]:
        if self._telling_cases < _ENOUGH_TELLING:
            # Nothing speaks for the drafts, so even a wavering Tester is heard.
            return [*self._unlocked, *self._taken_back[:_MOST_SHOWN]]
        return list(self._unlocked)

    def write(self) -> Sequence[UnitTest]:
        refused = self._refusals()
        self._asked += [each.arguments for each in refused]
        samples = [_Input(each) for each in self._brief.samples]
        examples = self._agreed(samples) if samples else self._own_cases()
        evidence = [*examples, *(each for each in self._brief.known if not each.raises)]
        rules = [
            properties.as_test(rule, self._function.name, evidence)
            for rule in properties.supported_rules(evidence)
        ]
        return [*map(self._test, (*examples, *refused)), *rules]

    def reconsider(self, test: UnitTest) -> Ruling:
        if test.case in (*self._checked, *(each.case for each in self.doubtful)):
            return Ruling("upheld", "Code that was written without it gives the same answer.")
        return Ruling("unsettled", "It states a rule, which the Tester has no second way to work out.")

    def extend(self, tests: Sequence[UnitTest], calls: Sequence[str]) -> Sequence[UnitTest]:
        wanted = filter(None, (cases.arguments_in(each, self._function) for each in calls))
        return [self._test(each) for each in self._agreed(_made_up(wanted))]

    def _own_cases(self) -> list[UnitCase]:
        examples: list[UnitCase] = []
        for turn in range(_MOST_TURNS):
            ordinary = self._inputs(turn)
            usual = self._with_examples(ordinary)
            examples += self._agreed([*ordinary, *_made_up(inputs.edges(usual))])
            # Doubtful values become tests if the finished code gives them.
            likely = [*examples, *(test.case for test in self._unlocked if test.case)]
            is_varied = len({repr(each.expected) for each in likely}) > 1
            is_telling = self._telling_cases >= _ENOUGH_TELLING or not self._taken_back
            if examples and is_varied and is_telling and len(likely) >= _ENOUGH_CASES:
                break
        return examples

    def _inputs(self, turn: int) -> list[_Input]:
        # In one reply, since separate samples would all copy the task's example.
        request = Request(
            "tester",
            self._prompt(f"Write {_OWN_INPUTS} more asserts, each with another kind of input."),
            prefill=f"```python\nassert {inputs.opening(self._function)}",
            stop=("```",),
            max_tokens=_OWN_INPUTS * _TOKENS_A_CASE,
            temperature=_SAMPLING_TEMPERATURE + turn / 4,
            seed=self._brief.seed * _MOST_TURNS + turn,
        )
        ordinary = []
        for line in self._reply(request).text.split("assert "):
            if arguments := cases.arguments_in(line.removeprefix("not "), self._function):
                ordinary.append(_Input(arguments, listed=questions.listed(self._function, arguments, line)))
        # An empty input shows nothing of what a full one looks like.
        if not any(map(all, self._with_examples(ordinary))):
            ordinary += map(_Input, inputs.plain(self._function))
        return ordinary

    def _with_examples(self, ordinary: Sequence[_Input]) -> list[Arguments]:
        """The arguments of these inputs, and of the user's examples."""
        return [*(each.arguments for each in ordinary), *(each.arguments for each in self._brief.known)]

    def _refusals(self) -> list[UnitCase]:
        """Those on which a draft raises the same error."""
        stated = list(self._error_cases())
        results = self._drafts.results([each.arguments for each in stated])
        checked = [case for case, given in zip(stated, results, strict=True) if _support(case, given)]
        self._checked += checked
        return checked

    def _error_cases(self) -> Iterator[UnitCase]:
        """For each error in the contract, an input that it names for it more than once."""
        for error in self._brief.unit.errors:
            for name in re.findall(r"\b[A-Z]\w+Error\b", error)[:1]:
                prefill = f"```python\nwith pytest.raises({name}):\n    "
                drawn = self._proposed(f"Write a test of this: {error}", prefill, _SAMPLES)
                repeated = (each for each in drawn if each and drawn.count(each) > 1)
                if hasattr(builtins, name) and (arguments := next(repeated, None)):
                    yield UnitCase(arguments, raises=name)

    def _proposed(self, question: str, prefill: str, count: int) -> list[Arguments | None]:
        opening = prefill + inputs.opening(self._function)
        request = Request(
            "tester", self._prompt(question), prefill=opening, stop=("\n", " =="), max_tokens=50
        )
        replies = self._model.ask(replace(request, temperature=1.0, samples=count, seed=self._brief.seed))
        return [cases.arguments_in(each.text.removeprefix(prefill), self._function) for each in replies]

    def _agreed(self, candidates: Iterable[_Input]) -> list[UnitCase]:
        fresh: list[_Input] = []
        for each in candidates:
            if each.arguments not in self._asked and len(fresh) < _MOST_INPUTS:
                self._asked.append(each.arguments)
                fresh.append(each)
        results = self._drafts.results([each.arguments for each in fresh])
        # One kind of question at a time, so that a local model reads each prompt only once.
        answers = [
            (each, self._derive(each.arguments, self._first), given)
            for each, given in zip(fresh, results, strict=True)
            if not _is_outside_contract(each, given)
        ]
        found, dropped = [], []
        for each, first, given in answers:
            if case := self._settled(each, first, given):
                found.append(case)
            else:
                dropped.append(self._call(each.arguments))
        if dropped:
            self._journal.note(
                f"The answers disagree for {', '.join(dropped)}, so no test is locked for that."
            )
        self._checked += found
        return found

    def _settled(self, asked: _Input, first: UnitCase | None, given: Results) -> UnitCase | None:
        """The case to lock, if there is one."""
        lead = _lead(given)
        if (most := _majority(given)) and not most.raises and not _agree(most, lead):
            self._note_outvoted_lead(asked, first, most, given)
        elif _agree(first, lead):
            self._telling_cases += asked.is_ordinary or _shows_work(lead)
            return first
        elif asked.is_ordinary and (stated := first or asked.listed):
            self._note_dissent(stated, asked.listed, given)
        return None

    def _note_outvoted_lead(
        self, asked: _Input, first: UnitCase | None, most: UnitCase, given: Results
    ) -> None:
        """Most drafts are against the leading one, so no value is locked, whichever the Tester gave."""
        if _agree(first, most) or (asked.is_ordinary and not _agree(first, _lead(given))):
            self._unlocked.append(self._test(most))
        if first and asked.is_ordinary and _support(first, given) and not first.agrees(most):
            self._unlocked.append(self._test(first))

    def _note_dissent(self, stated: UnitCase, listed: UnitCase | None, given: Results) -> None:
        """The Tester's first value is not the leading draft's."""
        lead, last = _lead(given), self._last_word(stated, listed, given)
        if lead and _agree(last, lead):
            self._telling_cases += 1
            self._unlocked.append(self._test(lead))
        elif _agree(last, stated):
            self._unlocked.append(self._test(stated))
        else:
            self._taken_back.append(self._test(stated))

    def _last_word(self, stated: UnitCase, listed: UnitCase | None, given: Results) -> UnitCase:
        """The Tester's value, after the second thoughts that it is allowed."""
        lead = _lead(given)
        if _support(stated, given) or _crashes(lead):
            return stated
        # A formula outranks a sum that it did in its head.
        if listed and not listed.agrees(stated) and not self._first.is_formula:
            return listed
        again = self._derive(stated.arguments, self._again)
        # A third value is only a slip in the working, where the first two were alike.
        if again and (_agree(again, lead) or not _agree(listed, stated)):
            return again
        return stated

    def _derive(self, arguments: Arguments, question: QuestionForm) -> UnitCase | None:
        wording, prefill = question.texts(self._function, arguments)
        request = Request("tester", self._prompt(wording), seed=self._brief.seed)
        if question.working:
            working = replace(request, prefill=question.working, stop=("\n\n",), max_tokens=_WORKING_TOKENS)
            prefill = self._reply(working).text + prefill
        room = 30 + len(repr(arguments)) * 2
        reply = self._reply(replace(request, prefill=prefill, stop=(question.stop,), max_tokens=room))
        if reply.cut_off:
            return None
        return question.read(self._function, arguments, reply.text.removeprefix(prefill))

    def _reply(self, request: Request) -> Reply:
        """One reply, with comments banned to save time, unless the task needs their sign, as in `#tags`."""
        needs_sign = "#" in request.prompt
        return self._model.ask(replace(request, banned=() if needs_sign else PYTHON_COMMENT_MARKS))[0]

    def _prompt(self, question: str) -> str:
        shown = [each.assertion(self._function.name) for each in self._brief.known[:_MOST_USER_EXAMPLES]]
        return render(__package__, "small.jinja", brief=self._brief, examples=shown, question=question)

    def _call(self, arguments: Arguments) -> str:
        return cases.call(self._function.name, arguments)

    def _test(self, case: UnitCase) -> UnitTest:
        return UnitTest.of_case(f"test_case_{next(self._numbers)}", self._function.name, case)


def _support(case: UnitCase, answers: Results) -> int:
    return sum(1 for answer in answers if answer and case.agrees(answer))


def _made_up(arguments: Iterable[Arguments]) -> list[_Input]:
    return [_Input(each, is_ordinary=False) for each in arguments]


def _crashes(result: UnitCase | None) -> bool:
    """A ValueError is how code refuses an input on purpose."""
    return bool(result and result.raises not in ("", "ValueError"))


def _is_outside_contract(asked: _Input, given: Results) -> bool:
    """Most likely, if every draft raises. But they may all crash on what the task is about."""
    if len(given) < 2 or not all(each and each.raises for each in given):
        return False
    return not (asked.is_ordinary and all(asked.arguments) and all(map(_crashes, given)))


def _shows_work(case: UnitCase | None) -> bool:
    """Nearly any code gets an edge right whose answer is nothing, or the input itself."""
    return bool(case and case.expected and case.expected not in case.arguments and all(case.arguments))


def _agree(one: UnitCase | None, other: UnitCase | None) -> bool:
    return one is not None and other is not None and one.agrees(other)


def _lead(given: Results) -> UnitCase | None:
    return given[0] if given else None


def _majority(given: Results) -> UnitCase | None:
    return next((each for each in given if each and 2 * _support(each, given) > len(given)), None)
