"""`hook`, through which Claude Code meets the judge."""

import argparse
import json
import sys
from pathlib import Path

from selfdebug.cli.flags import Handler, Options
from selfdebug.values.errors import SelfdebugError

_SEND_BACK = 2


def hook(parser: argparse.ArgumentParser) -> Handler:
    parser.usage = "%(prog)s [install] [--base REV] [-- TEST COMMAND]"
    parser.epilog = "exit codes: 0 the agent may stop, 1 no judgement possible, 2 the agent is sent back"
    parser.add_argument(
        "action",
        nargs="?",
        choices=["install"],
        help="Add the hook to .claude/settings.json. Without it, read a Stop event from standard input.",
    )
    parser.add_argument("--base", metavar="REV", help="Judge against this revision. Default: HEAD.")
    return lambda options: _install(options) if options.pop("action") else _stop(options)


def _install(options: Options) -> int:
    from selfdebug.api.hook import install

    base = [f"--base={options['base']}"] if options["base"] else []
    command = ["--", *options["command"]] if "command" in options else []
    file, added = install(Path.cwd(), [*base, *command])
    print(f"Added the Stop hook to {file}." if added else f"{file} has the hook already, and is unchanged.")
    return 0


def _stop(options: Options) -> int:
    from selfdebug.api.hook import verify_new_work
    from selfdebug.report import briefing
    from selfdebug.report.record import of_run

    folder, sent_back_already = _event()
    result = verify_new_work(folder, **options)
    if result is None or result.verdict == "earned":
        return 0
    fields = of_run(result.run)
    if sent_back_already:
        print(json.dumps({"systemMessage": briefing.for_person(fields)}))
        return 0
    print(briefing.for_agent(fields), file=sys.stderr)
    return _SEND_BACK


def _event() -> tuple[Path, bool]:
    """The agent's folder, and whether a Stop hook has already kept this turn going."""
    try:
        event = json.loads(sys.stdin.read() if sys.stdin and not sys.stdin.isatty() else "")
        return Path(event.get("cwd") or "."), bool(event.get("stop_hook_active"))
    except (ValueError, RecursionError, AttributeError, TypeError):
        raise SelfdebugError(
            "Standard input holds no Stop event.",
            "Claude Code runs this command, once `selfdebug hook install` has added it.",
        ) from None
