import contextlib

import pytest

from selfdebug.coders import OutOfTimeError
from selfdebug.coders.search import SearchCoder
from selfdebug.coders.search.clues import clues_in
from selfdebug.coders.second_look import Contender, SecondLook
from selfdebug.coders.second_look.comparison import nearby
from selfdebug.coders.second_look.docstring_examples import examples
from selfdebug.experiments.calls import Answer, Call
from selfdebug.experiments.calls.trees import node, tree_of
from selfdebug.experiments.locate import locate
from selfdebug.experiments.screen import Screen
from selfdebug.runners.suite import Suite
from selfdebug.sandbox import choose
from selfdebug.settings import Settings
from selfdebug.values.change import Change
from selfdebug.values.evidence import Frame, TestResult
from selfdebug.values.proposal import Feedback
from selfdebug.workspace import Snapshot


class Search:
    def __init__(self, suite, snapshot):
        self.suite, self.snapshot = suite, snapshot
        self.coder = SearchCoder(suite, suite.settings)

    def feedback(self):
        evidence = self.suite.run(self.snapshot, instruments={"lines": {}})
        targets = tuple(test.id for test in evidence.failing)
        return Feedback(1, targets, evidence, locate(self.snapshot, evidence, targets, "lib.py".__eq__))

    def propose(self, feedback=None):
        return self.coder.propose(self.snapshot, feedback or self.feedback())

    def after(self, proposal):
        return self.snapshot.changed(proposal.change).text("lib.py")


@pytest.fixture
def search(project):
    with contextlib.ExitStack() as stack:

        def start(source, *checks, **settings):
            tests = (f"def test_{number}():\n    assert {check}\n" for number, check in enumerate(checks))
            root = project({"lib.py": source, "test_lib.py": "from lib import *\n" + "".join(tests)})
            snapshot = stack.enter_context(Snapshot.take(root))
            suite = Suite(snapshot, Settings(workers=1, **settings), choose("auto"))
            return Search(stack.enter_context(suite), snapshot)

        yield start


def test_a_slip_is_repaired_and_no_edit_is_offered_twice(search):
    session = search("def add(a, b):\n    return a - b  # sum\n", "add(2, 3) == 5", "add(7, 1) == 8")
    feedback = session.feedback()
    (proposal,) = session.propose(feedback)
    assert session.after(proposal) == "def add(a, b):\n    return a + b  # sum\n"
    assert proposal.coder == "search"
    assert proposal.intents == ("Use `+` instead of `-` in `a - b`.",)
    assert proposal.prediction == feedback.targets
    assert proposal.doubts == ()
    assert proposal.change not in [later.change for later in session.propose(feedback)]


def test_a_forgotten_import_is_added(search):
    source = "def root(n):\n    return math.sqrt(n)\n"
    session = search(source, "root(9) == 3", "root(16) == 4")
    best = session.propose()[0]
    assert (session.after(best), best.doubts) == (f"import math\n\n\n{source}", ())


def test_edits_that_disagree_raise_a_doubt_that_names_the_input(search):
    session = search("def area(a, b):\n    return a - b\n", "area(2, 2) == 4", "area(2, 2) > 0")
    (proposal,) = session.propose()
    (doubt,) = proposal.doubts
    assert "a + b" in session.after(proposal)
    assert (doubt.kind, doubt.grade, doubt.path, doubt.line) == ("ambiguous", "review", "lib.py", 2)
    assert "area(3, 3) returns 6 with this one, but returns 9 with the other" in doubt.message


ACCOUNTS = """TRAVEL, SUNDRY = "6100", "6900"
ACCOUNTS = {"flight": TRAVEL, "hotel": TRAVEL}
def account(kind):
    return ACCOUNTS.get(kind, SUNDRY)
"""
RANKED = """from collections import namedtuple
Row = namedtuple("Row", "team points goals")
def ranked(rows):
    return sorted(rows, key=lambda row: (row.points, row.goals, row.team), reverse=True)
"""


@pytest.mark.parametrize(
    ("source", "checks"),
    [
        (ACCOUNTS, ["account('train') == '6100'", "account('hotel') == '6100'"]),
        (
            RANKED,
            [
                f"ranked([Row('a', 1, 1), Row('b', {n}, 1)])[0].team == '{top}'"
                for n, top in ((1, "a"), (2, "b"))
            ],
        ),
    ],
    ids=["in two places", "with either of two names"],
)
def test_edits_that_no_nearby_input_tells_apart_are_still_rivals(search, source, checks, monkeypatch):
    monkeypatch.setattr("selfdebug.coders.second_look.comparison.nearby", lambda known: [])
    (doubt,) = search(source, *checks).propose()[0].doubts
    assert (doubt.kind, "either may pass by chance" in doubt.message) == ("ambiguous", True)


def test_one_fix_in_two_wordings_raises_no_doubt(search):
    checks = ["fits('abc', 3)", "fits('a', 9)", "not fits('abcd', 3)", "not fits('ab', 1)", "fits('ab', 2)"]
    session = search("def fits(text, room):\n    return len(text) < room\n", *checks)
    best = session.propose()[0]
    assert ("len(text) <= room" in session.after(best), best.doubts) == (True, ())
    assert len(session.coder.passing) > 1


def test_an_edit_with_no_weight_is_chosen_when_there_is_no_other(search):
    session = search("def yes():\n    return False\n", "yes()")
    feedback = session.feedback()
    edit = Contender(session.snapshot.rewrite("lib.py", "def yes():\n    return True\n"), 0.0)
    screen = Screen(session.suite, session.snapshot, feedback.evidence, feedback.targets)
    assert SecondLook(session.suite).choose(session.snapshot, screen, [edit], feedback.targets) == (
        [edit],
        (),
    )


def test_a_docstring_example_outweighs_the_likelier_edit(search):
    source = 'def area(a, b):\n    """area(3, 4) -> 12"""\n    return a - b\n'
    session = search(source, "area(2, 2) == 4", "area(0, 0) == 0")
    proposal = session.propose()[0]
    assert "a * b" in session.after(proposal)
    assert proposal.doubts == ()


def test_two_independent_bugs_take_two_rounds_and_a_doubt_about_the_first_stays(search):
    source = 'def low(a):\n    """low([4]) == 5"""\n    return max(a)\n\n\ndef yes():\n    return False\n'
    session = search(source, "low([3, 1, 2]) == 1", "yes() is True")
    first = session.propose()[0]
    assert first.prediction == ("test_lib.py::test_0",)
    assert [doubt.kind for doubt in first.doubts] == ["example"]
    session.snapshot = session.snapshot.changed(first.change)
    second = session.propose()[0]
    assert session.after(second) == source.replace("max", "min").replace("False", "True")
    assert second.doubts == first.doubts


def test_a_spent_budget_is_told_from_having_nothing_left_to_try(search):
    with pytest.raises(OutOfTimeError):
        search("def yes():\n    return False\n", "yes()", search_seconds=1e-9).propose()
    assert search("def name():\n    pass\n", "name() == 'Ada'").propose() == ()


def test_a_later_call_goes_on_where_the_quick_one_gave_up(search, monkeypatch):
    session = search("def f(a, b):\n    return a + b\n", "f(7, 2) == 1", "f(9, 3) == 0")
    feedback = session.feedback()
    tried, sift = [], Screen.sift

    def counted(screen, change, test, patience):
        tried.append(change)
        return sift(screen, change, test, patience)

    monkeypatch.setattr(Screen, "sift", counted)
    monkeypatch.setattr("selfdebug.coders.search.search._BATCH", 1)
    monkeypatch.setattr("selfdebug.coders.search.coder._LIKELY_EDITS", 3)
    assert not session.coder.propose_quickly(session.snapshot, feedback)
    assert len(tried) == 3
    session.snapshot = session.snapshot.changed(Change())
    assert "a % b" in session.after(session.propose(feedback)[0])
    assert len(tried) == len(set(tried))


def test_a_missing_entry_takes_its_key_and_value_from_the_failure(search):
    source = 'SIGNS = {"usd": "$", "eur": "€"}\n\n\ndef sign(code):\n    return SIGNS[code]\n'
    session = search(source, "sign('gbp') == '£'", "sign('usd') == '$'")
    assert session.after(session.propose()[0]) == source.replace('"€"}', '"€", "gbp": "£"}')


def test_clues_are_read_from_the_test_and_the_project(project):
    files = {
        "src/shop/__init__.py": "",
        "src/shop/rates.py": "def tax(amount, *, rate=1):\n    pass\n",
        "test_it.py": "def test():\n    with raises(x.Refused, match='too low'):\n        buy('nut', 3)\n",
    }
    message = "NameError: name 'tax' is not defined"
    failure = TestResult("test_it", "failed", "test_it.py", 1, message, frames=(Frame("test_it.py", 3),))
    with Snapshot.take(project(files)) as snapshot:
        clues = clues_in(snapshot, failure, ["src/shop/rates.py"])
    assert (clues.error, clues.wanted_error, clues.wanted_text) == ("NameError", "Refused", "too low")
    assert clues.import_lines == ("from shop.rates import tax",)
    assert clues.signatures == {"tax": ("amount", "rate")}
    assert {"nut", 3} <= set(clues.literals)


def call(*arguments):
    parts = [node("arguments", list(map(tree_of, arguments))), node("fields", [])]
    step = {**node("call", parts, "lib:f"), "step": 0, "names": [""] * len(arguments)}
    return Call("test", "lib.py", 1, "lib:f", node("script", [step]))


def values(varied):
    given = varied.steps[-1]["parts"][0]["parts"]
    return [each["parts"] if isinstance(each, dict) else each for each in given]


def test_nearby_inputs_keep_to_what_all_known_inputs_have_in_common():
    found = [values(each) for each in nearby([call([1, 4, 9], "ab"), call([2, 3], "c")])]
    assert len(found) > 20
    for numbers, word in found:
        assert numbers == sorted(numbers)
        assert min(numbers) > 0
        assert word.isalpha()
        assert word.islower()


def test_a_trait_of_one_known_input_is_allowed_in_all():
    assert [-5] in [values(each) for each in nearby([call(5), call(-20)])]


@pytest.mark.parametrize(
    "example",
    [">>> f([1], ')')\n    2.5", "f([1], ')') => 2.5", "f([1], ')') should return 2.5.", "f([1], ')') ➞ 2.5"],
)
def test_examples_are_read_in_their_usual_forms(example):
    (found,) = examples(f'def f(a, b):\n    """Like f(a, b) = a.\n\n    {example}\n    """\n', call())
    assert (str(found.call), found.expected) == ("f([1], ')')", 2.5)
    assert found.refutes(Answer("returned", text="3"))
    assert found.refutes(Answer("raised"))
    assert not found.refutes(Answer("returned", text="2.5000000000000004"))
    assert not found.refutes(Answer("returned", text="<Thing>"))
