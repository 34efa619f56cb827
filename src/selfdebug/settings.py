"""Every setting, and where it is read from: a flag, then `SELFDEBUG_*`, then the project's file."""

import difflib
import os
import shlex
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from selfdebug.values.errors import SelfdebugError

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
FORMAT = 1
_PREFIX = "SELFDEBUG_"
_OWN_FILE = "selfdebug.toml"

Read = Callable[[str], bytes | None]


def _text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _words(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [*map(_text, value)]
    if isinstance(value, os.PathLike):
        return [os.fspath(value)]
    return shlex.split(value) if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], BeforeValidator(_words)]
"""A list, or one string that is split as a shell would."""


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    model: str = EMBEDDED_MODEL
    """provider:name, local:HUB_REPO, local:FILE.gguf, or none."""
    base_url: str | None = None
    """The address of an OpenAI-compatible server."""
    seed: int = 0
    """The seed for sampling."""
    agent: str | None = None
    """A command that edits a scratch copy, given the prompt on standard input."""
    agent_login: Words = ()
    """A further file or folder where the agent keeps its login."""
    architect: str | None = None
    """The Architect's model."""
    tester: str | None = None
    """The Tester's model."""
    coder: str | None = None
    """The Coder's model."""

    strategy: Literal["simple", "tests", "explain", "trace", "reflexion", "critic", "resample"] = "explain"
    """What the model is shown, and how it is made to think."""
    rounds: PositiveInt = 5
    """The most rounds that a coder gets."""
    samples: PositiveInt = 1
    """Proposals drawn in each round."""
    stall: PositiveInt = 3
    """Stop when the same tests fail the same way this many rounds running."""
    max_seconds: PositiveFloat | None = None
    """Start no further round after this many seconds."""
    max_tokens: PositiveInt | None = None
    """Start no further round after this many tokens."""
    max_cost: PositiveFloat | None = None
    """Start no further round after this many US dollars."""
    search: bool = True
    """Search small edits when the model's rounds are spent."""
    search_seconds: PositiveFloat = 60
    """The time that one round of the search may take."""
    log: Words = ()
    """A runtime log to add to the evidence."""
    dry_run: bool = False
    """Hold an earned change instead of applying it."""

    allow: Words = ()
    """A glob of files that the coder may change (default: all under PATH)."""
    deny: Words = ()
    """A glob of files that the coder may not change."""
    max_lines: PositiveInt = 200
    """The most lines that a fix may add and remove."""
    sensitive: Words = ("auth", "payment", "delete")
    """A word that sends a fix to review."""
    sensitive_scope: Literal["function", "file"] = "function"
    """How far around the changed lines sensitive words count."""
    clear_findings: bool = False
    """Also repair the security findings that were there before."""

    command: Words = ()
    """The test command (default: what the project's files imply)."""
    python: Annotated[str | None, BeforeValidator(_text)] = None
    """The project's interpreter (default: its virtual environment's)."""
    junit: Annotated[str | None, BeforeValidator(_text)] = None
    """The JUnit XML file that the test command writes."""
    timeout: PositiveFloat = 600
    """The seconds that one run of the suite may take."""
    test_timeout: PositiveFloat = 20
    """The seconds after which one test counts as hung."""
    only: Words = ()
    """A test, or a file of tests, to narrow the targets to."""
    tolerate: Words = ()
    """A test, or a file of tests, whose failure is excused."""
    holdout: Words = ()
    """Tests that no coder sees. They run once, last."""
    lock: Words = ()
    """A glob of further files that belong to the oracle."""
    unlock: Words = ()
    """A file of the oracle whose change is intended."""
    scanner: Annotated[tuple[str, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = ()
    """A further security scanner: a command that prints SARIF."""
    trust_exit_code: bool = False
    """Accept a runner that gives only an exit code."""

    sandbox: Literal["auto", "bubblewrap", "landlock", "none"] = "auto"
    """How project code is confined."""
    network: bool = False
    """Let the tests use the network. Runs are then serial."""
    env: Words = ()
    """An environment variable that the tests need, as NAME or NAME=VALUE."""
    read: Words = ()
    """A file or folder that the tests need to read."""
    memory: PositiveInt = 4096
    """The megabytes that one process of the tests may use."""
    workers: NonNegativeInt = 0
    """Copies that run side by side (0: one for each core, up to 8)."""


def home() -> Path:
    """Where runs are stored."""
    return Path(os.environ.get("SELFDEBUG_HOME") or platformdirs.user_state_path("selfdebug")).absolute()


def load(flags: Mapping[str, Any], read: Read = lambda path: None, folder: str = "") -> Settings:
    """Merge the three sources. `read` gives a file of the project, so that `verify` can take the base's."""
    variables = {
        name.removeprefix(_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and name != "SELFDEBUG_HOME" and value
    }
    given = {key: value for key, value in flags.items() if value is not None}
    merged: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for origin, values in (
        _from_file(read, PurePosixPath(folder)),
        (f"the {_PREFIX}* variables", variables),
        ("the options", given),
    ):
        for spelling, value in values.items():
            key = spelling.replace("-", "_")
            if key not in Settings.model_fields:
                raise SelfdebugError(
                    f"There is no setting `{spelling}` (in {origin}).",
                    f"The nearest is `{_nearest(key, Settings.model_fields)}`.",
                )
            merged[key], origins[key] = value, origin
    try:
        return Settings(**merged)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        raise SelfdebugError(
            f"The setting `{key}` cannot be {merged[key]!r} (in {origins[key]}).", f"{problem['msg']}."
        ) from None


def _nearest(word: str, known: Iterable[str]) -> str:
    return difflib.get_close_matches(word.lower(), list(known), n=1, cutoff=0)[0]


def _from_file(read: Read, folder: PurePosixPath) -> tuple[str, dict[str, Any]]:
    """The nearest file that has settings, from the folder up to the root."""
    for path in (each / name for each in (folder, *folder.parents) for name in (_OWN_FILE, "pyproject.toml")):
        data = read(str(path))
        if data is None or not (path.name == _OWN_FILE or b"selfdebug" in data):
            continue
        try:
            values = tomllib.loads(data.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise SelfdebugError(f"{path} is not valid TOML: {error}.", "Correct it and run again.") from None
        match values:
            case {"tool": {"selfdebug": dict(section)}}:
                values = section
            case _ if path.name != _OWN_FILE:
                continue
        if (version := values.pop("format", FORMAT)) != FORMAT:
            cure = (
                "Upgrade selfdebug to read it." if isinstance(version, int) else f"Write `format = {FORMAT}`."
            )
            raise SelfdebugError(f"{path} has settings format {version!r}.", cure)
        return str(path), values
    return "", {}
