"""What `selfdebug fix --model none` makes of the 164 Python bugs of HumanEvalFix.

    python benchmarks/search.py DATA_FOLDER RESULTS.jsonl

DATA_FOLDER holds humanevalpack_python.jsonl and HumanEvalPlus-OriginFmt.jsonl.gz. `fix` sees the buggy
function with its docstring, and the `test` field. The edit that it offers is then run, in the sandbox,
against HumanEvalPlus, which needs numpy. A run goes on where RESULTS.jsonl ends.
"""

import argparse
import ast
import gzip
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import selfdebug
from selfdebug.sandbox import Policy, choose, run
from selfdebug.values.errors import SelfdebugError
from selfdebug.workspace import Snapshot, read_patch

Row = dict[str, Any]
PLUS_SECONDS = 60


def write_project(root: Path, task: Row) -> None:
    """The `test` field ends by calling `check`. That call becomes the one test."""
    checks, _, arguments = task["test"].rpartition("\ncheck(")
    test = f"from solution import *\n{checks}\n\n\ndef test_solution():\n    check({arguments.strip()}\n"
    (root / "solution.py").write_text(task["prompt"] + task["buggy_solution"], encoding="utf-8")
    (root / "test_solution.py").write_text(test, encoding="utf-8")


def holds(code: str, plus: Row) -> bool | None:
    """Whether the code passes HumanEvalPlus, or None if it does not finish in time."""
    program = f"{code}\n{plus['test']}\ncheck({plus['entry_point']})\n"
    with tempfile.TemporaryDirectory() as folder:
        read = (Path(sys.prefix), Path(sys.base_prefix), Path(sys.executable))
        policy = Policy(write=(Path(folder),), read=read, env={"HOME": folder, "OPENBLAS_NUM_THREADS": "1"})
        command = [sys.executable, "-"]
        finished = run(
            choose("auto"), command, Path(folder), policy, timeout=PLUS_SECONDS, stdin=program.encode()
        )
    return None if finished.exit_code is None else finished.exit_code == 0


def attempt(number: int, task: Row, plus: Row, python: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root, task)
        began = time.perf_counter()
        try:
            result = selfdebug.fix(root, model="none", dry_run=True, python=python)
        except SelfdebugError as error:
            return {
                "task": number,
                "verdict": "error",
                "seconds": time.perf_counter() - began,
                "error": str(error),
            }
        row = {"task": number, "verdict": result.verdict, "seconds": time.perf_counter() - began}
        row |= {
            "intents": result.intents,
            "findings": [f"{each.kind}: {each.message}" for each in result.findings],
        }
        if result.verdict not in ("earned", "review") or not result.diff:
            return row
        with Snapshot.take(root) as snapshot:
            code = snapshot.changed(read_patch(snapshot, result.diff.encode())).text("solution.py")
    row["holds"] = holds(code, plus)
    row["is_reference"] = ast.dump(ast.parse(code)) == ast.dump(
        ast.parse(task["prompt"] + task["canonical_solution"])
    )
    if not row["holds"]:
        row["reference_holds"] = holds(task["prompt"] + task["canonical_solution"], plus)
        row["checkable"] = bool(
            row["reference_holds"] or holds(plus["prompt"] + plus["canonical_solution"], plus)
        )
    return row


def report(title: str, rows: list[Row]) -> None:
    def named(chosen: list[Row]) -> str:
        return f"{len(chosen)} {[row['task'] for row in chosen]}"

    offered = [row for row in rows if "holds" in row]
    print(f"{title}: {len(rows)} bugs, median {statistics.median(row['seconds'] for row in rows):.1f} s")
    print(f"  edits offered: {len(offered)}, of which hold: {sum(bool(row['holds']) for row in offered)}")
    for verdict in ("earned", "review"):
        own = [row for row in offered if row["verdict"] == verdict]
        wrong = [row for row in own if not row["holds"] and row["checkable"]]
        print(f"  {verdict}: {len(own)}, wrong: {named(wrong)}")
        excused = [row for row in wrong if not row["reference_holds"]]
        print(f"    of those, where the data set's own fix does not hold either: {named(excused)}")
        print(f"    and the edit is that very fix: {named([row for row in excused if row['is_reference']])}")
    unchecked = [row for row in offered if not row["holds"] and not row["checkable"]]
    print(f"  cannot be checked, as HumanEvalPlus's own solution fails or is too slow: {named(unchecked)}")
    print(f"  no judgement: {named([row for row in rows if row['verdict'] == 'error'])}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--tasks", type=int, nargs="+", help="only these rows")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no task after this long")
    parser.add_argument("--python", default=sys.executable, help="the interpreter that runs the tests")
    options = parser.parse_args()
    with (options.data / "humanevalpack_python.jsonl").open("rb") as file:
        tasks = [json.loads(line) for line in file]
    with gzip.open(options.data / "HumanEvalPlus-OriginFmt.jsonl.gz") as file:
        plus = {int(row["task_id"].partition("/")[2]): row for row in map(json.loads, file)}
    options.results.touch()
    rows = [json.loads(line) for line in options.results.read_text().splitlines()]
    deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as home, options.results.open("a", buffering=1) as out:
        os.environ["SELFDEBUG_HOME"] = home
        for number in sorted(set(options.tasks or range(len(tasks))) - {row["task"] for row in rows}):
            if time.monotonic() > deadline:
                break
            rows.append(attempt(number, tasks[number], plus[number], options.python))
            print(json.dumps(rows[-1]), file=out)
    report("All", rows)
    if held_out := [row for row in rows if row["task"] % 5 == 0]:
        report("Rows 0, 5, 10 and so on, which development never saw", held_out)


if __name__ == "__main__":
    main()
