"""Measure what `fix` repairs with no key, beside the same model under a plain prompt.

    python benchmarks/first_run.py PROJECTS --hidden ANSWERS --out FILE [NAME...] [--model M] [--no-search]
    python benchmarks/first_run.py benchmarks/real_bugs.json --out FILE [NAME...]

The plain prompt shows the suspects' files and the failure, and asks for the fix. It is drawn again and again
for as long as `fix` took on that task, and at least once. Its first reply to pass the tests is its answer.
`--only fix` leaves it out, and `--only plain` runs it alone, for the whole 5 minutes.
Each outcome is appended to FILE, and a task that is already there is not run again.
"""

import argparse
import json
import time
from collections import Counter
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

from selfdebug.bench.hiding_sandbox import HidingSandbox
from selfdebug.bench.tasks.loading import TaskSelection, load
from selfdebug.coders.edits import read_edits
from selfdebug.experiments.locate import locate
from selfdebug.experiments.screen import Screen
from selfdebug.journal import Journal
from selfdebug.models import Recorded, open_model
from selfdebug.repair import repair
from selfdebug.repair.gates import Gates
from selfdebug.runners import excerpt
from selfdebug.runners.suite import Suite
from selfdebug.sandbox import choose
from selfdebug.settings import EMBEDDED_MODEL, Settings
from selfdebug.values.change import Change
from selfdebug.values.chat import Request
from selfdebug.values.errors import EditError
from selfdebug.values.events import Asked
from selfdebug.workspace import diff

LIMIT = 300
"""The seconds within which a repair counts."""
PLAIN_CODE = 5000


def with_fix(base, settings, sandbox):
    journal = Journal.start("fix", base.root)
    began = time.monotonic()
    with closing(open_model(settings.model)) as model:
        outcome = repair(base, settings, journal, sandbox, model=Recorded(model, journal))
    seconds = time.monotonic() - began
    asked = [event for event in journal.events if isinstance(event, Asked)]
    by_purpose = Counter()
    for event in asked:
        by_purpose[event.request.purpose] += event.seconds
    forms = [event.request.purpose for event in asked if event.request.purpose not in ("claims", "define")]
    return outcome.change, {
        "verdict": outcome.verdict.grade,
        "seconds": round(seconds),
        "coder": outcome.coder,
        "last_form": "".join(forms[-1:]),
        "seconds_by_purpose": {purpose: round(spent) for purpose, spent in by_purpose.items()},
        "findings": [each.message for each in outcome.verdict.findings if each.grade == "review"],
        "run": journal.id,
    }


def with_plain_prompt(base, settings, sandbox, seconds):
    deadline = time.monotonic() + seconds
    with Suite(base, settings, sandbox) as suite, closing(open_model(settings.model)) as model:
        gates = Gates(suite, base, Journal.start("fix", base.root))
        suspects = locate(base, gates.baseline, gates.targets, gates.may_change)
        screen = Screen(suite, base, gates.baseline, gates.targets)
        failures = excerpt.failures([gates.baseline.tests[test] for test in gates.targets], 1500)
        prompt = (
            f"{plain_code(base, suspects)}\n\nThis test fails:\n{failures}\n\n"
            "Fix the bug in the code, not in the test. Reply with the corrected function."
        )
        for draw in count():
            temperature = 0.8 if draw else 0.0
            request = Request(
                "plain", prompt, prefill="```python\n", stop=("\n```",), temperature=temperature, seed=draw
            )
            with suppress(EditError):
                change = read_edits(base, model.ask(request)[0].text, suspects).only(gates.may_change)
                if change and len(screen.repairs(change)) == len(gates.targets):
                    return change, {"passes": True, "draws": draw + 1}
            if time.monotonic() > deadline:
                break
    return Change(), {"passes": False, "draws": draw + 1}


def plain_code(base, suspects):
    """Whole files if they are small, and otherwise the suspects that fit."""
    pieces = [(path, base.text(path)) for path in dict.fromkeys(each.path for each in suspects)]
    if sum(len(text) for _, text in pieces) > PLAIN_CODE:
        pieces = []
        for each in suspects:
            if not pieces or sum(len(text) for _, text in pieces) + len(each.source) <= PLAIN_CODE:
                pieces.append((each.path, each.source))
    return "\n\n".join(f"{path}:\n```python\n{text.rstrip()}\n```" for path, text in pieces)


def measured(task, settings, sandbox, only):
    row = {"task": task.id}
    with task.opened(settings) as (base, own):

        def scored(change, facts):
            is_right = bool(change) and task.score(base, [change], own, sandbox).outcomes[0] == "passed"
            return {**facts, "right": is_right, "diff": diff(change)}

        seconds = LIMIT
        if only != "plain":
            row["fix"] = scored(*with_fix(base, own, sandbox))
            seconds = min(row["fix"]["seconds"], LIMIT)
        if only != "fix":
            row["plain"] = scored(*with_plain_prompt(base, own, sandbox, seconds))
    return row


def summary(rows):
    if fixes := [row["fix"] for row in rows if "fix" in row]:
        for verdict in ("earned", "review"):
            ended = [each for each in fixes if each["verdict"] == verdict]
            in_time = sum(each["right"] and each["seconds"] <= LIMIT for each in ended)
            wrong = sum(not each["right"] for each in ended)
            yield f"{verdict}: {len(ended)} of {len(fixes)}; {in_time} right within {LIMIT} s, {wrong} wrong"
    if plain := [row["plain"] for row in rows if "plain" in row]:
        passing, right = (sum(each[key] for each in plain) for key in ("passes", "right"))
        yield f"plain prompt: {passing} of {len(plain)} pass the tests, and {right} are right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--hidden", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    parser.add_argument("--python")
    parser.add_argument("--rounds", type=int, default=Settings().rounds)
    parser.add_argument("--no-search", action="store_true")
    parser.add_argument("--only", choices=("fix", "plain"))
    options = parser.parse_intermixed_args()
    data = load(options.tasks.resolve(), options.hidden and options.hidden.resolve(), TaskSelection())
    if unknown := {*options.names} - {task.id for task in data.tasks}:
        parser.error(f"there is no task {unknown.pop()}")
    settings = Settings(
        model=options.model,
        search=not options.no_search,
        python=options.python,
        rounds=options.rounds,
        max_seconds=LIMIT,
    )
    sandbox = HidingSandbox(choose("auto"), data.secrets)
    options.out.touch()
    rows = [json.loads(line) for line in options.out.read_text().splitlines()]
    for task in data.tasks:
        if task.id in (options.names or [task.id]) and all(row["task"] != task.id for row in rows):
            rows.append(measured(task, settings, sandbox, options.only))
            with options.out.open("a") as file:
                print(json.dumps(rows[-1]), file=file)
    print("\n".join(summary(rows)))


if __name__ == "__main__":
    main()
