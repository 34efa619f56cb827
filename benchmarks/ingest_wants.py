"""Six `ingest --want` tasks with known right outputs, with the catalog's plan validation and without it.

    python benchmarks/ingest_wants.py [--model SPEC] [NUMBER ...]

Each pipeline is made from a sample and then run on a next month's file that it has never seen. It executes
if that run exits 0, and is valid if the columns in question then hold exactly the right values.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import selfdebug
from selfdebug.settings import EMBEDDED_MODEL

HEADER = "Parcel,Sent,Email,Route,Distance (km),Status\n"
SAMPLE = """\
P-1041,14/02/2026,ines@north.example,Porto/Lyon,1210.5,in transit
P-1042,17/02/2026,omar@south.example,Turin/Ghent,905.2,delivered
P-1047,21/02/2026,mei@north.example,Leeds/Cork,489.9,
P-1050,23/02/2026,tom@west.example,Graz/Split,540.1,delivered
P-1053,27/02/2026,ava@south.example,Bergen/Malmo,870.4,returned
"""
NEXT = """\
P-2007,03/03/2026,li@east.example,Basel/Nantes,1609.344,
P-2110,28/04/2026,noor@west.example,Riga/Tartu,0,in transit
"""
TASKS = (
    (
        "split route into origin and destination",
        {"origin": ["Basel", "Riga"], "destination": ["Nantes", "Tartu"]},
    ),
    ("convert distance_km from km to miles", {"distance_km": [1000, 0]}),
    ('where status is empty, write "pending"', {"status": ["pending", "in transit"]}),
    ("add a column month with the month number of sent", {"month": [3, 4]}),
    ("add a column domain with the part of email after the @", {"domain": ["east.example", "west.example"]}),
    (
        'add a column backwards that is parcel spelt backwards, e.g. "P-1041" -> "1401-P"',
        {"backwards": ["7002-P", "0112-P"]},
    ),
)


def without_validation(stack: ExitStack) -> None:
    stack.enter_context(mock.patch("selfdebug.ingest.architect.objections", return_value=[]))
    stack.enter_context(mock.patch("selfdebug.ingest.catalog.client.Catalog.problems", return_value=[]))


def attempt(wish: str, expected: dict[str, list], model: str, folder: Path) -> tuple[str, bool, bool]:
    """The verdict, whether the pipeline executes, and whether it is valid."""
    sample, later, out = folder / "sample.csv", folder / "next.csv", folder / "next.jsonl"
    sample.write_text(HEADER + SAMPLE)
    later.write_text(HEADER + NEXT)
    try:
        verdict = selfdebug.ingest(sample, folder / "project", want=wish, model=model).verdict
    except Exception as error:  # With no validation, a plan can fail in any way.
        return type(error).__name__, False, False
    command = [sys.executable, "project/pipeline.py", later, "--out", out, "--rejects", "rejects.jsonl"]
    if subprocess.run(command, cwd=folder, capture_output=True, check=False).returncode:
        return verdict, False, False
    rows = [json.loads(line) for line in out.read_text().splitlines()]
    return verdict, True, {name: [rounded(row.get(name)) for row in rows] for name in expected} == expected


def rounded(value: object) -> object:
    return round(value, 6) if isinstance(value, float) else value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numbers", type=int, nargs="*", default=range(1, len(TASKS) + 1))
    parser.add_argument("--model", default=EMBEDDED_MODEL)
    options = parser.parse_args()
    print("| `--want` | Validation | Verdict | Executes | Valid | Seconds |\n|---|---|---|---|---|---|")
    for wish, expected in (TASKS[number - 1] for number in options.numbers):
        for validation in ("on", "off"):
            began = time.monotonic()
            with ExitStack() as stack:
                if validation == "off":
                    without_validation(stack)
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                verdict, *held = attempt(wish, expected, options.model, folder)
            cells = [f"`{wish}`", validation, f"`{verdict}`", *("yes" if each else "no" for each in held)]
            print(f"| {' | '.join(cells)} | {time.monotonic() - began:.0f} |", flush=True)


if __name__ == "__main__":
    main()
