"""The report files that a command writes beside its output."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from selfdebug.cli.flags import Options
from selfdebug.values.errors import SelfdebugError
from selfdebug.values.results import Result

Outcome = TypeVar("Outcome", bound=Result)

_FORMATS = {
    "sarif": "Write the findings as SARIF, for code scanning.",
    "markdown": "Write a summary for a pull request.",
}


def add_reports(parser: argparse.ArgumentParser) -> None:
    for name, purpose in _FORMATS.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=purpose)


class Reports:
    def __init__(self, options: Options) -> None:
        """Takes its flags out of `options`."""
        self._files: dict[str, Path] = {name: file for name in _FORMATS if (file := options.pop(name))}
        for name, file in self._files.items():
            if file.is_dir():
                raise SelfdebugError(f"{file} is a folder.", f"Give --{name} the name of a file.")
            file.parent.mkdir(parents=True, exist_ok=True)

    def write(self, record: Mapping[str, Any]) -> None:
        from selfdebug.report.markdown import markdown
        from selfdebug.report.sarif import sarif

        for name, file in self._files.items():
            file.write_bytes({"sarif": sarif, "markdown": markdown}[name](record).encode())

    def after(self, job: Callable[..., Outcome]) -> Callable[..., Outcome]:
        """A job that fails is reported too, so that no earlier verdict is left standing in the files."""
        from selfdebug.report.record import of_error, of_run

        def reported(**arguments: Any) -> Outcome:
            try:
                result = job(**arguments)
            except SelfdebugError as error:
                self.write(of_error(error))
                raise
            self.write(of_run(result.run))
            return result

        return reported if self._files else job
