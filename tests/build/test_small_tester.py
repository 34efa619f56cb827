import ast
import itertools
import re

import pytest
from scripted import ScriptedModel

from selfdebug.build import cases
from selfdebug.build.cases import UnitCase
from selfdebug.build.plan import BuildPlan, Unit
from selfdebug.build.task_examples import task_examples
from selfdebug.build.testers import UnitBrief, inputs, properties, questions
from selfdebug.build.testers.small import SmallModelTester

LISTS = ([], [3, 1, 3, 2], [2, -1, 2, 0], [1, 5, 4, 1])


class GivenDrafts:
    def __init__(self, *functions):
        self.functions = functions

    def results(self, inputs):
        return [[self.result(each, arguments) for each in self.functions] for arguments in inputs]

    def result(self, function, arguments):
        try:
            return UnitCase(arguments, function(*arguments))
        except (ValueError, IndexError) as error:
            return UnitCase(arguments, raises=type(error).__name__)


@pytest.fixture
def stating(journal):
    """A Tester of `f(items)`, whose model answers `answer(items, request)` and proposes `[5, 2, 9]`."""

    def make(answer, errors=(), drafts=(list,) * 3, proposal="5, 2, 9])", **brief):
        def reply(request):
            if request.prefill.endswith("(["):
                return request.prefill + ("])" if "raises" in request.prefill else proposal)
            if request.prefill == "|":
                return "| item |"
            asked = re.findall(r"f\((\[.*?\])\)", request.prompt + request.prefill)[-1]
            return f"{request.prefill} {answer(ast.literal_eval(asked), request)}"

        unit = Unit(signature="def f(items: list[int]) -> list[int]", contract="Does it.", errors=errors)
        model = ScriptedModel(small=True, tester=reply)
        told = UnitBrief(BuildPlan(package="mine", units=[unit]), unit, **brief)
        return SmallModelTester(model, told, GivenDrafts(*drafts), journal)

    return make


def inputs_of(tests):
    return [test.case.arguments[0] for test in tests if test.case]


def test_empty_single_repeated_and_negative_inputs_join_the_models_own(stating):
    found = inputs_of(stating(lambda items, request: items).write())
    assert all(each in found for each in ([5, 2, 9], [], [5], [4, 4, 4], [0, -5, 2, -1]))


EXAMPLES = [UnitCase(([1],), [1]), UnitCase(([2],), [2])]
SETTLINGS = {
    "it agrees with the drafts": ([7], [7, 7, 0], [7], []),
    "a slip": ([1, 7], [7, 7, 7], [], [7]),
    "two slips": ([1, 2], [7, 7, 7], [], []),
    "one draft bears it out, so it cannot be taken back": ([1], [7, 7, 1], [], [1]),
    "all drafts agree against it": ([1, 1], [7, 7, 7], [], [1]),
    "a second answer that cannot be read takes nothing back": ([1, "x"], [7, 7, 7], [], [1]),
    "no draft stands": ([1, 1], [], [], [1]),
    "it sides with most drafts against the leading one": ([1], [7, 1, 1], [], [1]),
    "most drafts are against the leading one": ([2], [7, 1, 1], [], [1]),
    "it sides with the leading draft against most": ([7], [7, 1, 1], [], [7]),
}


@pytest.mark.parametrize(("answers", "drafts", "locked", "doubtful"), SETTLINGS.values(), ids=SETTLINGS)
def test_a_value_is_locked_only_if_the_leading_draft_gives_it(stating, answers, drafts, locked, doubtful):
    given = iter(answers)
    functions = [lambda items, value=value: [value] for value in drafts]
    tester = stating(lambda items, request: [next(given)], drafts=functions, samples=[([3],)], known=EXAMPLES)
    assert [test.case.expected[0] for test in tester.write() if test.case] == locked
    assert [test.case.expected[0] for test in tester.doubtful] == doubtful
    assert next(given, None) is None


@pytest.mark.parametrize(
    ("samples", "known", "doubted"),
    [([3], EXAMPLES, [3]), ([3, 4], EXAMPLES, [3]), ([3, 4], [], [3, 4])],
    ids=["it never wavers", "it wavers elsewhere", "nothing speaks for the drafts"],
)
def test_a_value_that_it_holds_to_counts_whatever_it_says_of_other_inputs(stating, samples, known, doubted):
    guesses = itertools.count(100)

    def answer(items, request):
        return [0] if items == [3] else [next(guesses)]

    tester = stating(answer, samples=[([each],) for each in samples], known=known)
    assert inputs_of(tester.write()) == []
    assert inputs_of(tester.doubtful) == [[each] for each in doubted]


@pytest.mark.parametrize(("listed", "doubted"), [("[1]", [[1]]), ("[2]", []), ("[5, 2, 9]", [[5, 2, 9]])])
def test_the_value_that_it_wrote_beside_an_input_is_a_second_answer(stating, listed, doubted):
    tester = stating(
        lambda items, request: [1] if items == [5, 2, 9] else items,
        proposal=f"5, 2, 9]) == {listed}\n",
        known=EXAMPLES,
    )
    assert [5, 2, 9] not in inputs_of(tester.write())
    assert [test.case.expected for test in tester.doubtful] == doubted


@pytest.mark.parametrize(("worked_out", "doubted"), [([2], [1]), ([5, 2, 9], [5, 2, 9])])
def test_a_value_that_it_gave_twice_yields_only_to_that_of_the_drafts(stating, worked_out, doubted):
    def answer(items, request):
        if items != [5, 2, 9]:
            return items
        return [1] if "assert" in request.prefill else worked_out

    tester = stating(answer, proposal="5, 2, 9]) == [1]\n", known=EXAMPLES)
    tester.write()
    assert [test.case.expected for test in tester.doubtful] == [doubted]


def crashes(items):
    return [items[7]]


def refuses(items):
    raise ValueError


@pytest.mark.parametrize(
    ("drafts", "items", "is_doubted"),
    [
        ([crashes, list, lambda items: []], [3], True),
        ([crashes] * 3, [3], True),
        ([crashes] * 3, [], False),
        ([refuses] * 3, [3], False),
    ],
    ids=["the leading draft", "every draft", "an empty input", "a refusal"],
)
def test_a_crash_on_an_ordinary_input_counts_though_the_tester_wavers(stating, drafts, items, is_doubted):
    guesses = itertools.count(100)
    tester = stating(lambda *_: [next(guesses)], drafts=drafts, samples=[(items,)], known=EXAMPLES)
    assert tester.write() == []
    assert inputs_of(tester.doubtful) == [items] * is_doubted


@pytest.mark.parametrize(("example", "may_write"), [("#sun", True), ("sun", False)])
def test_it_may_write_the_comment_sign_where_the_task_has_it(journal, example, may_write):
    unit = Unit(signature="def f(text: str) -> str", contract=f"Tidies a tag, such as {example}.")
    model = ScriptedModel(tester=lambda ask: f"{ask.prefill} 'a'")
    brief = UnitBrief(BuildPlan(package="mine", units=[unit]), unit)
    SmallModelTester(model, brief, GivenDrafts(str), journal).write()
    assert {not each.banned for each in model.requests} == {may_write}


def test_an_input_that_code_made_up_raises_no_dispute(stating):
    tester = stating(lambda items, request: items or [0], known=EXAMPLES)
    assert [] not in inputs_of(tester.write())
    assert tester.doubtful == []


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [("str", " 2nd", "2nd"), ("str", " 'a = b'", "a = b"), ("int", " 3 + 3 + 0 = 6", 6), ("int", " 6", 6)],
)
def test_the_result_of_its_working_is_read_as_a_sentence_has_it(kind, text, value):
    function = Unit(signature=f"def f(n: int) -> {kind}", contract="x").definition
    assert questions.in_dispute(function).read(function, (2,), text) == UnitCase((2,), value)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("f(2)\n", True),
        ("not f(2)\n", False),
        ("f(2) is False, 'why'\n", False),
        ("f(2) == True\n", True),
        ("f(2) == pytest.approx(True, rel=0.1)\n", True),
        ("f(2) == True", None),
        ("f(2) != True\n", None),
        ("f(2) == 'yes'\n", None),
    ],
)
def test_a_listed_assertion_is_read_if_it_is_whole_and_states_a_value(line, value):
    function = Unit(signature="def f(n: int) -> bool", contract="x").definition
    case = questions.listed(function, (2,), line)
    assert (case and case.expected) is value


def test_with_few_cases_it_asks_for_more_inputs(stating):
    def answer(items, request):
        return items if len(items) < 2 else None

    tester = stating(answer)
    tester.write()
    proposals = [each for each in tester._model.requests if each.prefill.endswith("([")]
    assert len({each.seed for each in proposals}) == 3


@pytest.mark.parametrize(
    "text", ["__import__('os').getpid()", "sorted(items)", "['a']", "[1e999]", "[...]", "", "1"]
)
def test_an_answer_that_is_no_literal_of_the_result_type_makes_no_test(stating, text):
    assert stating(lambda items, request: text).write() == []


def test_an_error_in_the_contract_is_tested_in_place_of_a_value(stating):
    errors, drafts = ["Raises ValueError when it is empty."], [lambda items: [max(items)]] * 2
    tests = stating(lambda items, request: [max(items)], errors, drafts).write()
    assert [test.case for test in tests if test.case and test.case.arguments == ([],)] == [
        UnitCase(([],), raises="ValueError")
    ]


@pytest.mark.parametrize(
    ("function", "names"),
    [
        (sorted, ["is_ascending", "keeps_every_item"]),
        (lambda items: list(dict.fromkeys(items)), ["keeps_each_distinct_item_once"]),
        (lambda items: [-each for each in items], ["keeps_the_length"]),
        (len, ["is_at_most_the_length"]),
        (sum, []),
    ],
)
def test_a_property_is_chosen_only_if_every_example_obeys_it(function, names):
    assert [
        rule.__name__
        for rule in properties.supported_rules([UnitCase((each,), function(each)) for each in LISTS])
    ] == names


@pytest.mark.parametrize(
    "examples",
    [
        {"Ann Moss": "AM", "Ada Lovelace": "AL", "Dan Marsh": "DM"},
        {"cab": "cab", "hello": "hello", "x y": "x y"},
        {(1, 2, 3, 9): (1, 3, 9), (4, 5, 7, 9): (5, 7, 9), (0, 1, 5, 7): (1, 5, 7)},
    ],
    ids=["short results", "unchanged arguments", "arguments that were in order"],
)
def test_examples_that_obey_a_law_by_chance_do_not_choose_it(examples):
    assert (
        properties.supported_rules([UnitCase((value,), result) for value, result in examples.items()]) == []
    )


def test_a_property_is_tested_only_within_the_range_of_the_examples():
    examples = [UnitCase((each,), max(each)) for each in LISTS if each]
    source = properties.as_test(*properties.supported_rules(examples), "f", examples).source
    assert "st.lists(st.integers(-1, 5), min_size=4, max_size=8)" in source
    assert source.endswith("assert result == max(value)")
    assert properties.supported_rules(examples[:2]) == []


def test_a_list_that_always_came_in_order_beside_another_argument_stays_in_order():
    assert all(items == sorted(items) for items, _ in inputs.edges([([1, 3, 5], 3), ([2, 4], 1)]))


@pytest.mark.parametrize(
    ("case", "assertion"),
    [
        (UnitCase(('"""\n',), "'\\"), 'assert f(\'"""\\n\') == "\'\\\\"'),
        (UnitCase((1,), True), "assert f(1) is True"),
        (UnitCase((1, 2), 0.333), "assert f(1, 2) == pytest.approx(0.333, rel=0.001)"),
    ],
)
def test_a_case_is_rendered_by_code(case, assertion):
    assert case.assertion("f") == assertion


@pytest.mark.parametrize(
    "shape",
    [lambda n: [n, 1], lambda n: {"a": n}, lambda n: [("a", n)], lambda n: ({"a": [[n]]},)],
    ids=["list", "dict", "pairs", "nested"],
)
@pytest.mark.parametrize(("result", "is_equal"), [(4.3 + 1.9, True), (6.3, False)])
def test_a_float_has_its_tolerance_at_any_depth(shape, result, is_equal):
    case = UnitCase((), shape(6.2))
    names = {"f": lambda: shape(result), "pytest": pytest}
    assert eval(case.assertion("f").removeprefix("assert "), names) is is_equal
    assert case.agrees(UnitCase((), shape(result))) is is_equal


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("f('a)', 2) == 1", ("a)", 2)),
        ("f(text='a')", ("a",)),
        ("f(n=1, text='a')", None),
        ("f(1)", None),
        ("f(text)", None),
        ("f()", None),
    ],
)
def test_arguments_are_read_only_if_they_fit_the_signature(text, arguments):
    function = Unit(signature="def f(text: str, n: int | None = None) -> int", contract="x").definition
    assert cases.arguments_in(text, function) == arguments


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("(c * 9/5) + 32", [50.0]),
        ("math.sqrt(c ** 2) * 5  # a comment", [50.0]),
        ("c + 1", []),
        ("c / 0", []),
        ("9 ** 9 ** 9 ** 9", []),
        ("print(50) or 50", []),
        ("c.real * 5", []),
    ],
)
def test_a_number_that_it_miscalculates_counts_if_its_formula_is_right(journal, formula, expected):
    unit = Unit(signature="def f(c: float) -> float", contract="Converts.")
    model = ScriptedModel(tester=lambda ask: f"{ask.prefill} {49 if 'assert' in ask.prefill else formula}")
    brief = UnitBrief(BuildPlan(package="mine", units=[unit]), unit, samples=[(10,)])
    tester = SmallModelTester(model, brief, GivenDrafts(lambda c: 50.0, lambda c: 50.0), journal)
    assert [test.case.expected for test in tester.write()] == expected


@pytest.mark.parametrize(
    ("signature", "task", "found"),
    [
        ("(n: int) -> str", "as h:mm:ss, e.g. 3725 -> '1:02:05'", [((3725,), "1:02:05")]),
        ("(n: int) -> str", 'so 22 gives "22nd", and -1 becomes "-1st".', [((22,), "22nd"), ((-1,), "-1st")]),
        (
            "(a: list, n: int) -> list",
            "in twos: ([1, 2, 3], 2) => [[1, 2], [3]]",
            [(([1, 2, 3], 2), [[1, 2], [3]])],
        ),
        ("(a: int, b: int) -> float", "f(1, 2) == 0.5", [((1, 2), 0.5)]),
        ("(a: list, n: int) -> list", "shift it, so [1, 2] and 1 gives [2, 1]", [(([1, 2], 1), [2, 1])]),
        ("(a: str, b: str) -> int", "e.g. 'x and y' and 'z' gives 3", [(("x and y", "z"), 3)]),
        ("(label: str) -> int", "its number, e.g. 'AB' is 28", [(("AB",), 28)]),
        ("(n: int) -> int", "300 gives 5 minutes", []),
        ("(n: int) -> int", "1,300 gives 5", []),
        ("(n: int) -> int", "anything below 3 gives 0", []),
        ("(n: int) -> int", "'a' -> 1, or 2 -> 'b'", []),
    ],
)
def test_an_example_in_the_task_is_read_if_it_is_plain_and_fits(signature, task, found):
    unit = Unit(signature=f"def f{signature}", contract="x")
    examples = task_examples(BuildPlan(task=task, package="mine", units=[unit]), unit)
    assert [(each.arguments, each.expected) for each in examples] == found
