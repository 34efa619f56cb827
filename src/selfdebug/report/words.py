"""What each verdict means, said once for every report."""

import re
from collections.abc import Mapping
from typing import Any

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_MEANINGS = {
    "earned": "The locked tests pass, and no probe found the green false.",
    "red": "Checks still fail.",
    "unearned": "The tests are green, and there is proof that the green is false.",
    "review": "A person must decide.",
    "failed": "No judgement was possible.",
    "ended": "This kind of run has no verdict.",
    "unfinished": "The run was killed, or is still going.",
}
_WORST_FIRST = ("red", "unearned", "review", "earned")

Record = Mapping[str, Any]


def outcome(record: Record) -> str:
    """The verdict, or why there is none."""
    if "summary" in record:
        return str(record["verdict"] or "ended")
    return "failed" if "error" in record else "unfinished"


def meaning(record: Record) -> str:
    if record["verdict"] == "earned" and record["command"] in ("build", "ingest"):
        return "The new project passes its locked checks."
    return _MEANINGS[outcome(record)]


def summary(record: Record) -> str:
    if "summary" in record:
        return str(record["summary"])
    if error := record.get("error"):
        return f"{error['cause']} {error['cure']}"
    return f"`selfdebug resume {record['run']}` carries it on."


def findings(record: Record) -> list[Record]:
    return sorted(record["findings"], key=lambda finding: _WORST_FIRST.index(finding["grade"]))


def place(finding: Record) -> str:
    return ":".join(str(part) for part in (finding["path"], finding["line"]) if part)


def visible(words: str) -> str:
    """With control characters, and those that reorder text, spelt out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], words.replace("\r\n", "\n"))
