import ast
import tomllib

import pytest
from scripted import ScriptedModel

from selfdebug.build import assembly
from selfdebug.build.architect import BuildArchitect
from selfdebug.build.plan import BuildPlan, Unit, read_plan
from selfdebug.build.user_tests import UserTests
from selfdebug.values.errors import SelfdebugError

HOSTILE = 'Ends """ here \'\'\' \\\nimport os # ``` <script> {{ 7 * 7 }} \0 "'
STACK = "class Stack:\n    def push(self, when: date) -> None\n    @property\n    def rest(self) -> Stack"


def unit(signature="def f(n: int) -> int", more=""):
    return f"[[units]]\nsignature = '''{signature}'''\ncontract = 'Does it.'\n{more}\n"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (unit("def f(n) -> int"), "needs a type"),
        (unit("def f(n: int)"), "needs a type"),
        (unit("def f(n: int = print('x')) -> int"), "is not a literal"),
        (unit("def f(n: print('x')) -> int"), "is not a plain type"),
        (unit("def f(n: int) -> int: return n"), "signature must be"),
        (unit("def f(n: int) -> int\nimport os"), "signature must be"),
        (unit("def f(n: int, n: int) -> int"), "repeated parameter"),
        (unit("class A(print('x')):\n    def f(self) -> int"), "no base"),
        (unit("def f(n: Matrix) -> int"), "the type `Matrix`"),
        (unit("def test_it(n: int) -> int"), "does not start with `test`"),
        (unit() + unit(), "two units are named `f`"),
        (unit(more="uses = ['g']") + unit("def g() -> int"), "not an earlier unit"),
        (unit(more="contrct = 'x'"), "unit 1 contrct"),
        ("format = 2\n" + unit(), "at format"),
        ("units = []", "at least 1 item"),
        ("[[units", "is not valid"),
    ],
)
def test_a_faulty_plan_is_refused_with_the_reason(tmp_path, text, reason):
    (tmp_path / "plan.toml").write_text(f"package = 'mine'\n{text}")
    with pytest.raises(SelfdebugError, match=reason):
        read_plan(tmp_path / "plan.toml")


@pytest.mark.parametrize(("depth", "reason"), [(5000, "not valid"), (1 << 20, "over 1 MB")])
def test_a_plan_that_is_too_deep_or_too_large_is_refused(tmp_path, depth, reason):
    (tmp_path / "plan.toml").write_text("units = " + "[" * depth)
    with pytest.raises(SelfdebugError, match=reason):
        read_plan(tmp_path / "plan.toml")


@pytest.mark.parametrize("package", ["json", "pytest", "../up", "class", "a b", ""])
def test_a_package_may_not_hide_a_module_or_leave_its_folder(triple, package):
    with pytest.raises(ValueError, match="no name for a package"):
        BuildPlan(package=package, units=[triple])


def test_old_spellings_of_types_are_made_modern():
    written = Unit(signature="def f(a: Optional[List[int]] = None) -> Union[int, str]:", contract="x")
    assert written.signature == "def f(a: list[int] | None=None) -> int | str"


def test_a_saved_plan_reads_back_and_gives_the_same_bytes(tmp_path, triple):
    stack = Unit(signature=STACK, contract="Two\nlines.", errors=["Never."], uses=["triple"])
    plan = BuildPlan(task=HOSTILE, package="mine", units=[triple, stack])
    (tmp_path / "plan.toml").write_text(plan.as_toml())
    again, _ = read_plan(tmp_path / "plan.toml")
    assert again.model_dump() == plan.model_dump()
    assert assembly.frame(again) | assembly.stubs(again) == assembly.frame(plan) | assembly.stubs(plan)


def test_the_stub_of_a_class_imports_the_types_that_it_names():
    plan = BuildPlan(package="mine", units=[Unit(signature=STACK, contract="A stack.")])
    namespace = {}
    exec(assembly.stub(plan, plan.units[0]), namespace)
    with pytest.raises(NotImplementedError):
        namespace["Stack"]().push(namespace["date"].min)


def test_the_words_of_a_plan_stay_words_in_every_file():
    plan = BuildPlan(
        task=HOSTILE, package="mine", units=[Unit(signature="def f(n: int) -> int", contract=HOSTILE)]
    )
    files = assembly.frame(plan)
    (function,) = ast.parse(assembly.stub(plan, plan.units[0])).body
    assert [type(each) for each in function.body] == [ast.Expr, ast.Raise]
    assert ast.get_docstring(function) == plan.units[0].contract
    assert tomllib.loads(files["pyproject.toml"].decode())["project"]["description"].startswith('Ends """')
    assert all(
        line.startswith("    ") for line in files["README.md"].decode().split("\n") if "<script>" in line
    )


def small_architect(*endings):
    endings = iter(endings)
    return ScriptedModel(small=True, architect=lambda request: request.prefill + next(endings))


def test_a_small_architect_is_asked_again_for_a_signature_without_types():
    model = small_architect(
        'up", "down", "main"',
        *("n):", "n: int) -> int:", "\n    Adds one.\n    >>> up(1)"),
        *("n: int) -> int:", "Takes one."),
    )
    plan = BuildArchitect(
        model, "Count. down raises ValueError at zero.", UserTests(), "My Counter", 0
    ).plan()
    assert plan.package == "my_counter"
    assert [(each.signature, each.contract, each.errors) for each in plan.units] == [
        ("def up(n: int) -> int", "Adds one.", ()),
        ("def down(n: int) -> int", "Takes one.", ("down raises ValueError at zero.",)),
    ]


def test_the_built_in_names_that_a_small_architect_lists_are_no_units():
    model = small_architect('min", "max", "clamp"', "n: int) -> int:", "Limits it.")
    plan = BuildArchitect(model, "limit a value", UserTests(), "out", 0).plan()
    assert [unit.name for unit in plan.units] == ["clamp"]


def test_the_code_that_a_small_architect_writes_for_a_class_is_left_out_of_the_plan():
    code = " push(self, item: int) -> None:\n        self.secret = item\n    def _grow(self):\n        pass"
    plan = BuildArchitect(
        small_architect('Stack"', code, "A stack."), "a stack", UserTests(), "out", 0
    ).plan()
    assert plan.units[0].signature == "class Stack:\n    def push(self, item: int) -> None"


def test_an_architect_that_never_gives_a_valid_plan_is_an_error_with_a_cure():
    model = small_architect('up"', *["n):"] * 4)
    with pytest.raises(SelfdebugError, match=r"needs a type.*--plan"):
        BuildArchitect(model, "count", UserTests(), "out", 0).plan()
