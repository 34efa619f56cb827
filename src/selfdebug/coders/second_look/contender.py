"""An edit that passes the tests, and what its text alone says about it."""

import ast
import re
from dataclasses import dataclass

from selfdebug.experiments.source import Source
from selfdebug.syntax.python import parse
from selfdebug.values.change import Change
from selfdebug.workspace import Snapshot, changed_lines


@dataclass(frozen=True)
class Contender:
    change: Change
    weight: float
    """How likely its coder takes it to be. Zero for another coder's edit, which can only be a rival."""

    @property
    def place(self) -> tuple[str, int]:
        """Its last changed line. What comes before may be only an import that it needs."""
        edit = self.change.edits[0]
        old, new = changed_lines(edit)
        return edit.path, max(new or old)

    def function(self, snapshot: Snapshot) -> tuple[str, str]:
        """Its file, and its function's name if it is in one."""
        path, line = self.place
        return path, Source(self._side_with_place(snapshot)).place(path, line).name

    def quoted(self, snapshot: Snapshot) -> str:
        path, line = self.place
        code = self._side_with_place(snapshot).text(path).split("\n")[line - 1].strip()
        return f"{path}:{line}: without `{code}`" if self._only_removes else f"{path}:{line}: `{code}`"

    def rewrites_data(self, snapshot: Snapshot) -> bool:
        """Whether it changes what stood in a table or a constant."""
        return not self.function(snapshot)[1] and bool(changed_lines(self.change.edits[0])[0])

    def edited_checks(self, snapshot: Snapshot) -> set[tuple[str, int]]:
        """The old `raise` statements that it edits, or whose condition it does."""
        found = set()
        for edit in self.change.edits:
            tree = parse(snapshot.text(edit.path)) if edit.before and edit.path.endswith(".py") else None
            edited = set(changed_lines(edit)[0])
            for node in ast.walk(tree) if tree else ():
                match node:
                    case ast.If(lineno=first, body=[*_, ast.Raise(lineno=last)]):
                        if not edited.isdisjoint(range(first, last + 1)):
                            found.add((edit.path, last))
        return found

    def may_be_one_fix_with(self, other: "Contender", snapshot: Snapshot) -> bool:
        """Inputs near those of weak tests miss most differences, so equal answers alone do not show that.

        Edits of two functions blame different things. Where either of two names will do in one place, the
        value there does not matter to the tests, and the edit has only switched off what stood there.
        """
        if self.function(snapshot) != other.function(snapshot):
            return False
        ours, theirs = self._tokens(snapshot), other._tokens(snapshot)
        if len(ours) != len(theirs):
            return True
        unlike = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
        return not (len(unlike) == 1 and all(map(str.isidentifier, unlike[0])))

    @property
    def _only_removes(self) -> bool:
        return not changed_lines(self.change.edits[0])[1]

    def _side_with_place(self, snapshot: Snapshot) -> Snapshot:
        return snapshot if self._only_removes else snapshot.changed(self.change)

    def _tokens(self, snapshot: Snapshot) -> list[str]:
        """A called name keeps its bracket, since `list(` and `sorted(` may well make the same repair."""
        return re.findall(r"\w+\(?|\S", snapshot.changed(self.change).text(self.place[0]))
