import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from scripted import ScriptedModel

from selfdebug.bench import bench
from selfdebug.bench.store import opened_results
from selfdebug.values.errors import ProviderError, SelfdebugError

RIGHT = "```python\ndef area(width, height):\n    return width * height\n```"


@pytest.fixture
def drafts(data, humaneval):
    """Four tasks with no visible test, so that each costs one request and no run of pytest."""
    return data(*(humaneval(n, prompt=f'def area(width, height):\n    """Task {n}."""\n') for n in range(4)))


def stored(results):
    return sorted(json.loads(line)["task"][-1] for line in Path(results).read_text().split("\n")[1:])


def test_pieces_add_up_and_a_torn_line_costs_one_trial(drafts, using):
    using(model := ScriptedModel(draft=[RIGHT]))
    first = bench(drafts, jobs=1, stop_after=0)
    with open(first.results, "a") as file:
        file.write('\n{"task": "HumanEval/1", "ar')
    assert (first.tasks, first.left) == (1, 3)
    assert bench(drafts, jobs=1, every=2).tasks == 2
    last = bench(drafts, jobs=1)
    assert (last.tasks, last.solved, last.left, len(model.requests)) == (4, 4, 0, 4)


def test_resume_carries_an_interrupted_bench_on(drafts, using, cli):
    def interrupted(request):
        if len(model.requests) == 3:
            raise KeyboardInterrupt
        return RIGHT

    using(model := ScriptedModel(draft=interrupted))
    with pytest.raises(KeyboardInterrupt):
        bench(drafts, jobs=1, out="out")
    code, result = cli(command="resume")
    assert (code, result["solved"], len(model.requests)) == (0, 4, 5)


def test_a_killed_run_of_two_processes_leaves_none_and_goes_on(drafts, tmp_path):
    command = [
        sys.executable,
        "-m",
        "selfdebug",
        "bench",
        drafts,
        "--model",
        "none",
        "--out",
        tmp_path / "out",
    ]
    with subprocess.Popen([*command, "--jobs", "2", "--repeats", "3"], stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"1/12")
        process.kill()
        process.communicate(timeout=60)  # The workers hold the pipe for as long as they live.
    assert len(stored(tmp_path / "out/results.jsonl")) < 12
    result = bench(drafts, model="none", repeats=3, out=tmp_path / "out", jobs=1)
    assert stored(result.results) == sorted("0123" * 3)


def test_a_provider_fault_is_no_score(drafts, using):
    def flaky(request):
        if down(request.prompt):
            raise ProviderError("It is down.", "Wait.")
        return RIGHT

    using(model := ScriptedModel(draft=flaky))
    down = bool
    with pytest.raises(ProviderError):
        bench(drafts, jobs=1)
    assert len(model.requests) == 3
    down = lambda prompt: "Task 1" in prompt  # noqa: E731
    result = bench(drafts, jobs=1)
    assert (result.tasks, result.solved, result.left, result.exit_code) == (3, 3, 1, 2)


def test_results_are_never_mixed(drafts, data, mbpp, tmp_path):
    given = {"model": "none", "limit": 1, "out": tmp_path / "out"}
    results = Path(bench(drafts, **given).results)
    before = results.read_text()
    with pytest.raises(SelfdebugError, match="`rounds` 5, not 2"):
        bench(drafts, rounds=2, **given)
    with pytest.raises(SelfdebugError, match="`data`"):
        bench(data(mbpp(), name="other.jsonl"), **given)
    with opened_results(tmp_path / "out", {}), pytest.raises(SelfdebugError, match="Another bench"):
        bench(drafts, **given)
    assert results.read_text() == before
    results.write_text(before.replace('"format": 1', '"format": 2'))
    with pytest.raises(SelfdebugError, match="Upgrade"):
        bench(drafts, **given)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--every", "0"], "No tasks"),
        (["--skip", "9"], "only 4 tasks"),
        (["--repeats", "0"], "Nothing would run"),
        (["--strategy", "guess"], "no strategy `guess`"),
        (["--strategy", "naive"], "needs a model"),
        (["--no-search"], "no coder"),
        (["--no-search", "--strategy", "explain+search", "explain"], "no coder"),
        (["--hidden", "missing.jsonl"], "cannot be read"),
        (["--out", "data/tasks.jsonl"], "cannot be stored"),
        (["--ray", "local"], "host and a port"),
    ],
)
def test_bad_options_exit_2_with_the_cause(drafts, cli, words, cause):
    code, result = cli(drafts, "--model", "none", *words)
    assert (code, cause in result["error"]["cause"]) == (2, True)


def test_a_cluster_that_does_not_answer_is_reported_at_once(drafts):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SelfdebugError, match="No Ray cluster answers"):
            bench(drafts, model="none", ray=f"127.0.0.1:{deaf.getsockname()[1]}")
