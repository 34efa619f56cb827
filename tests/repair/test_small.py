import json

import pytest
from diffs import edited
from scripted import ScriptedModel, TemptedModel

from selfdebug.values.events import Held, Tried

CLAIMS = json.dumps(
    {"problem": "7", "hypothesis": "It adds.", "intent": "Multiply.", "will_pass": ["test_area"]}
)
TIMES = ("return width", " * height", 0.2)
MINUS = ("return width", " - height", 0.4)


def body(text):
    return lambda request: f"{request.prefill}\n    {text}\n"


def purposes(model):
    return [request.purpose for request in model.requests]


def project_of(source, *assertions):
    tests = "".join(f"def test_{n}():\n    {each}\n" for n, each in enumerate(assertions))
    return {"calc.py": source, "test_calc.py": f"import pytest\nfrom calc import *\n{tests}"}


def test_a_model_that_copies_the_bug_is_followed_where_it_was_tempted(run):
    endless = ("    return", " next(x for x in iter(int, 1) if x)", 0.3)
    model = TemptedModel(MINUS, endless, TIMES, claims=[CLAIMS])
    result, journal = run(model)
    assert (result.verdict.grade, result.rounds) == ("earned", 1)
    assert edited(result) == ["-    return width + height", "+    return width * height"]
    assert purposes(model) == ["duck", "copy", "line", "line", "line", "claims"]
    tried = journal.last(Tried)
    assert (tried.proposal.hypothesis, tried.prediction_held) == ("It adds. (calc.py:6)", True)


def test_the_prompt_has_the_docstring_the_tables_the_test_and_the_values_at_the_failure(run):
    source = '"""Units of length."""\nSCALE = {"m": 1}\ndef metres(n, unit):\n    return n * SCALE[unit]\n'
    source += "".join(f"def other_{n}():\n    return {n}\n" for n in range(200))
    model = TemptedModel()
    run(model, project_of(source, "far = metres(2, 'km'); assert far == 2000"), rounds=1)
    prompt = model.prompts("copy")[0]
    for part in ("Units of length.", 'SCALE = {"m": 1}', "def test_0():", "KeyError", "n = 2, unit = 'km'"):
        assert part in prompt
    assert "other_" not in prompt
    assert len({*model.prompts("copy")}) == 1


def test_an_entry_is_added_to_a_table(run):
    source = 'SCALE = {\n    "m": 1,\n}\ndef metres(n, unit):\n    return n * SCALE[unit]\n'
    model = TemptedModel(('"m": 1,\n', '    "km": 1000,', 0.1))
    result, _ = run(model, project_of(source, "assert metres(2, 'km') == 2000", "assert metres(2, 'm') == 2"))
    assert edited(result) == ['+    "km": 1000,']


def test_a_token_that_stops_short_of_the_old_one_is_a_departure(run):
    files = project_of("def fits(n):\n    return n <= 3\n", "assert not fits(3)", "assert fits(2)")
    result, _ = run(TemptedModel(("return n", " < 3", 0.9)), files, rounds=1)
    assert edited(result)[1:] == ["+    return n < 3"]


def test_a_guard_is_inserted_without_the_models_comment(run):
    source = "def mean(items):\n    return sum(items) / len(items)\n"
    model = TemptedModel(("(items):\n   ", " if not items:  # Fixed!\n        return 0", 0.1))
    result, _ = run(model, project_of(source, "assert mean([]) == 0", "assert mean([1, 3]) == 2"))
    assert edited(result) == ["+    if not items:", "+        return 0"]


@pytest.mark.parametrize(
    ("call", "definition"),
    [
        ("math.prod([width, height])", "import math"),
        ("mul(width, height)", "from operator import mul"),
        ("_times(width, height)", "def _times(a, b):\n    return a * b"),
    ],
)
def test_what_an_edit_uses_is_imported_or_defined(run, call, definition):
    model = TemptedModel(("    return", f" {call}", 0.2), define=lambda ask: ask.prefill + definition)
    result, _ = run(model)
    assert result.verdict.grade == "earned"
    assert definition in result.change.edits[0].after.data.decode()


def test_what_another_file_defines_is_imported_and_not_written_again(run):
    files = project_of(
        "import units\ndef metres(n):\n    return units.whole(n)\n", "assert metres(2) == 2000"
    )
    files["units.py"] = "KILO = 1000\ndef whole(n):\n    return int(n)\n"

    def define(ask):
        return ask.prefill + (" units import KILO" if ask.prefill.endswith("from") else "KILO = 1000")

    result, _ = run(TemptedModel(("units.whole(n)", " * KILO", 0.2), define=define), files, rounds=1)
    assert b"\nfrom units import KILO\n" in result.change.edits[0].after.data


def test_a_longer_fix_is_written_on_and_ends_where_it_meets_the_old_code(run):
    source = "def total(rows):\n    n = 0\n    for row in rows:\n        n += row[0]\n        n += row[1]\n"
    source += "    return n\n"
    new = " if row:\n            n += row[0]\n            n += row[1]\n    return int(n)"
    model = TemptedModel(("in rows:\n       ", new, 0.1))
    result, _ = run(model, project_of(source, "assert total([(1, 2), ()]) == 3"), rounds=1)
    assert "rest" in purposes(model)
    assert result.change.edits[0].after.data.decode().endswith("            n += row[1]\n    return n\n")


def test_a_rewritten_line_keeps_its_comment(run, calc):
    calc["calc.py"] = calc["calc.py"].replace("+ height", "+ height  # noqa: E501")
    assert edited(run(TemptedModel(TIMES), calc)[0])[1:] == ["+    return width * height  # noqa: E501"]


def test_a_line_that_is_wrapped_in_a_block_takes_its_comment_along(run):
    source = "def last(rows):\n    out = []\n    out.append(rows[-1])  # noqa\n    return out\n"
    model = TemptedModel(("out = []\n   ", " if rows:\n        out.append(rows[-1])", 0.5))
    result, _ = run(model, project_of(source, "assert last([]) == []", "assert last([1]) == [1]"), rounds=1)
    assert edited(result)[1:] == ["+    if rows:", "+        out.append(rows[-1])  # noqa"]


def test_a_line_that_fits_the_test_by_a_trick_is_still_judged(run):
    model = TemptedModel(("    return", " 12 if width == 3 else width + height", 0.5))
    assert run(model, rounds=1)[0].verdict.grade == "review"


def test_a_line_that_breaks_another_test_loses_to_one_that_does_not(run, calc):
    calc["test_calc.py"] += "\n        def test_square():\n            assert area(2, 2) == 4\n"
    result, journal = run(TemptedModel(("    return", " 4 * width", 0.5), TIMES), calc, rounds=1)
    assert edited(result)[1:] == ["+    return width * height"]
    assert sum(isinstance(event, Tried) for event in journal.events) == 1


def test_two_likely_edits_that_pass_and_differ_end_in_review_with_the_input(run):
    result, _ = run(TemptedModel(("    return", " 4 * width", 0.1), TIMES))
    (doubt,) = [each for each in result.verdict.findings if each.kind == "ambiguous"]
    assert (result.verdict.grade, edited(result)[1:]) == ("review", ["+    return width * height"])
    assert "area(" in doubt.message and "`return 4 * width`" in doubt.message


def test_a_spent_budget_ends_a_round_in_which_nothing_has_passed(run):
    model = TemptedModel(MINUS, TIMES)
    result, _ = run(model, max_tokens=300)
    assert (result.stop, purposes(model)) == ("tokens", ["duck", "copy", "line"])


def test_a_spent_budget_spares_no_passing_edit_its_rivals(run):
    result, _ = run(TemptedModel(("    return", " 4 * width", 0.1), TIMES), max_tokens=300)
    assert [each.kind for each in result.verdict.findings if each.grade == "review"] == ["ambiguous"]


@pytest.mark.parametrize(("edit", "kinds"), [(("p >=", " 200:"), ["loosened"]), (("p >", " 100:"), [])])
def test_a_check_that_admits_more_than_the_tests_mention_ends_in_review(run, edit, kinds):
    source = "def share(p):\n    if p >= 100:\n        raise ValueError('too much')\n    return p / 100\n"
    files = project_of(source, "assert share(100) == 1", "assert share(50) == 0.5")
    model = TemptedModel((*edit, 0.2))
    result, _ = run(model, files, rounds=1)
    assert [each.kind for each in result.verdict.findings if each.kind == "loosened"] == kinds
    assert result.verdict.grade == ("review" if kinds else "earned")


SCALED = "FACTORS = {'a': 1, 'b': 3}\ndef scaled(kind, n):\n    return n * FACTORS[kind] % 100\n"


def test_data_that_is_bent_to_fit_one_test_and_spares_another_by_chance_ends_in_review(run):
    files = project_of(SCALED, "assert scaled('b', 1) == 5", "assert scaled('b', 50) == 50")
    result, _ = run(TemptedModel(("'b':", " 5}", 0.3)), files, rounds=1)
    (doubt,) = [each for each in result.verdict.findings if each.kind == "coincidence"]
    assert (result.verdict.grade, "test_1" in doubt.message) == ("review", True)


def test_a_right_function_is_not_doubted_for_a_test_that_the_bug_passed_by_chance(run, calc):
    calc["test_calc.py"] += "\n        def test_square():\n            assert area(2, 2) == 4\n"
    assert run(TemptedModel(TIMES), calc, rounds=1)[0].verdict.grade == "earned"


def test_a_new_entry_does_not_push_out_one_that_no_test_reads(run):
    source = 'SCALE = {\n    "hm": 100,\n    "m": 1,\n}\ndef metres(n, unit):\n    return n * SCALE[unit]\n'
    model = TemptedModel(('{\n    "', 'km": 1000,', 0.4))
    result, _ = run(model, project_of(source, "assert metres(2, 'km') == 2000", "assert metres(2, 'm') == 2"))
    assert edited(result) == ['+    "km": 1000,']


def test_nothing_is_asked_twice_and_an_unlikely_departure_never(run):
    model = TemptedModel(MINUS, ("return width", " * height", 0.001))
    result, _ = run(model, rounds=2)
    assert result.verdict.grade == "red"
    assert purposes(model) == ["duck", "copy", "line", "rest"]


def test_the_control_draws_whole_functions_and_pays_for_nothing_else(run):
    model = ScriptedModel(small=True, revise=body("return width - height"))
    run(model, rounds=1, strategy="resample")
    assert purposes(model) == ["revise", "afresh"]
    assert "width + height" not in model.prompts("afresh")[0]
    assert "number / 2" in model.prompts("afresh")[0]
    assert not any("12" in request.prompt for request in model.requests)


def test_lines_that_the_failing_test_did_not_run_are_not_followed(run, calc):
    unrun = "    if width < 0:\n" + "        print(width)\n" * 30
    calc["calc.py"] = f"def area(width, height):\n{unrun}    return width + height\n"
    calc["calc.py"] += "def half(number): return number / 2\n"
    model = TemptedModel(TIMES)
    assert run(model, calc, rounds=1)[0].verdict.grade == "earned"
    assert not any("print(" in request.copy for request in model.requests)


def test_of_two_bugs_each_is_asked_for_with_the_test_that_runs_it(run, calc):
    calc["calc.py"] = calc["calc.py"].replace("/ 2", "/ 3")
    calc["test_calc.py"] += "\n        def test_zero():\n            assert area(0, 0) == 0\n"
    result, _ = run(TemptedModel(TIMES, ("number /", " 2", 0.3)), calc, rounds=2)
    assert (result.verdict.grade, len(result.verdict.repaired)) == ("earned", 2)


def test_a_small_model_that_only_adds_remarks_has_copied_the_bug(run, calc):
    calc["calc.py"] = 'def area(width, height):\n    """Of a\n    rectangle."""\n    return width + height\n'
    calc["calc.py"] += "def half(number): return number / 2\n"
    model = ScriptedModel(
        small=True,
        revise=body("# Now right.\n    return width + height"),
        afresh=body('"""In other words."""\n    return width * height'),
    )
    result, _ = run(model, calc, rounds=1, strategy="simple")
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
    result, _ = run(model, calc, rounds=1, strategy="simple")
    assert (result.verdict.grade, edited(result)[1:]) == ("earned", ["+    return scale * (width * height)"])


def test_a_line_that_the_files_encoding_cannot_hold_is_passed_over(run, calc):
    calc["calc.py"] = "# coding: latin-1\r\ndef area(width, height):\r\n\treturn width + height\r\n"
    calc["calc.py"] += "def half(number): return number / 2\r\n"
    model = TemptedModel(("\treturn", " len('\N{SNOWMAN}') * width * height", 0.5), TIMES)
    (edit,) = run(model, calc, rounds=1)[0].change.edits
    assert edit.after.data == edit.before.data.replace(b"+", b"*")


def test_a_signature_that_the_test_cannot_call_is_open_to_change(run, calc):
    calc["calc.py"] = "def area(width):\n    return width\ndef half(number): return number / 2\n"
    model = TemptedModel(("def area(width", ", height):\n    return width * height", 0.3))
    assert run(model, calc, rounds=1)[0].verdict.grade == "earned"


SQUARE = "def area(side):\n    return side + side\n"


def test_an_edit_that_the_search_earns_costs_no_call_of_the_model(run):
    model = TemptedModel()
    files = project_of(SQUARE, "assert area(3) == 9", "assert area(5) == 25", "assert area(4) == 16")
    result, _ = run(model, files, search=True)
    assert (result.verdict.grade, result.coder, model.requests) == ("earned", "search", [])


@pytest.mark.parametrize(
    ("temptations", "ending"),
    [
        ([("return side", " * side", 0.3)], ("earned", "scripted")),
        ([("return side", " * side", 0.15)], ("review", "scripted")),
        ([("    return", " min(side, 1) ** 3", 0.05)], ("review", "search")),
        ([("    return", " min(side, 1) ** 3", 0.9)], ("review", "scripted")),
        ([], ("review", "search")),
    ],
    ids=[
        "the model settles it",
        "it is unsure",
        "it only guesses",
        "it adds one more rival",
        "the search's is the last resort",
    ],
)
def test_an_edit_of_the_searchs_that_needs_review_waits_one_round_for_the_model(run, temptations, ending):
    files = project_of(SQUARE, "assert area(1) == 1", "assert area(0) == 0")
    result, journal = run(TemptedModel(*temptations), files, search=True)
    assert (result.verdict.grade, result.coder, result.rounds) == (*ending, 2)
    assert result.change and journal.last(Held).change == result.change
