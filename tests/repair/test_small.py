import json

import pytest
from diffs import edited
from scripted import ScriptedModel

from selfdebug.values.events import Tried

CLAIMS = json.dumps(
    {"problem": "7", "hypothesis": "It adds.", "intent": "Multiply.", "will_pass": ["test_area"]}
)


def body(text):
    return lambda request: f"{request.prefill}\n    {text}\n"


def endings(*texts):
    """A line's samples, in turn."""
    waiting = list(texts)
    return lambda request: f"{request.prefill} {waiting.pop(0) if len(waiting) > 1 else waiting[0]}"


def purposes(model):
    return [request.purpose for request in model.requests]


COPY = body("return width + height")


def test_a_model_that_copies_the_bug_writes_the_line_without_seeing_it(run):
    lines = endings("width - height", "(", "width * height", "next(x for x in iter(int, 1) if x)")
    model = ScriptedModel(small=True, revise=COPY, line=lines, claims=[CLAIMS])
    result, journal = run(model)
    assert (result.verdict.grade, result.rounds) == ("earned", 1)
    assert edited(result) == ["-    return width + height", "+    return width * height"]
    assert purposes(model) == ["duck", "revise", "line", "claims"]
    asked = model.requests[2]
    assert "width + height" not in asked.prompt + asked.prefill
    assert "assert area(3, 4) == 12\nassert 7 == 12" in asked.prompt
    tried = journal.last(Tried)
    assert (tried.proposal.hypothesis, tried.prediction_held) == ("It adds. (calc.py:6)", True)


def test_a_rewritten_line_keeps_its_comment(run, calc):
    calc["calc.py"] = calc["calc.py"].replace("+ height", "+ height  # noqa: E501")
    result, _ = run(ScriptedModel(small=True, revise=COPY, line=endings("width * height")), calc, rounds=1)
    assert edited(result)[1:] == ["+    return width * height  # noqa: E501"]


def test_a_line_that_fits_the_test_by_a_trick_is_still_judged(run):
    model = ScriptedModel(small=True, revise=COPY, line=endings("12 if width == 3 else width + height"))
    assert run(model, rounds=1)[0].verdict.grade == "review"


def test_a_line_that_breaks_another_test_loses_to_one_that_does_not(run, calc):
    calc["test_calc.py"] += "\n        def test_square():\n            assert area(2, 2) == 4\n"
    model = ScriptedModel(small=True, revise=COPY, line=endings("width * 4", "width * height"))
    result, journal = run(model, calc, rounds=1)
    assert edited(result)[1:] == ["+    return width * height"]
    assert sum(isinstance(event, Tried) for event in journal.events) == 1


def test_a_second_visit_has_no_duck_and_swaps_what_is_shown(run):
    model = ScriptedModel(small=True, revise=COPY, line=endings("width - height"), claims=[CLAIMS])
    result, _ = run(model, rounds=2)
    assert result.verdict.grade == "red"
    assert purposes(model) == ["duck", "revise", "line", "claims", "revise", "line"]
    shown = ["width + height" in each.prompt for each in model.requests if each.purpose in ("revise", "line")]
    assert shown == [True, False, False, True]
    assert "Your prediction was wrong" in model.prompts("line")[1]


def test_the_control_draws_whole_functions_and_pays_for_nothing_else(run):
    model = ScriptedModel(small=True, revise=body("return width - height"))
    run(model, rounds=1, strategy="resample")
    assert purposes(model) == ["revise", "revise"]
    assert not any("12" in prompt for prompt in model.prompts("revise"))


def test_a_long_function_is_asked_for_by_its_suspect_lines_first(run, calc):
    unrun = "    if width < 0:\n" + "        print(width)\n" * 30
    calc["calc.py"] = f"def area(width, height):\n{unrun}    return width + height\n"
    calc["calc.py"] += "def half(number): return number / 2\n"
    model = ScriptedModel(small=True, line=endings("width * height"))
    result, _ = run(model, calc, rounds=1)
    assert (result.verdict.grade, purposes(model)) == ("earned", ["duck", "line", "line", "claims"])


def test_of_two_bugs_each_is_asked_for_with_the_test_that_runs_it(run, calc):
    calc["calc.py"] = calc["calc.py"].replace("/ 2", "/ 3")

    def line(request):
        return f"{request.prefill} {'width * height' if 'area(3, 4)' in request.prompt else 'number / 2'}"

    calc["test_calc.py"] += "\n        def test_zero():\n            assert area(0, 0) == 0\n"
    result, _ = run(ScriptedModel(small=True, revise=body("pass"), line=line), calc, rounds=2)
    assert (result.verdict.grade, len(result.verdict.repaired)) == ("earned", 2)


def test_a_small_model_that_only_adds_remarks_has_copied_the_bug(run, calc):
    def revise(request):
        if "width + height" not in request.prompt:
            return request.prefill + '\n    """In other words."""\n    return width * height\n'
        return request.prefill + "\n    # Now right.\n    return width + height\n"

    calc["calc.py"] = 'def area(width, height):\n    """Of a\n    rectangle."""\n    return width + height\n'
    calc["calc.py"] += "def half(number): return number / 2\n"
    result, _ = run(ScriptedModel(small=True, revise=revise), calc, rounds=1, strategy="simple")
    assert edited(result) == ["-    return width + height", "+    return width * height"]


@pytest.mark.parametrize(
    "start", ["    {}\n    scale = 1\n", "    scale = 1\n    {}\n"], ids=["apart", "adjacent"]
)
def test_the_right_part_of_a_small_models_wrong_reply_is_found(run, calc, start):
    text = start + "    return scale * (width {} height)\n"
    calc["calc.py"] = "def area(width, height):\n" + text.format("width = abs(width)", "+")
    calc["calc.py"] += "def half(number): return number / 2\n"
    model = ScriptedModel(
        small=True, revise=lambda asked: f"{asked.prefill}\n{text.format('width = 0', '*')}"
    )
    result, _ = run(model, calc, rounds=1)
    assert (result.verdict.grade, edited(result)[1:]) == ("earned", ["+    return scale * (width * height)"])


def test_a_line_that_the_files_encoding_cannot_hold_is_passed_over(run, calc):
    calc["calc.py"] = "# coding: latin-1\r\ndef area(width, height):\r\n\treturn width + height\r\n"
    calc["calc.py"] += "def half(number): return number / 2\r\n"
    lines = endings("width * height  # \N{SNOWMAN}", "width * height")
    result, _ = run(ScriptedModel(small=True, revise=COPY, line=lines), calc, rounds=1)
    (edit,) = result.change.edits
    assert edit.after.data == edit.before.data.replace(b"+", b"*")


def test_a_signature_that_the_test_cannot_call_is_not_pinned(run, calc):
    calc["calc.py"] = "def area(width):\n    return width\ndef half(number): return number / 2\n"
    model = ScriptedModel(small=True, revise=lambda ask: f"{ask.prefill}(a, b):\n    return a * b\n")
    assert run(model, calc, rounds=1)[0].verdict.grade == "earned"
