"""selfdebug's own time and memory on a project of 2,000 files and one of 20,000.

    python benchmarks/scale.py

Each project holds the same tiny bug. The overhead is the time of the whole command, less that of the same
command on the project with no other files, which runs the same tests. Figures are medians of three runs.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZES = (0, 2_000, 20_000)
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0")
COMMANDS = (("fix", "--model", "none"), ("verify",))
BUG, FIX = (f"def area(width, height):\n    return width {sign} height\n" for sign in "+*")


def write(root: Path, size: int) -> None:
    (root / "tests").mkdir(parents=True)
    (root / "pytest.ini").write_text("[pytest]\ntestpaths = tests\n")
    (root / "area.py").write_text(BUG)
    (root / "tests/test_area.py").write_text(
        "from area import area\ndef test_area(): assert area(3, 4) == 12\n"
    )
    for number in range(size):
        file = root / f"lib/package{number // 100}/module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(f"def step{n}(value):\n    return value + {number}\n\n" for n in range(25)))
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "base"]):
        subprocess.run([*GIT, *command], cwd=root, check=True)
    os.sync()


def measure(command: tuple[str, ...], root: Path) -> tuple[float, float]:
    """Seconds, and the megabytes of the largest process."""
    (root / "area.py").write_text(BUG if command[0] == "fix" else FIX)
    time.sleep(2)  # The copies of the run before are still being deleted.
    began = time.monotonic()
    argv = [sys.executable, "-m", "selfdebug", *command, "--python", sys.executable]
    quiet = subprocess.DEVNULL
    env = os.environ | {"SELFDEBUG_HOME": str(root.parent / "state")}
    _, status, usage = os.wait4(subprocess.Popen(argv, cwd=root, env=env, stdout=quiet, stderr=quiet).pid, 0)
    if status:
        raise SystemExit(f"`{command[0]}` was not earned in {root}.")
    return time.monotonic() - began, usage.ru_maxrss / 1024


def main() -> None:
    print("| Command | Files | Seconds | Overhead | Peak memory |\n|---|---|---|---|---|")
    bare: dict[tuple[str, ...], float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size in SIZES:
            write(root := Path(scratch, str(size)), size)
            for command in COMMANDS:
                seconds, megabytes = sorted(measure(command, root) for _ in range(3))[1]
                overhead = seconds - bare.setdefault(command, seconds)
                cells = f"{size + 3:,} | {seconds:.1f} | {overhead:.1f} s | {megabytes:.0f} MB"
                print(f"| `{' '.join(command)}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
