"""The imports, constants and helpers that a small model's edit uses and has not yet written."""

import re
import sys

from selfdebug.coders.edits import python_names
from selfdebug.coders.edits.draft import Draft
from selfdebug.models import Model
from selfdebug.values.change import Change
from selfdebug.values.chat import Request
from selfdebug.workspace import Snapshot

_MOST_NAMES, _TOKENS = 3, 200


def with_definitions(model: Model, snapshot: Snapshot, change: Change, prompt: str, reply: str) -> Change:
    """`reply` is the answer to `prompt` that the change was read from. The model goes on from there."""
    if len(change.edits) != 1 or not (path := change.paths[0]).endswith(".py") or not snapshot.get(path):
        return change
    draft = Draft(snapshot, ())
    asked = python_names.undefined(draft.lines(path))
    draft.add(change)
    for _ in range(_MOST_NAMES):
        lines = draft.lines(path)
        names = [name for name in sorted(python_names.undefined(lines) - asked) if _is_global(name, reply)]
        if not names:
            break
        asked.add(name := names[0])
        code = f"import {name}"
        if name not in sys.stdlib_module_names:
            lead = f"{reply.rstrip()}\n```\nThe file also needs this, for `{name}`:\n```python\n"
            # It would write a second copy of what another file has.
            is_elsewhere = re.search(rf"(?m)^(?:def |class )?{re.escape(name)} *[(:=]", prompt)
            opening, stop = ("from", ("\n",)) if is_elsewhere else ("", ("```", "\n\n\n"))
            request = Request("define", prompt, prefill=lead + opening, stop=stop, max_tokens=_TOKENS)
            reply = model.ask(request)[0].text
            code = reply.removeprefix(lead)
        python_names.merge(draft, path, code.split("\n"))
    return draft.change


def _is_global(name: str, code: str) -> bool:
    """Any other unknown name is a slip of the model's, or a variable that its edit has renamed."""
    is_called = re.search(rf"(?<![\w.]){re.escape(name)}\(", code)
    return bool(is_called) or name.lstrip("_")[:1].isupper() or name in sys.stdlib_module_names
