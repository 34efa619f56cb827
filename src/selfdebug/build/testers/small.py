"""A small model as Tester. It states one value a call, which is weak evidence, so each is checked first.

It writes a function far better than it works one out in its head, and asking it to reason does not help.
Asked often enough, it gives any answer. So only its first value is locked, and only if the leading one of the
`Drafts` gives it too. Other values are `doubtful`: the Coder never sees them, and a person decides if the
finished code fails one. A value is kept for that where there is a reason to think it right:

- Most drafts give it, or the Tester comes to it on second thoughts and a draft gives it.
- The Tester holds to it, and has contradicted itself on no other input.
- Only trivial inputs have tests, so nothing else speaks for the drafts.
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
from selfdebug.values.chat import Request

_OWN_INPUTS, _MOST_INPUTS, _MOST_USER_EXAMPLES = 6, 10, 3
_TOKENS_A_CASE = 25
_ENOUGH_CASES, _ENOUGH_TELLING, _MOST_TURNS = 4, 2, 3
_MOST_SHOWN = 3
_SAMPLES, _SAMPLING_TEMPERATURE = 3, 0.7


@dataclass(frozen=True)
class _Answers:
    arguments: Arguments
    is_ordinary: bool
    stated: UnitCase | None
    """By the Tester, when it was first asked."""
    given: Results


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
        self._backed: list[UnitTest] = []
        """Unlocked values that a draft gives."""
        self._held: list[UnitTest] = []
        """Values that it repeats, and that no draft gives."""
        self._wavered: list[UnitTest] = []
        """First values that it did not repeat."""

    @property
    def doubtful(self) -> list[UnitTest]:
        if self._telling_cases < _ENOUGH_TELLING:
            return [*self._backed, *self._held, *self._wavered[:_MOST_SHOWN]]
        return self._likely_right

    @property
    def _likely_right(self) -> list[UnitTest]:
        return self._backed if self._wavered else [*self._backed, *self._held]

    def write(self) -> Sequence[UnitTest]:
        refused = self._refusals()
        self._asked += [each.arguments for each in refused]
        examples = self._agreed(self._brief.samples) if self._brief.samples else self._own_cases()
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
        return [self._test(each) for each in self._agreed((), wanted)]

    def _own_cases(self) -> list[UnitCase]:
        examples: list[UnitCase] = []
        for turn in range(_MOST_TURNS):
            ordinary = self._inputs(turn)
            usual = [*ordinary, *(each.arguments for each in self._brief.known)]
            examples += self._agreed(ordinary, inputs.edges(usual))
            # Doubtful values become tests if the finished code gives them.
            likely = [*examples, *(test.case for test in self._likely_right if test.case)]
            is_varied = len({repr(each.expected) for each in likely}) > 1
            is_telling = self._telling_cases >= _ENOUGH_TELLING or not self._wavered
            if examples and is_varied and is_telling and len(likely) >= _ENOUGH_CASES:
                break
        return examples

    def _inputs(self, turn: int) -> list[Arguments]:
        # In one reply, since separate samples would all copy the task's example.
        request = Request(
            "tester",
            self._prompt(f"Write {_OWN_INPUTS} more asserts, each with another kind of input."),
            prefill=f"```python\nassert {inputs.opening(self._function)}",
            stop=("```",),
            max_tokens=_OWN_INPUTS * _TOKENS_A_CASE,
            temperature=_SAMPLING_TEMPERATURE + turn / 4,
            seed=self._brief.seed * _MOST_TURNS + turn,
            banned=PYTHON_COMMENT_MARKS,
        )
        lines = self._model.ask(request)[0].text.split("assert ")
        own = [cases.arguments_in(line.removeprefix("not "), self._function) for line in lines]
        ordinary = list(filter(None, own))
        # An empty input shows nothing of what a full one looks like.
        if not any(map(all, [*ordinary, *(each.arguments for each in self._brief.known)])):
            ordinary += inputs.plain(self._function)
        return ordinary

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

    def _agreed(self, ordinary: Iterable[Arguments], varied: Iterable[Arguments] = ()) -> list[UnitCase]:
        """`varied` inputs were made by code, and the contract may say nothing of them."""
        fresh: list[tuple[Arguments, bool]] = []
        for is_ordinary, candidates in ((True, ordinary), (False, varied)):
            for arguments in candidates:
                if arguments not in self._asked and len(fresh) < _MOST_INPUTS:
                    self._asked.append(arguments)
                    fresh.append((arguments, is_ordinary))
        results = self._drafts.results([arguments for arguments, _ in fresh])
        answers = []
        # One question at a time, so that a local model reads each prompt only once.
        for (arguments, is_ordinary), given in zip(fresh, results, strict=True):
            # An input on which every draft raises is most likely outside the contract.
            if not _all_raise(given):
                (stated,) = self._derive(arguments, self._first[0])
                answers.append(_Answers(arguments, is_ordinary, stated, given))
        found, dropped = [], []
        for each in answers:
            if case := self._settled(each):
                found.append(case)
            else:
                dropped.append(self._call(each.arguments))
        if dropped:
            self._journal.note(
                f"The answers disagree for {', '.join(dropped)}, so no test is locked for that."
            )
        self._checked += found
        return found

    def _settled(self, answers: _Answers) -> UnitCase | None:
        first, given = answers.stated, answers.given
        lead = given[0] if given else None
        if (most := _majority(given)) and not most.raises and not _agree(most, lead):
            if _agree(first, most) or (answers.is_ordinary and not _agree(first, lead)):
                self._backed.append(self._test(most))
            return None
        if _agree(first, lead):
            self._telling_cases += answers.is_ordinary or _shows_work(lead)
            return first
        if not (first and answers.is_ordinary):
            return None
        (value,) = self._derive(answers.arguments, self._first[1])
        if _support(first, given) or _agree(first, value):
            again = [self._derive(answers.arguments, question, _SAMPLES) for question in self._again]
            value = _consensus([*itertools.chain(*again)], dissent=1)
        if lead and _agree(value, lead):
            self._telling_cases += 1
            self._backed.append(self._test(lead))
        elif not _agree(value, first):
            self._wavered.append(self._test(first))
        elif _support(first, given):
            self._backed.append(self._test(first))
        else:
            self._held.append(self._test(first))
        return None

    def _derive(
        self, arguments: Arguments, question: QuestionForm, samples: int = 1
    ) -> list[UnitCase | None]:
        wording, prefill = question.texts(self._function, arguments)
        request = Request(
            "tester",
            self._prompt(wording),
            prefill=prefill,
            stop=(question.stop,),
            max_tokens=30 + len(repr(arguments)) * 2,
            temperature=_SAMPLING_TEMPERATURE if samples > 1 else 0.0,
            samples=samples,
            seed=self._brief.seed,
            banned=PYTHON_COMMENT_MARKS,
        )
        texts = ("" if each.cut_off else each.text.removeprefix(prefill) for each in self._model.ask(request))
        return [question.read(self._function, arguments, text) for text in texts]

    def _prompt(self, question: str) -> str:
        shown = [each.assertion(self._function.name) for each in self._brief.known[:_MOST_USER_EXAMPLES]]
        return render(__package__, "small.jinja", brief=self._brief, examples=shown, question=question)

    def _call(self, arguments: Arguments) -> str:
        return cases.call(self._function.name, arguments)

    def _test(self, case: UnitCase) -> UnitTest:
        return UnitTest.of_case(f"test_case_{next(self._numbers)}", self._function.name, case)


def _support(case: UnitCase, answers: Results) -> int:
    return sum(1 for answer in answers if answer and case.agrees(answer))


def _all_raise(given: Results) -> bool:
    return len(given) > 1 and all(each and each.raises for each in given)


def _shows_work(case: UnitCase | None) -> bool:
    """Nearly any code gets an edge right whose answer is nothing, or the input itself."""
    return bool(case and case.expected and case.expected not in case.arguments and all(case.arguments))


def _agree(one: UnitCase | None, other: UnitCase | None) -> bool:
    return one is not None and other is not None and one.agrees(other)


def _majority(given: Results) -> UnitCase | None:
    return _consensus(given, dissent=(len(given) - 1) // 2)


def _consensus(answers: Results, dissent: int = 0) -> UnitCase | None:
    """The answer that all but `dissent` agree on. One that could not be read counts against."""
    return next(
        (each for each in answers if each and _support(each, answers) >= len(answers) - dissent), None
    )
