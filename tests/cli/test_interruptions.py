"""Whenever a run is killed, the user's files are wholly old or wholly new, and no process is left."""

import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from scripted import ScriptedModel

import selfdebug
from selfdebug import api
from selfdebug.api import run as wiring
from selfdebug.journal import list_runs
from selfdebug.values.events import Asked

OLD = {f"part{number}.txt": "old\n" * 5 for number in range(6)} | {"gone.txt": "old\n"}
NEW = {f"part{number}.txt": "new\n" * 5 for number in range(6)} | {"added.txt": "new\n"}
CHECK = {"check.sh": "test -f added.txt && ! grep -q old *.txt\n"}
AGENT = "sed -i s/old/new/ part*.txt; rm gone.txt; echo new > added.txt"

# For each "ROOT STAGE DELAY" on its input it forks a fix and an undo, which kill themselves that many seconds
# after that event. With no such stage, it prints the seconds between the events.
VICTIM = f"""
import os, signal, sys, threading, time
import selfdebug.repair
from selfdebug import api
from selfdebug.sandbox import choose

choose()
for line in sys.stdin:
    root, stage, delay = line.split("|")
    if child := os.fork():
        os.waitpid(child, 0)
        print(flush=True)
        continue
    times = []
    def seen(event):
        if len(times) == int(stage):
            threading.Timer(float(delay), os.kill, (os.getpid(), signal.SIGKILL)).start()
        times.append(time.monotonic())
    seen(None)
    result = api.fix(root, agent={AGENT!r}, command="sh check.sh", trust_exit_code=True, on_event=seen)
    api.undo(result.run)
    seen(None)
    if int(stage) < 0:
        print(*(b - a for a, b in zip(times, times[1:])), end="", flush=True)
    os._exit(0)
"""


def wait_until_none_is_left(marker):
    def left():
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if marker.encode() in (process / "cmdline").read_bytes():
                    yield process.name
            except OSError:
                continue

    deadline = time.monotonic() + 20
    while list(left()):
        assert time.monotonic() < deadline, "a process outlived the run"
        time.sleep(0.01)


@pytest.mark.parametrize("seed", range(2))
def test_a_kill_at_50_seeded_moments_never_leaves_half_a_change(project, tmp_path, monkeypatch, seed):
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("SELFDEBUG_HOME", str(tmp_path / "state"))
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", VICTIM], stdin=pipe, stdout=pipe, text=True) as victim:

        def attempt(name, stage, delay):
            root = project(OLD | CHECK, name=name)
            print(root, stage, delay, sep="|", file=victim.stdin, flush=True)
            answer = victim.stdout.readline()
            wait_until_none_is_left(str(tmp_path))
            return answer, {file.name: file.read_text() for file in root.iterdir()}

        stages = [float(word) for word in attempt("timing", -1, 0)[0].split()]
        chance = random.Random(seed)
        # The last four stages hold the apply and the undo, and get half of the kills.
        picks = [*chance.choices(range(len(stages)), k=25), *chance.choices(range(len(stages))[-4:], k=25)]
        states = [attempt(str(n), pick, chance.uniform(0, stages[pick]))[1] for n, pick in enumerate(picks)]
    assert [state for state in states if state not in (OLD | CHECK, NEW | CHECK)] == []
    assert OLD | CHECK in states
    assert NEW | CHECK in states


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupt_ends_the_tests_and_their_children(project, tmp_path, sent, code):
    marker = f"7{os.getpid()}.5"
    root = project({"check.sh": f"setsid sleep {marker} & sleep {marker}"})
    command = [sys.executable, "-m", "selfdebug", "fix", root, "--model", "none", "--", "sh", "check.sh"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | {"TMPDIR": str(tmp_path)}
    ) as run:
        while subprocess.run(["pgrep", "-f", f"sleep {marker}"], capture_output=True, check=False).returncode:
            assert run.poll() is None
            time.sleep(0.1)
        run.send_signal(sent)
        assert "Traceback" not in run.communicate()[1]
    assert run.returncode == code
    wait_until_none_is_left(marker)


def test_resume_pays_for_no_model_call_twice(shop, monkeypatch):
    def interrupt(event):
        if isinstance(event, Asked) and "*" in event.replies[0].text:
            raise KeyboardInterrupt

    replies = [f"```python\ndef total(price, count):\n    return price {sign} count\n```" for sign in "-*"]
    model = ScriptedModel(revise=replies)
    monkeypatch.setattr(wiring, "open_model", lambda *_: model)
    with pytest.raises(KeyboardInterrupt):
        selfdebug.fix(shop, on_event=interrupt)
    paid = len(model.requests)
    result = api.resume()
    assert (result.verdict, result.rounds, result.usage.calls, len(model.requests)) == (
        "earned",
        2,
        paid,
        paid,
    )


def test_a_run_that_is_still_going_is_not_resumed(project):
    refusals = []

    def resume(event):
        if isinstance(event, Asked) and not refusals:
            with pytest.raises(selfdebug.SelfdebugError, match="is still going") as refusal:
                api.resume(list_runs()[0].id)
            refusals.append(refusal)

    root = project(OLD | CHECK)
    result = selfdebug.fix(root, agent=AGENT, command="sh check.sh", trust_exit_code=True, on_event=resume)
    assert (result.verdict, len(refusals)) == ("earned", 1)
    assert [event.kind for event in list_runs()[0].events].count("started") == 1


def test_resume_runs_no_agent_twice(project):
    def interrupt(event):
        if isinstance(event, Asked):
            raise KeyboardInterrupt

    root = project(OLD | CHECK)
    with pytest.raises(KeyboardInterrupt):
        selfdebug.fix(root, agent=AGENT, command="sh check.sh", trust_exit_code=True, on_event=interrupt)
    events = []
    assert api.resume(list_runs()[0].id, on_event=events.append).verdict == "earned"
    assert not [event for event in events if isinstance(event, Asked)]


def test_of_two_runs_at_once_in_one_project_one_applies_and_nothing_is_mixed(project):
    root = project(OLD | CHECK)

    def fix(word):
        agent = AGENT.replace("new", word)
        return selfdebug.fix(root, agent=agent, command="sh check.sh", trust_exit_code=True, dry_run=True)

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(fix, ["new", "other"])
    assert (first.verdict, second.verdict) == ("earned", "earned")
    api.apply(first.run)
    with pytest.raises(selfdebug.SelfdebugError, match="not applied"):
        api.apply(second.run)
    assert {file.name: file.read_text() for file in root.iterdir()} == NEW | CHECK
