import ast
import itertools
import json
import re
import subprocess
import sys

import pytest
from scripted import ScriptedModel

from selfdebug.build.cases import UnitCase
from selfdebug.build.job import build, build_unit
from selfdebug.build.plan import Unit
from selfdebug.values.errors import ProviderError, SelfdebugError


def small_architect(request):
    if "__all__" in request.prefill:
        return request.prefill + 'arrange"'
    return request.prefill + (
        "\n    Sorts numbers." if '"""' in request.prefill else "items: List[int]) -> list:"
    )


def writes(*bodies):
    waiting = itertools.cycle(bodies)
    return lambda request: f"{request.prefill}\n    {next(waiting)}\n"


def small_tester(request):
    asked = re.search(r"arrange\((.*)\)", request.prefill)
    return request.prefill + (f" {sorted(ast.literal_eval(asked[1]))}" if asked else "5, 2, 9])")


def test_small_models_build_a_package_that_stands_alone(tmp_path, tools):
    coder = ScriptedModel(small=True, revise=lambda request: request.prefill + "\n    return sorted(items)\n")
    tester = ScriptedModel(small=True, tester=small_tester, afresh=writes("return [*sorted(items)]"))
    architect = ScriptedModel(small=True, architect=small_architect)
    out = tmp_path / "my out"

    result = build("sort numbers", out, **tools(architect, {"tester": tester, "coder": coder}))

    assert (result.verdict, result.left, result.package) == ("earned", (), "arrange")
    assert {request.purpose for request in architect.requests} == {"architect"}
    assert not any("sorted(items)" in request.prompt + request.prefill for request in tester.requests)
    held_out = re.findall(r"assert (.*) ==", (out / "tests/held_out/test_arrange.py").read_text())
    assert len(held_out) == result.units[0].held_out == 3
    assert not any(call in request.prompt for call in held_out for request in coder.requests)
    assert "@given" in (out / "tests/generated/test_arrange.py").read_text()
    without_us = "import sys, pytest; sys.modules['selfdebug'] = None; sys.exit(pytest.main(['-q']))"
    assert "10 passed" in subprocess.check_output([sys.executable, "-c", without_us], cwd=out, text=True)
    command = [sys.executable, "-m", "arrange", "arrange", "[2, -1]"]
    assert subprocess.check_output(command, cwd=out / "src", text=True) == "[-1, 2]\n"


def test_a_wrong_test_is_corrected_and_weak_ones_are_added_to_without_sight_of_the_code(
    tmp_path, tools, asserting, writing
):
    unit = {"signature": "def triple(n: int) -> int", "contract": "Three times n."}
    model = ScriptedModel(
        architect=[json.dumps({"units": [unit | {"uses": ["ghost"]}]}), json.dumps({"units": [unit]})],
        tester=[
            asserting(wrong="triple(0) == 1", hidden="triple(0) < 1", again="triple(0) > -1"),
            "RULING: corrected\nREASON: Three times 0 is 0.\n" + asserting(wrong="triple(0) == 0"),
            asserting(again="triple(0) == 99", two="triple(2) == 6"),
        ],
        revise=[
            "DISPUTE: test_wrong cannot hold, as I would return 3 * n",
            writing("triple", "return 3 * n").replace("maths", "triple"),
        ],
    )

    result = build("triple a number", tmp_path / "out", **tools(model))

    (made,) = result.units
    assert result.verdict == "earned"
    assert "'ghost', which is not an earlier unit" in model.prompts("architect")[1]
    assert [(each.test, each.action) for each in made.amendments] == [
        ("test_wrong", "corrected"),
        ("test_two", "added"),
    ]
    assert "test_wrong was corrected: Three times 0 is 0." in result.summary
    assert made.killed == made.mutants > 0
    assert re.search(r"differ on these calls.*\ntriple\(\d+\)", model.prompts("tester")[2], re.DOTALL)
    assert not any("3 * n" in prompt for prompt in model.prompts("tester"))
    assert "== 99" not in (tmp_path / "out/tests/generated/test_triple.py").read_text()


def test_a_dispute_that_stays_goes_to_review_and_holds_up_the_units_that_need_it(
    build_from, triple, asserting
):
    nine = Unit(signature="def nine(n: int) -> int", contract="Nine times n.", uses=["triple"])
    model = ScriptedModel(
        tester=[asserting(one="triple(1) == 4", two="triple(2) == 6"), "RULING: upheld\nREASON: It is 4."],
        revise=["DISPUTE: test_one is wrong."],
    )

    result = build_from([triple, nine], model)

    assert (result.verdict, result.left) == ("review", ("triple", "nine"))
    assert (result.units[0].rounds, result.units[0].amendments) == (2, ())
    assert "upholds them: test_one" in model.prompts("revise")[1]
    assert any(
        "test_one is disputed" in each.message and "It is 4." in each.message for each in result.findings
    )


def test_the_users_tests_are_split_among_the_units_and_a_frozen_unit_may_not_be_broken(
    tmp_path, build_from, triple, writing
):
    nine = Unit(signature="def nine(n: int) -> int", contract="Nine times n.", uses=["triple"])
    own = tmp_path / "checks.py"
    own.write_text(
        "import maths\ndef test_a(): assert maths.triple(2) == 6\ndef test_b(): assert maths.nine(2) == 18\n"
    )
    breaking = (
        "src/maths/_triple.py\n<<<<<<< SEARCH\n    return 3 * n\n=======\n    return 9 * n\n>>>>>>> REPLACE\n"
    )
    replies = [writing("triple", "return 3 * n"), breaking + writing("nine", "return triple(n)")]

    def coder(request):
        if not replies:
            raise ProviderError("The provider is down.", "Try later.")
        return replies.pop(0)

    model = ScriptedModel(revise=coder)
    with pytest.raises(ProviderError, match=r"keeps the plan and the frozen units\. Left to build: nine\."):
        build_from([triple, nine], model, tests=own)

    assert "_triple.py may not be changed" in model.prompts("revise")[-1]
    assert "return 3 * n" in (tmp_path / "out/src/maths/_triple.py").read_text()
    assert "NotImplementedError" in (tmp_path / "out/src/maths/_nine.py").read_text()
    assert (tmp_path / "out/tests/test_checks.py").read_bytes() == own.read_bytes()
    assert not any("3 * n" in prompt for prompt in model.prompts("tester"))


def tripling(wrong):
    def tester(request):
        n = int(re.findall(r"triple\((-?\d+)\)", request.prompt + request.prefill)[-1])
        return f"{request.prefill} {3 * n + wrong(n, request)}"

    return tester


def built_triple(tools, triple, model):
    samples = [(2,), (7,), (5,), (4,)]
    return build_unit(triple, module="steps.own", samples=samples, known=[UnitCase((1,), 3)], **tools(model))


def test_a_value_that_the_drafts_do_not_give_is_worked_out_again(tools, triple):
    slips = tripling(lambda n, request: n == 7 and "assert" in request.prefill)
    model = ScriptedModel(
        small=True, tester=slips, revise=writes("return 3 * n"), afresh=writes("return n * 3")
    )
    built = built_triple(tools, triple, model)
    assert (built.grade, len(model.prompts("revise"))) == ("earned", 1)
    assert built.source.endswith("    return 3 * n\n")
    assert "from steps.own import triple" in built.tests["test_triple.py"]
    assert "assert triple(7) == 21" in built.tests["test_triple.py"]


def test_right_code_is_not_bent_to_a_value_that_the_tester_gave_only_when_asked_again(tools, triple):
    gives_in = tripling(lambda n, request: n == 7 and "assert" not in request.prefill)
    drafts = writes("return n * 3 + (n > 6)")
    model = ScriptedModel(small=True, tester=gives_in, revise=writes("return 3 * n"), afresh=drafts)
    built = built_triple(tools, triple, model)
    assert (built.grade, built.source.endswith("    return 3 * n\n")) == ("review", True)
    assert "triple(7)" not in built.tests["test_triple.py"]


def test_a_value_that_all_drafts_are_against_is_a_dispute_and_the_code_is_kept(tools, triple):
    drafts = writes("return n * 3", "return n + n + n", "return n + 1")  # The last fails the user's example.
    stubborn = tripling(lambda n, request: n == 7)
    model = ScriptedModel(small=True, tester=stubborn, revise=writes("return 3 * n"), afresh=drafts)
    built = built_triple(tools, triple, model)
    (dispute,) = [each.message for each in built.findings if each.grade != "earned"]
    assert (built.grade, "`assert triple(7) == 22`" in dispute) == ("review", True)
    assert built.source.endswith("    return 3 * n\n")
    assert "triple(7)" not in built.tests["test_triple.py"]


def test_code_that_crashes_on_ordinary_inputs_is_not_earned_by_the_few_that_it_survives(tools, triple):
    crashing = writes("return [0, 3, 6, 9][n]")
    wavers = tripling(lambda n, request: n > 3 and "assert" not in request.prefill)
    model = ScriptedModel(small=True, tester=wavers, revise=crashing, afresh=crashing)
    samples = [(n,) for n in (2, 3, 0, 40, 4, 5, 6)]
    built = build_unit(triple, module="steps.own", samples=samples, known=[UnitCase((1,), 3)], **tools(model))
    (dispute,) = [each.message for each in built.findings if each.kind == "dispute"]
    assert built.grade == "review"
    assert "`assert triple(6) == 18` and 1 more." in dispute


@pytest.mark.parametrize(("code", "grade"), [("3 * n", "earned"), ("n + 2", "review")])
def test_right_values_that_only_wrong_drafts_are_against_still_hold_the_code_to_account(
    tools, triple, code, grade
):
    drafts = writes("return n + 2", "return 3")
    model = ScriptedModel(
        small=True, tester=tripling(lambda n, ask: 0), revise=writes(f"return {code}"), afresh=drafts
    )
    built = built_triple(tools, triple, model)
    assert not any("21" in prompt for prompt in model.prompts("revise"))
    assert ("assert triple(7) == 21" in built.tests["test_triple.py"]) == (grade == "earned")
    assert any(each.kind == "dispute" for each in built.findings) == (grade == "review")


def test_a_right_draft_is_taken_when_the_coder_sticks_to_its_mistake(tools, triple):
    def afresh(request):
        return writes("return n * 3" if "assert triple(1)" in request.prompt else "return n + 2")(request)

    model = ScriptedModel(
        small=True, tester=tripling(lambda n, ask: 0), revise=writes("return n + 2"), afresh=afresh
    )
    built = built_triple(tools, triple, model)
    assert (built.grade, built.source.endswith("return n * 3\n")) == ("earned", True)


def test_a_small_coder_gets_to_define_the_helper_that_its_draft_calls(tools, triple):
    model = ScriptedModel(
        small=True,
        tester=tripling(lambda n, request: 0),
        afresh=writes("return n * 3"),
        revise=writes("return _double(n) + n"),
        define=lambda ask: ask.prefill + "def _double(n):\n    return 2 * n\n",
    )
    built = built_triple(tools, triple, model)
    assert (built.grade, "def _double(n):" in built.source) == ("earned", True)


def test_without_an_admitted_test_no_coder_is_asked(build_from, triple):
    model = ScriptedModel()
    result = build_from([triple], model)
    assert (result.verdict, result.left, model.prompts("revise")) == ("red", ("triple",), [])


def test_a_folder_with_files_is_written_to_only_when_forced(tmp_path, tools, triple):
    model = ScriptedModel(architect=[json.dumps({"units": [triple.model_dump()]})])
    (tmp_path / "out/src").mkdir(parents=True)
    (tmp_path / "out/README.md").write_text("mine")
    (tmp_path / "out/src/old.py").write_text("")

    with pytest.raises(SelfdebugError, match=r"is not empty.*--force"):
        build("triple", tmp_path / "out", **tools(model))
    assert ((tmp_path / "out/README.md").read_text(), model.requests) == ("mine", [])

    result = build("triple", tmp_path / "out", force=True, **tools(model))
    assert (tmp_path / "out/README.md").read_text().startswith("# triple")
    assert [each.path for each in result.findings if each.kind == "stranger"] == ["src/old.py"]
    assert build("triple", tmp_path / "out", **tools(model)).left == ("triple",), "the same run may resume"


@pytest.mark.parametrize(
    ("task", "out", "cause"), [(" ", "new", "The task must have"), ("x", "file", "cannot be used")]
)
def test_bad_arguments_are_refused_before_any_model_is_asked(tmp_path, tools, task, out, cause):
    (tmp_path / "file").write_text("")
    model = ScriptedModel()
    with pytest.raises(SelfdebugError, match=cause):
        build(task, tmp_path / out, **tools(model))
    assert not model.requests
    assert not (tmp_path / "new").exists()
